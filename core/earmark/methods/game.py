"""The model as an adaptive method sees it: a score for any set of kept segments or tiles."""

from collections.abc import Callable, Sequence

import numpy as np

from earmark.base.arrays import Flags, Floats


class Game:
    def __init__(self, ask: Callable[[Flags], Floats], rows: int, segments: int, unmasked: float, budget: int) -> None:
        self._ask, self.rows, self.segments, self.budget = ask, rows, segments, budget
        self.whole = np.ones(rows * segments, bool)
        self.unmasked = unmasked
        self.patterns: list[Flags] = []  # those asked about, in order
        self.scores: list[float] = []
        self._known = {self.whole.tobytes(): unmasked}

    @property
    def left(self) -> int:
        return self.budget - len(self.patterns)

    def __call__(self, patterns: Sequence[Flags]) -> Floats:
        """The score of each. All that are new are asked at once, so that the model gets whole batches."""
        new = {key: pattern.ravel() for pattern in patterns if (key := pattern.tobytes()) not in self._known}
        if new:
            scores = self._ask(np.array(list(new.values()))).tolist()
            self._known.update(zip(new, scores, strict=True))
            self.patterns += new.values()
            self.scores += scores
        return np.array([self._known[pattern.tobytes()] for pattern in patterns])
