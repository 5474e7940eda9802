"""The model as the search sees it: a score for any set of kept segments, within a budget of queries."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from earmark.base.arrays import Flags, Floats


class Game:
    def __init__(self, ask: Callable[[Flags], Floats], segments: int, unmasked: float, budget: int) -> None:
        self._ask, self.segments, self.budget = ask, segments, budget
        self.whole = np.ones(segments, bool)
        self.unmasked = unmasked
        self.patterns: list[Flags] = []  # those asked about, in order
        self.scores: list[float] = []
        self._known = {self.whole.tobytes(): unmasked}

    @property
    def left(self) -> int:
        return self.budget - len(self.patterns)

    def flags(self, spans: Iterable[range]) -> Flags:
        flags = np.zeros(self.segments, bool)
        for span in spans:
            flags[span.start : span.stop] = True
        return flags

    def __call__(self, patterns: Sequence[Flags]) -> Floats:
        """The score of each. All that are new are asked at once, so that the model gets whole batches."""
        new = {key: pattern for pattern in patterns if (key := pattern.tobytes()) not in self._known}
        if new:
            scores = self._ask(np.array(list(new.values()))).tolist()
            self._known.update(zip(new, scores, strict=True))
            self.patterns += new.values()
            self.scores += scores
        return np.array([self._known[pattern.tobytes()] for pattern in patterns])

    def path(self, context: Flags, steps: Sequence[Sequence[range]]) -> list[Flags]:
        """The context, and then the context with one more step's spans put back each time."""
        patterns = [context]
        for spans in steps:
            patterns.append(patterns[-1] | self.flags(spans))
        return patterns
