"""Which methods a study runs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product, starmap

from pydantic import BaseModel, ConfigDict

from earmark.base import limits
from earmark.base.code_digest import code_digest, is_library_file
from earmark.base.errors import EarmarkError
from earmark.explaining.default import built_in_explainer
from earmark.methods.masks import MASKS
from earmark.methods.method import DEFAULT, ONSET_EFFECT, PAPER_MASKS, PAPER_SURROGATES, Method
from earmark.methods.samplings import CELL_NAMES, PAPER_SAMPLES, SAMPLINGS, parse_cell
from earmark.methods.surrogates import SURROGATES

EVENT_LENGTHS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)  # seconds of each event that count, for the AUC chart
TABLES: dict[str, dict] = {"mask": MASKS, "sampling": SAMPLINGS, "surrogate": SURROGATES}


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    methods: tuple[Method, ...]
    seed: int = 0

    @property
    def masks(self) -> list[str]:
        return sorted({method.mask for method in self.methods})

    @property
    def systems(self) -> list[Method]:
        """The methods to rank. The grid's single settings count only in a study without pooled ones."""
        has_pooled = any(method.sampling == "pooled" for method in self.methods)
        return [method for method in self.methods if not (has_pooled and parse_cell(method.sampling))]

    def joined(self, later: Plan) -> Plan:
        """These methods and then the new ones. A method whose code has changed gives way to its new version."""
        by_key = {method.key: method for method in self.methods}
        current = {method.explainer for method in later.methods if method.explainer}
        ids = {method.id for method in later.methods}
        for key, method in by_key.items():
            if (method.is_own and method.explainer in current) or (method.is_earlier_default and method.id in ids):
                by_key[key] = replace(method, superseded=True)
        by_key |= {method.key: method for method in later.methods}
        names = [method.name for method in by_key.values()]
        for name in names:
            if names.count(name) > 1:
                raise EarmarkError(f"The study has another method named {name!r} already. Rename yours.")
        return Plan(methods=tuple(by_key.values()), seed=self.seed)


def make_plan(
    *,
    masks: Sequence[str] | None = None,
    samplings: Sequence[str] | None = None,
    surrogates: Sequence[str] | None = None,
    samples: int | None = None,
    seed: int = 0,
    paper: bool = True,
    default: bool = True,
    more: Sequence[Method] = (),
    tiled: bool = False,
) -> Plan:
    """The paper's grid, or the part of it named; the default method, which keeps its own budget; and explainers."""
    limits.check_whole("seed", seed, 0, limits.SEED)
    wanted = []
    if paper:
        # Pooled goes first: it fails soonest when samples are too few, and the single settings reuse its queries.
        grid = product(masks or PAPER_MASKS, samplings or ("pooled", *CELL_NAMES), surrogates or PAPER_SURROGATES)
        for method in starmap(Method.chosen, grid):
            usual = None if tiled or method == ONSET_EFFECT or method.is_default else PAPER_SAMPLES
            wanted.append(replace(method, samples=usual if samples is None else samples))
    if default:
        wanted.append(DEFAULT)
    methods: dict[str, Method] = {}
    for method in [*map(as_runnable_here, wanted), *more]:
        methods.setdefault(method.key, method)
    if not methods:
        raise EarmarkError("Without the paper's grid, the default method or an explainer, there is nothing to run.")
    return Plan(methods=tuple(methods.values()), seed=seed)


def as_runnable_here(method: Method) -> Method:
    """The method with its sign convention, and a digest of any parts that were added at run time."""
    added = added_parts(method)
    return replace(built_in_explainer(method).method, code=code_digest(added) if added else "")


def added_parts(method: Method) -> dict[tuple[str, str], object]:
    """The method's entries in the tables of masks, samplings and surrogates that run a user's code."""
    added = {}
    for kind, table in TABLES.items():
        name = getattr(method, kind)
        if name in table and not all(map(_is_ours, filter(callable, vars(table[name]).values()))):
            added[kind, name] = table[name]
    return added


def _is_ours(function: object) -> bool:
    function = getattr(function, "func", function)  # of a partial
    code = getattr(function, "__code__", None)
    return code is not None and is_library_file(code.co_filename) and function.__module__.startswith("earmark.")
