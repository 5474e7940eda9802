"""How two explanations of one clip differ."""

from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats, ceil_share, rank_correlation
from earmark.explaining.explanation import Explanation

TOP_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Agreement:
    difference: Floats  # first minus second, each scaled to a largest magnitude of 1
    rank_correlation: float | None  # None if either is flat
    top_overlap: float | None  # the share of the top 20 % that both have

    @property
    def sentence(self) -> str:
        if self.rank_correlation is None:
            return "One of the two explanations is flat, so their agreement is undefined."
        how = "largely" if self.rank_correlation >= 0.7 else "partly" if self.rank_correlation >= 0.3 else "hardly"
        return f"A and B {how} agree on which moments matter: they share {self.top_overlap:.0%} of their top segments."


def agreement(first: Explanation, second: Explanation) -> Agreement:
    """Over the segments that both models hear."""
    common = min(len(first.importance), len(second.importance))
    one, other = (scaled(result.importance[:common]) for result in (first, second))
    if (correlation := rank_correlation(one, other)) is None:
        return Agreement(one - other, None, None)
    count = ceil_share(TOP_SHARE, common)
    tops = [set(order[order < common][:count]) for order in (first.ranking(), second.ranking())]
    return Agreement(one - other, correlation, len(tops[0] & tops[1]) / count)


def scaled(importance: Floats) -> Floats:
    return importance / (np.abs(importance).max() or 1)
