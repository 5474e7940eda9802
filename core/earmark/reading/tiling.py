"""How a clip's frequencies are cut into rows. A tile is one row of one segment."""

from dataclasses import dataclass

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats
from earmark.base.errors import EarmarkError, listing
from earmark.reading.spectrogram import height_to_hertz, hertz_to_height

TIME, TIME_FREQUENCY = "time", "time-frequency"
ROWS, NARROWEST_HERTZ = 16, 10


@dataclass(frozen=True)
class Tiling:
    rows: int = ROWS
    low: float | None = None  # Hz; by default 0
    high: float | None = None  # by default half of the rate

    @classmethod
    def chosen(
        cls, over: str | None, rows: int | None = None, low: float | None = None, high: float | None = None
    ) -> Tiling | None:
        """None for an explanation over time alone."""
        if over not in (None, TIME, TIME_FREQUENCY):
            raise EarmarkError(f"An explanation cannot be over {over!r}. Choose {listing((TIME, TIME_FREQUENCY))}.")
        if over == TIME_FREQUENCY:
            tiling = cls(ROWS if rows is None else rows, low, high)
            limits.check_whole("number of rows", tiling.rows, 2, limits.ROWS)
            return tiling
        if (rows, low, high) != (None, None, None):
            raise EarmarkError(f"`rows`, `low` and `high` need `over` (--over) to be {TIME_FREQUENCY!r}.")
        return None

    def bounds(self, sample_rate: int) -> Floats:
        """(rows + 1,) in Hz, evenly spaced on the mel scale."""
        low, high = self.low or 0.0, sample_rate / 2 if self.high is None else self.high
        if not 0 <= low < high <= sample_rate / 2:
            raise EarmarkError(f"The model hears 0 to {sample_rate / 2:g} Hz, so rows cannot span {low:g} to {high:g}.")
        heights = np.linspace(hertz_to_height(low, sample_rate), hertz_to_height(high, sample_rate), self.rows + 1)
        bounds = np.concatenate([[low], height_to_hertz(heights[1:-1], sample_rate), [high]])
        if np.diff(bounds).min() < NARROWEST_HERTZ:
            raise EarmarkError(f"A row must be at least {NARROWEST_HERTZ} Hz high. Choose fewer, or a wider range.")
        return bounds
