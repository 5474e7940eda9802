"""How far an explanation would move: with another seed, and in a repeat on the clip one segment later."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, correlation, over_time, random_stream
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.queries import Watcher
from earmark.methods.evidence import Evidence
from earmark.methods.masks import Masker
from earmark.methods.surrogates import fit_surrogate
from earmark.reading.clip import Clip

SPLITS = 6
# The 95th percentile of Student's t, from one degree of freedom on.
STUDENT_95 = (6.314, 2.92, 2.353, 2.132, 2.015, 1.943, 1.895, 1.86, 1.833, 1.812, 1.796, 1.782, 1.771, 1.761, 1.753)
LEAST_WIDTH = 0.005  # of the peak: a few maps may all be 0 where a rare one is not
STABLE, SHAKY = 0.8, 0.5


@dataclass(frozen=True, eq=False)
class Band:
    low: Floats  # a 90 % band for each segment's importance, averaged over seeds
    high: Floats
    band_over_time: tuple[Floats, Floats]  # low and high, for the sum over any rows
    held_out_r2: float | None  # of one half's surrogate on the other half; None without one that predicts

    @classmethod
    def around(
        cls, importance: Floats, deviations: Floats, factor: float, held_out_r2: float | None = None, least: float = 0.0
    ) -> Band:
        """It reaches `factor` times the root mean square of the (repeats, …) `deviations` to either side."""
        shaped = deviations.reshape(len(deviations), -1, importance.shape[-1])
        width, summed = (
            np.maximum(factor * np.sqrt(np.mean(each**2, axis=0)), least) for each in (shaped, shaped.sum(axis=1))
        )
        width, curve = width.reshape(importance.shape), over_time(importance)
        return Band(importance - width, importance + width, (curve - summed, curve + summed), held_out_r2)


@dataclass(frozen=True, eq=False)
class Trust(Band):
    """A band, and the result of a repeat. That costs as many queries as the explanation, so it waits to be read."""

    measure_steadiness: Callable[[], float | None] = field(repr=False)

    @cached_property
    def stability(self) -> float | None:
        return self.measure_steadiness()

    @property
    def verdict(self) -> str:
        return steadiness_word(self.stability)


def steadiness_word(steadiness: float | None) -> str:
    if steadiness is None:
        return "flat"
    if steadiness >= STABLE:
        return "stable"
    return "shaky" if steadiness >= SHAKY else "unstable"


def band_of_mean(maps: Floats, importance: Floats) -> Band:
    """For the mean of two or more independent maps."""
    freedom = len(maps) - 1
    factor = STUDENT_95[min(freedom, len(STUDENT_95)) - 1] / np.sqrt(freedom)
    return Band.around(importance, maps - maps.mean(axis=0), factor, least=LEAST_WIDTH * np.abs(importance).max())


def band_of_fit(surrogate: str, evidence: Evidence, importance: Floats, watch: Watcher | None = None) -> Band:
    """Half the difference between two disjoint halves' fits varies as much as the whole fit does."""
    rng = random_stream(evidence.seed, "halves")
    deviations, fits = [], []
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
        if first.predict and halves[1].scores.var() > 0:
            errors = first.predict(halves[1].patterns) - halves[1].scores
            fits.append(1 - np.mean(errors**2) / halves[1].scores.var())
    return Band.around(importance, np.array(deviations), STUDENT_95[SPLITS - 1], float(np.mean(fits)) if fits else None)


def delayed(clip: Clip, seed: int) -> tuple[Clip, int]:
    """The clip one segment later, and another seed. It opens with its own background, and loses its end."""
    seed = (seed + 1) % (limits.SEED + 1)
    background = Masker(clip, "background", seed)(np.zeros((1, clip.segments), bool))[0]
    audio = np.concatenate([background[: clip.segment_samples], clip.audio[: -clip.segment_samples]])
    return replace(clip, audio=audio), seed


def steadiness(importance: Floats, of_delayed: Floats) -> float | None:
    """The correlation between a clip's map and that of the `delayed` clip, shifted back. A map that vanishes gets 0."""
    shared = importance[..., :-1]
    if np.ptp(shared) == 0:
        return None
    return correlation(shared, of_delayed[..., 1:]) or 0.0
