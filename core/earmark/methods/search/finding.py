"""What the search has found, as one importance for each segment."""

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


@dataclass
class Finding:
    weighing: Weighing
    parts: list[Part]  # they cover the stretches
    is_even: bool = False  # whether every stretch matters alike

    def importance(self, values: Floats | None = None) -> Floats:
        """In log-odds, from the stretches' values."""
        values = self.weighing.values() if values is None else values
        lengths = np.array([len(stretch) for stretch in self.weighing.stretches])
        if self.is_even:  # a stretch at the clip's end has one cut and not two, which is no fact about the model
            inner = (values / lengths)[1:-1]
            return without_rounding_noise(np.repeat(np.clip(values / lengths, inner.min(), inner.max()), lengths))
        if not values.any():
            return np.zeros(lengths.sum())
        noise, floor = np.quantile(np.abs(values), NOISE_QUANTILE), 1e-12 * np.abs(values).max()
        kept = values**2 / (values**2 + (SHRINKING * noise) ** 2 + floor**2)
        values = values * kept / kept.max()
        even = np.minimum(LEAST_EVEN_SHARE + BLURRING * noise / (np.abs(values) + floor), MOST_EVEN_SHARE)
        importance = np.repeat(even * values / lengths, lengths)
        for part in self.parts:
            located = (1 - even[part.stretch]) * values[part.stretch] * part.share
            importance[part.span.start : part.span.stop] += located / len(part.span)
        halo = np.convolve(importance, HALO / HALO.sum())[len(HALO) // 2 :][: len(importance)]
        return without_rounding_noise((1 - HALO_SHARE) * importance + HALO_SHARE * halo)
