"""How two explanations of one clip differ."""

from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats, ceil_share, correlation, over_time, rank_correlation, ranked
from earmark.explaining.explanation import Explanation
from earmark.scoring.formatting import format_metric

TOP_SHARE = 0.2
STRONG, WEAK = 0.7, 0.3


@dataclass(frozen=True, eq=False)
class Agreement:
    """Where only one explanation has signs, all of this is about the sizes of the values."""

    difference: Floats  # first minus second, each scaled to a largest magnitude of 1
    signed: bool
    correlation: float | None = None  # None if either is flat
    rank_correlation: float | None = None
    top_overlap: float | None = None  # the share of the top 20 % that both have

    @property
    def sentence(self) -> str:
        """By the plain correlation, since ranks would mostly compare the noise on segments that do not matter."""
        if self.correlation is None:
            return "One of the two explanations is flat, so their agreement is undefined."
        places = "moments" if self.difference.ndim == 1 else "moments and pitches"
        if self.correlation <= -WEAK and self.signed:
            claim = "are opposites: what speaks for the class in one speaks against it in the other"
            if self.correlation > -STRONG:
                claim = "partly disagree: some of what speaks for the class in one speaks against it in the other"
        elif self.correlation < WEAK or not self.top_overlap:
            claim = f"point at different {places}"
        else:
            claim = f"{'largely' if self.correlation >= STRONG else 'partly'} agree on which {places} matter"
        return f"A and B {claim} (correlation {format_metric('correlation', self.correlation)})."

    @property
    def figures(self) -> dict[str, float | None]:
        return {
            "Correlation": self.correlation,
            "Rank correlation": self.rank_correlation,
            "Top 20 % in common": self.top_overlap,
        }


def agreement(first: Explanation, second: Explanation) -> Agreement:
    """Over the segments that both models hear. Unless both have the same rows, over time alone."""
    common, signed = min(first.clip.segments, second.clip.segments), first.signed and second.signed
    one, other = first.importance, second.importance
    if first.hertz is None or second.hertz is None or not np.array_equal(first.hertz, second.hertz):
        one, other = over_time(one), over_time(other)
    one, other = scaled(one[..., :common]), scaled(other[..., :common])
    if not signed:
        one, other = np.abs(one), np.abs(other)
    if correlation(one, other) is None:
        return Agreement(one - other, signed)
    count = ceil_share(TOP_SHARE, one.size)
    shared = set(ranked(one, first.seed)[:count]) & set(ranked(other, second.seed)[:count])
    return Agreement(one - other, signed, correlation(one, other), rank_correlation(one, other), len(shared) / count)


def scaled(importance: Floats) -> Floats:
    return importance / (np.abs(importance).max() or 1)
