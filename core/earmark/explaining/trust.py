"""How far an explanation would move with another seed, judged by refitting on halves of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats, correlation, over_time, random_stream
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.queries import Watcher
from earmark.methods.evidence import Evidence
from earmark.methods.surrogates import fit_surrogate

SPLITS = 6
STUDENT_95 = 1.943  # the 95th percentile of Student's t with SPLITS degrees of freedom


@dataclass(frozen=True, eq=False)
class Trust:
    low: Floats  # a 90 % band for each segment's importance, averaged over seeds
    high: Floats
    stability: float | None  # correlation between the importances from two halves; None if they are flat
    held_out_r2: float | None  # of one half's surrogate on the other half; None if it does not predict
    band_over_time: tuple[Floats, Floats]  # low and high, for the sum over any rows

    @classmethod
    def around(
        cls, importance: Floats, deviations: Floats, factor: float, stability: float | None, held_out_r2: float | None
    ) -> Trust:
        """The band reaches `factor` times the root mean square of the (repeats, …) `deviations` to either side."""
        shaped = deviations.reshape(len(deviations), -1, importance.shape[-1])
        width, summed = (factor * np.sqrt(np.mean(each**2, axis=0)) for each in (shaped, shaped.sum(axis=1)))
        width, curve = width.reshape(importance.shape), over_time(importance)
        return cls(importance - width, importance + width, stability, held_out_r2, (curve - summed, curve + summed))

    @property
    def verdict(self) -> str:
        if self.stability is None:
            return "flat"
        if self.stability >= 0.8:
            return "stable"
        return "shaky" if self.stability >= 0.5 else "unstable"


def measure_trust(surrogate: str, evidence: Evidence, importance: Floats, watch: Watcher | None = None) -> Trust:
    """Half the difference between two disjoint halves' fits varies as much as the whole fit does."""
    rng = random_stream(evidence.seed, "halves")
    deviations, agreements, fits = [], [], []
    for split in range(SPLITS):
        if watch:
            watch(split, SPLITS)
        rows = np.array_split(rng.permutation(len(evidence.scores)), 2)
        halves = [evidence.part(half, int(rng.integers(2**31))) for half in rows]
        try:
            if len(rows[1]) < 2:
                raise EarmarkError("A half needs two samples.")
            first, second = (fit_surrogate(surrogate, half) for half in halves)
        except EarmarkError as error:
            raise UndefinedMetric(
                "Half of the samples are too few to fit, so there is no band. Ask for more."
            ) from error
        deviations.append((first.importance - second.importance) / 2)
        agreements.append(correlation(first.importance, second.importance))
        if first.predict and halves[1].scores.var() > 0:
            errors = first.predict(halves[1].patterns) - halves[1].scores
            fits.append(1 - np.mean(errors**2) / halves[1].scores.var())
    return Trust.around(importance, np.array(deviations), STUDENT_95, _mean(agreements), _mean(fits))


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
