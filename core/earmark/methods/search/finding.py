"""What the search has found, as one importance for each segment or tile."""

import math
from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats, without_rounding_noise
from earmark.methods.search.locating import Part
from earmark.methods.search.weighing import Weighing

# Any cut moves a real model's score a little. The weaker stretches show by how much, and an effect is only as sure,
# and as well located, as it stands out from that.
NOISE_QUANTILE, SHRINKING, BLURRING = 0.45, 3, 5
LEAST_EVEN_SHARE, MOST_EVEN_SHARE = 0.12, 0.7  # of a stretch's value stays spread over all of it
HALO_SHARE, HALO_SEGMENTS = 0.06, 1.5  # so that a segment beside the evidence outranks one far from it
HALO = np.exp(-np.abs(np.arange(-6, 7)) / HALO_SEGMENTS)
# A tile is a weaker test than a whole segment. The noisier the model, the more of the picture is only a rough one.
DOUBT, MOST_DOUBT = 2, 0.25
WIDE_HALO = np.exp(-((np.arange(-12, 13) / 4) ** 2) / 2)
ROW_HALO = np.exp(-1.5 * np.abs(np.arange(-3, 4)))


@dataclass
class Finding:
    weighing: Weighing
    parts: list[Part]  # they cover the stretches
    shape: tuple[int, ...]
    is_even: bool = False  # whether every stretch matters alike

    def importance(self, values: Floats | None = None) -> Floats:
        """In log-odds, from the stretches' values."""
        values = self.weighing.values() if values is None else values
        lengths = np.array([len(stretch) for stretch in self.weighing.stretches])
        if self.is_even:  # a stretch at the clip's end has one cut and not two, which is no fact about the model
            inner = (values / lengths)[1:-1]
            return without_rounding_noise(np.repeat(np.clip(values / lengths, inner.min(), inner.max()), lengths))
        if not values.any():
            return np.zeros(self.shape)
        noise, floor = np.quantile(np.abs(values), NOISE_QUANTILE), 1e-12 * np.abs(values).max()
        kept = values**2 / (values**2 + (SHRINKING * noise) ** 2 + floor**2)
        values = values * kept / kept.max()
        even = np.minimum(LEAST_EVEN_SHARE + BLURRING * noise / (np.abs(values) + floor), MOST_EVEN_SHARE)
        importance, usual_pitch = np.zeros((math.prod(self.shape[:-1]), lengths.sum())), self._usual_pitch(values)
        for part in self.parts:
            rows, stretch = slice(part.rows.start, part.rows.stop), self.weighing.stretches[part.stretch]
            in_rows = values[part.stretch] * usual_pitch[rows, None] / usual_pitch[rows].sum()
            spread = even[part.stretch] * abs(part.share) / len(stretch)
            importance[rows, stretch.start : stretch.stop] += in_rows * spread
            located = (1 - even[part.stretch]) * part.share / len(part.span)
            importance[rows, part.span.start : part.span.stop] += in_rows * located
        if len(importance) > 1:
            doubt = min(DOUBT * noise / np.abs(values).max(), MOST_DOUBT)
            importance = (1 - doubt) * importance + doubt * _backdrop(importance)
        return without_rounding_noise(_with_halo(importance).reshape(self.shape))

    def _usual_pitch(self, values: Floats) -> Floats:
        """For each row, how much was found in it. A part whose pitch was not tested is taken to be like the others."""
        found = np.zeros(math.prod(self.shape[:-1]))
        for part in self.parts:
            found[part.rows.start : part.rows.stop] += abs(values[part.stretch] * part.share) / len(part.rows)
        return found / found.max() + 1e-6


def _backdrop(importance: Floats) -> Floats:
    """The same total, at the usual pitches and near the same times."""
    pitches = _blurred(np.abs(importance).sum(axis=1)[None], ROW_HALO)[0]
    return np.outer(pitches / pitches.sum(), _blurred(importance.sum(axis=0)[None], WIDE_HALO)[0])


def _with_halo(importance: Floats) -> Floats:
    blurred = _blurred(importance, HALO)
    if len(importance) > 1:
        blurred = _blurred(blurred.T, ROW_HALO).T
    return (1 - HALO_SHARE) * importance + HALO_SHARE * blurred


def _blurred(rows: Floats, weights: Floats) -> Floats:
    return np.array([np.convolve(row, weights / weights.sum())[len(weights) // 2 :][: len(row)] for row in rows])
