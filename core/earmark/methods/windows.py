"""The paper's sampling: hide a fixed share of the segments, in randomly placed windows."""

from itertools import product

import numpy as np

from earmark.base.arrays import Flags, ceil_share, random_stream
from earmark.base.errors import EarmarkError

PERCENTS, WINDOWS = (20, 30, 40), (1, 3, 5)
CELLS = tuple(product(PERCENTS, WINDOWS))
VALUES_AT_ONCE = 2**17


def cell_patterns(segments: int, samples: int, seed: int, percent: float, window: int) -> Flags:
    """Patterns that hide exactly ceil(percent % · segments). Fewer samples give a prefix of more."""
    hidden = ceil_share(percent / 100, segments)
    if hidden >= segments:
        raise EarmarkError(f"Hiding {percent:g} % of {segments} segments hides them all. Choose a lower percentage.")
    rng = random_stream(seed, "cell", float(percent), window)
    patterns, step = np.empty((samples, segments), bool), max(VALUES_AT_ONCE // segments, 1)
    for first in range(0, samples, step):
        block = patterns[first : first + step]
        order = _hiding_order(rng, len(block), segments, window)
        np.greater(order, np.partition(order, hidden - 1, axis=1)[:, hidden - 1, None], out=block)
    return patterns


def pooled_patterns(segments: int, samples: int, seed: int) -> Flags:
    """The first patterns of each of the nine settings, in turn, so that a study can reuse their queries."""
    patterns = np.empty((samples, segments), bool)
    for turn, cell in enumerate(CELLS):
        share = patterns[turn :: len(CELLS)]
        share[:] = cell_patterns(segments, len(share), seed, *cell)
    return patterns


def _hiding_order(rng: np.random.Generator, samples: int, segments: int, window: int) -> np.ndarray:
    """Give every window start a random turn; a segment is hidden at the earliest turn among the windows over it.

    The low bits order the segments within a window, so that the last one is trimmed, from a random side.
    """
    draws = rng.integers(2**40, size=(samples, segments + window))
    turns = draws[:, :segments].copy()
    for shift in range(1, window):
        np.minimum(turns, draws[:, shift : shift + segments], out=turns)
    side = 1 - 2 * (draws[:, -1:] & 1)
    return (turns << 20) + side * np.arange(segments)
