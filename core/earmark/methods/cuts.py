"""Boxes of segments or tiles, and cutting one in two at random, most likely where the sound's level steps."""

from typing import NamedTuple

import numpy as np

from earmark.base.arrays import Flags
from earmark.reading.clip import Clip

STEP_DECIBELS = 7  # such a step in level is four times as likely to be cut as a steady sound
QUIETEST = 1e-3  # of the loudest segment's level


class Box(NamedTuple):
    rows: range
    segments: range

    @property
    def place(self) -> tuple[slice, slice]:
        return slice(self.rows.start, self.rows.stop), slice(self.segments.start, self.segments.stop)

    @property
    def cuts(self) -> int:
        """The number of ways to cut it."""
        return len(self.rows) + len(self.segments) - 2


class Cutter:
    def __init__(self, clip: Clip, rng: np.random.Generator) -> None:
        levels = clip.loudness()
        decibels = 20 * np.log10(levels + QUIETEST * levels.max())
        self._steps = (1 + np.abs(np.diff(decibels)) / STEP_DECIBELS) ** 2
        self._rng, self._shape = rng, (clip.row_count, clip.segments)
        self.whole = Box(range(clip.row_count), range(clip.segments))

    def flags(self, box: Box) -> Flags:
        flags = np.zeros(self._shape, bool)
        flags[box.place] = True
        return flags

    def variety(self, box: Box) -> float:
        """How much there may be to tell apart in it: its number of cuts, times its largest step in level."""
        return box.cuts * self._steps[box.segments.start : box.segments.stop - 1].max(initial=1)

    def halves(self, box: Box) -> tuple[Box, Box]:
        if self._rng.integers(box.cuts) < len(box.rows) - 1:
            at = self._place(np.ones(len(box.rows) - 1))
            return Box(box.rows[:at], box.segments), Box(box.rows[at:], box.segments)
        at = self._place(self._steps[box.segments.start : box.segments.stop - 1])
        return Box(box.rows, box.segments[:at]), Box(box.rows, box.segments[at:])

    def _place(self, steps: np.ndarray) -> int:
        """The chance of each is its step, times the lengths on its two sides."""
        before = np.arange(1, len(steps) + 1)
        chances = np.cumsum(steps * before * before[::-1])
        return 1 + int(np.searchsorted(chances, self._rng.random() * chances[-1]))
