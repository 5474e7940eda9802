"""A paired bootstrap over clips: every column is resampled with the same clips."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from earmark.base.arrays import Floats, random_stream

RESAMPLES = 1000
FEWEST_CLIPS = 5  # with fewer, a bootstrap interval is far too narrow


@dataclass(frozen=True)
class Comparison:
    """Columns of scores, compared. Undefined scores are left out of the means."""

    summary: pd.DataFrame  # for each column: mean, low, high (95 %), clips, first (share of resamples won)
    resampled: pd.DataFrame  # (RESAMPLES, columns) means
    sign: int = 1  # -1 where lower is better

    def difference(self, first: str, second: str) -> tuple[float, float, float]:
        """The difference of the means, with its paired 95 % interval."""
        differences = self.resampled[first].to_numpy() - self.resampled[second].to_numpy()
        known = differences[~np.isnan(differences)]
        low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
        return self.summary["mean"][first] - self.summary["mean"][second], low, high

    def beats(self, first: str, second: str) -> bool:
        """Whether the first is better beyond noise. With too few clips it never is."""
        if self.sign < 0:
            first, second = second, first
        return bool(self.difference(first, second)[1] > 1e-12)


def compare(scores: pd.DataFrame, rivals: list[str] | None = None, sign: int = 1) -> Comparison:
    """`scores` is clips × columns. Only the `rivals`, by default all columns, compete to come first."""
    values, draws = scores.to_numpy(float), _draw_counts(len(scores))
    with np.errstate(invalid="ignore"):
        resampled = pd.DataFrame(draws @ np.nan_to_num(values) / (draws @ ~np.isnan(values)), columns=scores.columns)
    resampled.loc[:, scores.count() < FEWEST_CLIPS] = np.nan
    competing = sign * resampled[rivals or list(scores)]
    wins = competing.eq(competing.max(axis=1), axis=0)
    summary = pd.DataFrame(
        {
            "mean": scores.mean(),
            "low": resampled.quantile(0.025),
            "high": resampled.quantile(0.975),
            "clips": scores.count(),
            "first": wins.div(wins.sum(axis=1), axis=0).mean(),
        },
        index=scores.columns,
    )
    return Comparison(summary, resampled, sign)


def correlation_interval(correlation: float, count: int) -> tuple[float, float]:
    """The 95 % interval of a rank correlation over `count` clips, by Fisher's transformation."""
    width = 1.96 * np.sqrt(1.06 / (count - 3))
    centre = np.arctanh(np.clip(correlation, -0.999999, 0.999999))
    return float(np.tanh(centre - width)), float(np.tanh(centre + width))


@lru_cache(maxsize=2)
def _draw_counts(clips: int) -> Floats:
    """How often each resample holds each clip."""
    rng = random_stream(0, "bootstrap")
    return np.array(
        [np.bincount(rng.integers(clips or 1, size=clips), minlength=clips) for _ in range(RESAMPLES)], float
    )
