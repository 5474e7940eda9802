"""The second stage: where in a stretch its effect arises.

The stretch is put back piece by piece, once from its start and once from its end, so that no query has a hole in a
sound. Where both ways credit the same piece, that is the place. Where they differ, any piece between would have done,
or all were needed, and those share the credit.

Over tiles, a stretch is first parted by pitch in the same way, from below and from above, and then each row by time.
"""

from dataclasses import dataclass, replace

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.methods.search.game import Game, path
from earmark.methods.whole_sounds import split

MOST_PIECES, MOST_BANDS = 12, 4
QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True, eq=False)
class Part:
    span: range
    rows: range
    context: Flags  # what else is kept when it is tested
    stretch: int  # the index of the stretch that it lies in
    share: float = 1.0  # of that stretch's value; negative if it pulls the other way

    @property
    def size(self) -> int:
        return len(self.span) * len(self.rows)

    @property
    def cost(self) -> int:
        return 2 * (min(len(self.rows), MOST_BANDS) if len(self.rows) > 1 else min(len(self.span), MOST_PIECES))

    def pieces(self, game: Game) -> list[Part]:
        if len(self.rows) > 1:
            pieces = [replace(self, rows=rows) for rows in split(self.rows, MOST_BANDS)]
        else:
            pieces = [replace(self, span=span) for span in split(self.span, MOST_PIECES)]
        steps = [game.flags([piece.span], piece.rows) for piece in pieces]
        onward, backward = path(self.context, steps), path(self.context, steps[::-1])
        scores = game(onward + backward)
        from_start, from_end = np.diff(scores[: len(onward)]), np.diff(scores[len(onward) :])[::-1]
        if abs(from_start.sum()) <= 1e-9 * np.abs(scores).max():
            return [replace(piece, share=self.share * piece.size / self.size) for piece in pieces]
        shares = credit(from_start / from_start.sum(), from_end / from_start.sum())
        parts = []
        for index, piece in enumerate(pieces):
            context = onward[index] if abs(from_start[index]) >= abs(from_end[index]) else backward[-2 - index]
            parts.append(replace(piece, context=context, share=self.share * shares[index]))
        return parts


def credit(from_start: Floats, from_end: Floats) -> Floats:
    """Each piece's share, from two accounts that each add up to 1. The shares' sizes add up to 1."""
    agreed = np.where(from_start * from_end > 0, np.sign(from_start) * np.minimum(abs(from_start), abs(from_end)), 0)
    shares, disputed = agreed.copy(), 1 - agreed.sum()
    if disputed > 1e-9:
        first = _places(from_start - agreed, disputed)
        last = len(agreed) - 1 - _places((from_end - agreed)[::-1], disputed)[::-1]
        low, high = np.minimum(first, last)[:, None], np.maximum(first, last)[:, None]
        between = (low <= np.arange(len(agreed))) & (np.arange(len(agreed)) <= high)
        shares += disputed * (between / (high - low + 1)).mean(axis=0)
    return shares / np.abs(shares).sum()


def _places(steps: Floats, total: float) -> np.ndarray:
    """The step at which each quantile of the total is first reached."""
    return np.searchsorted(np.maximum.accumulate(np.cumsum(steps)), QUANTILES * total).clip(max=len(steps) - 1)
