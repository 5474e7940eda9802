"""Samplings: what each query hides. A pattern is a row of flags, True where a segment or tile is kept."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from earmark.base import limits
from earmark.base.arrays import Flags
from earmark.base.errors import EarmarkError, listing
from earmark.methods.onsets import onset_patterns
from earmark.methods.windows import CELLS, cell_patterns, pooled_patterns
from earmark.models.probe import PROBE_QUERIES
from earmark.reading.clip import Clip

PAPER_SAMPLES = 3000
SAMPLES_FOR_A_TILE = 4  # pooled `shap` needs more than three
LEAN_QUERIES, LEAN_SECONDS = 300, 10


def _paper_samples(clip: Clip) -> int:
    return PAPER_SAMPLES if clip.hertz is None else max(PAPER_SAMPLES, SAMPLES_FOR_A_TILE * clip.features)


@dataclass(frozen=True)
class Sampling:
    draw: Callable[[Clip, int, int], Flags]  # (clip, samples, seed)
    help: str
    usual_samples: Callable[[Clip], int] = _paper_samples


def _lean_samples(clip: Clip) -> int:
    """The budget also pays for the unmasked clip and for the probe."""
    queries = LEAN_QUERIES if clip.hertz is None else 2 * LEAN_QUERIES
    return math.floor(queries * max(1, clip.seconds / LEAN_SECONDS)) - PROBE_QUERIES - 1


SAMPLINGS = {
    "onsets": Sampling(onset_patterns, "Hides whole stretches between changes in the sound.", _lean_samples),
    "pooled": Sampling(
        lambda clip, samples, seed: pooled_patterns(clip.segments, samples, seed, clip.row_count),
        "The paper's mix: 20, 30 or 40 % hidden, in windows of 1, 3 or 5 segments.",
    ),
}


def cell_name(percent: float, window: int) -> str:
    return f"p{percent:g}w{window}"


CELL_NAMES = tuple(cell_name(*cell) for cell in CELLS)


def parse_cell(name: str | None) -> tuple[float, int] | None:
    """The percentage and window in a name such as "p20w3"."""
    match = re.fullmatch(r"p(\d{1,3}(?:\.\d{1,4})?)w(\d{1,9})", str(name))
    return (float(match[1]), int(match[2])) if match else None


def find_sampling(name: str) -> Sampling:
    if name in SAMPLINGS:
        return SAMPLINGS[name]
    if not (cell := parse_cell(name)):
        raise EarmarkError(
            f"Unknown sampling {name!r}. Choose {listing(SAMPLINGS)}, or a percentage and window such as 'p20w3'."
        )
    percent, window = cell
    if not (0 < percent < 100 and 1 <= window <= limits.WINDOW):
        raise EarmarkError(
            f"Sampling {name!r} needs a percentage between 0 and 100 and a window of 1 to {limits.WINDOW}."
        )
    return Sampling(
        lambda clip, samples, seed: cell_patterns(clip.segments, samples, seed, percent, window, clip.row_count),
        f"Hides {percent:g} % in windows of {window}.",
    )
