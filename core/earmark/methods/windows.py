"""The paper's sampling: hide a fixed share of the segments, in randomly placed windows."""

from itertools import islice, product

import numpy as np

from earmark.base.arrays import Flags, ceil_share, random_stream
from earmark.base.errors import EarmarkError

PERCENTS, WINDOWS = (20, 30, 40), (1, 3, 5)
CELLS = tuple(product(PERCENTS, WINDOWS))
VALUES_AT_ONCE = 2**17


def cell_patterns(segments: int, samples: int, seed: int, percent: float, window: int, rows: int = 1) -> Flags:
    """Patterns that hide exactly ceil(percent % · features). Fewer samples give a prefix of more.

    Over several `rows`, a window is as many rows high as it is segments long.
    """
    features = rows * segments
    hidden = ceil_share(percent / 100, features)
    if hidden >= features:
        raise EarmarkError(f"Hiding {percent:g} % of {segments} segments hides them all. Choose a lower percentage.")
    rng = random_stream(seed, "cell", float(percent), window)
    patterns, step = np.empty((samples, features), bool), max(VALUES_AT_ONCE // features, 1)
    for first in range(0, samples, step):
        block = patterns[first : first + step]
        order = _hiding_order(rng, len(block), segments, window, rows)
        np.greater(order, np.partition(order, hidden - 1, axis=1)[:, hidden - 1, None], out=block)
    return patterns


def pooled_patterns(segments: int, samples: int, seed: int, rows: int = 1) -> Flags:
    """The first patterns of each of the nine settings, in turn, so that a study can reuse their queries."""
    patterns = np.empty((samples, rows * segments), bool)
    for turn, cell in enumerate(CELLS):
        share = patterns[turn :: len(CELLS)]
        share[:] = cell_patterns(segments, len(share), seed, *cell, rows)
    return patterns


def _hiding_order(rng: np.random.Generator, samples: int, segments: int, window: int, rows: int) -> np.ndarray:
    """Give every window start a random turn; a segment is hidden at the earliest turn among the windows over it.

    The low bits order the segments within a window, so that the last one is trimmed, from a random side.
    """
    height = window if rows > 1 else 1
    draws = rng.integers(2**40, size=(samples, rows + height - 1, segments + window))
    turns = draws[:, :rows, :segments].copy()
    for up, along in islice(product(range(height), range(window)), 1, None):
        np.minimum(turns, draws[:, up : up + rows, along : along + segments], out=turns)
    side = 1 - 2 * (draws[:, 0, -1:] & 1)
    return (turns.reshape(samples, -1) << 20) + side * np.arange(rows * segments)
