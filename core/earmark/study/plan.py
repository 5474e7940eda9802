"""Which methods a study runs."""

from collections.abc import Sequence
from itertools import product

from pydantic import BaseModel, ConfigDict

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.methods.method import DEFAULT, PAPER_MASKS, PAPER_SURROGATES, Method, check_whole
from earmark.methods.samplings import CELL_NAMES, PAPER_SAMPLES

EVENT_LENGTHS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)  # seconds of each event that count, for the AUC chart


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    methods: tuple[Method, ...]
    seed: int = 0

    @property
    def masks(self) -> list[str]:
        return sorted({method.mask for method in self.methods})


def make_plan(
    *,
    masks: Sequence[str] | None = None,
    samplings: Sequence[str] | None = None,
    surrogates: Sequence[str] | None = None,
    samples: int = PAPER_SAMPLES,
    seed: int = 0,
    paper: bool = True,
    default: bool = True,
) -> Plan:
    """The paper's grid, or the part of it named; and the default method, which keeps its own budget."""
    check_whole("seed", seed, 0, limits.SEED)
    # Pooled goes first: it fails soonest when samples are too few, and the cells then reuse its queries.
    grid = product(masks or PAPER_MASKS, samplings or ("pooled", *CELL_NAMES), surrogates or PAPER_SURROGATES)
    methods = {(mask, sampling, surrogate): samples for mask, sampling, surrogate in grid if paper}
    chosen = [Method(*parts, count) for parts, count in methods.items()]
    if default and (DEFAULT.mask, DEFAULT.sampling, DEFAULT.surrogate) not in methods:
        chosen.append(DEFAULT)
    if not chosen:
        raise EarmarkError("With neither the paper's grid nor the default method, there is nothing to run.")
    return Plan(methods=tuple(chosen), seed=seed)
