"""Finding a small set of segments or tiles that passes a test, from a map that says where to look."""

from collections.abc import Callable

import numpy as np

from earmark.base.arrays import Flags, Floats, ranked

GROWTH, MOST_STRETCHES = 1.4, 4
MOST_BLOCKS = 20  # that are tried; twice as many over tiles


def smallest_part(importance: Floats, seed: int, passes: Callable[[Flags], bool]) -> Flags | None:
    """Take more and more from the top until it passes, and then prune. None if nothing from the top passes."""
    ranks, count = _ranks(importance, seed), 1
    while not passes(ranks < count):
        if count >= ranks.size:
            return None
        count = max(round(GROWTH * count), count + 1)
    return _pruned(ranks < count, ranks, passes)


def smallest_stretch(importance: Floats, seed: int, passes: Callable[[Flags], bool]) -> Flags | None:
    """The same for the strongest unbroken stretches of positive importance, each alone."""
    ranks, positive = _ranks(importance, seed), importance > 0
    during = np.atleast_2d(positive).any(axis=0)
    numbers = np.cumsum(~during)
    stretches = [positive & (numbers == number) for number in np.unique(numbers[during])]
    stretches.sort(key=lambda stretch: -importance[stretch].sum())
    return next((_pruned(stretch, ranks, passes) for stretch in stretches[:MOST_STRETCHES] if passes(stretch)), None)


def _ranks(importance: Floats, seed: int) -> np.ndarray:
    return np.argsort(ranked(importance, seed)).reshape(importance.shape)


def _pruned(part: Flags, ranks: np.ndarray, passes: Callable[[Flags], bool]) -> Flags:
    """Drop square blocks while it still passes: large ones first and, of one size, weak ones first."""
    side, tried = 2 ** max(int(np.log2(part.sum())) - 1, 0), set[bytes]()
    rows, segments = np.indices(np.atleast_2d(part).shape).reshape(2, *part.shape)
    while side:
        numbers = rows // side * part.size + segments // side
        blocks = [part & (numbers == number) for number in np.unique(numbers[part])]
        for block in sorted(blocks, key=lambda block: -ranks[block].mean()):
            rest = part & ~block
            if not rest.any() or block.tobytes() in tried or len(tried) >= MOST_BLOCKS * part.ndim:
                continue
            tried.add(block.tobytes())
            if passes(rest):
                part = rest
        side //= 2
    return part
