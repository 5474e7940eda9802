"""What a surrogate is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from earmark.base.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Evidence:
    patterns: Flags = field(repr=False)  # (samples, segments), True where kept
    scores: Floats = field(repr=False)  # (samples,) log-odds of the explained class
    unmasked: float
    seed: int = 0
    share: float = 1.0  # of the samples drawn; a forest on half of them grows half of the trees

    @property
    def segments(self) -> int:
        return self.patterns.shape[1]

    @property
    def is_deaf(self) -> bool:
        """Whether no pattern moves the score by more than rounding does."""
        return bool(np.abs(self.scores - self.unmasked).max() <= 1e-7 * abs(self.unmasked))

    def with_unmasked(self) -> tuple[Flags, Floats]:
        return np.vstack([self.patterns, np.ones(self.segments, bool)]), np.append(self.scores, self.unmasked)

    def part(self, rows: Integers, seed: int) -> Evidence:
        share = len(rows) / len(self.scores)
        return replace(self, patterns=self.patterns[rows], scores=self.scores[rows], seed=seed, share=share)


@dataclass(frozen=True, eq=False)
class Fit:
    importance: Floats
    predict: Callable[[Flags], Floats] | None = None
