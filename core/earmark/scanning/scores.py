"""Each window's scores, within a small memory: ten hours of BirdNET's would take 600 MB in full."""

import threading
from array import array
from typing import NamedTuple

import numpy as np

from earmark.base.arrays import Floats, Integers

ALL_KEPT = 1_000_000  # scores; after so many, a window keeps only those that could matter
ALWAYS_KEPT, MOST_KEPT, LEAST_KEPT_LOG_ODDS = 8, 200, -4.6  # classes in a window; a probability of 1 %


class Table(NamedTuple):
    # For each window:
    recordings: Integers
    starts: Floats
    ends: Floats
    # For each score that is kept:
    windows: Integers
    classes: Integers
    log_odds: Floats


class WindowScores:
    """One thread may add to it while others read it."""

    def __init__(self) -> None:
        self._columns = [array(kind) for kind in "iddiif"]
        self._lock = threading.Lock()
        self.highest_dropped = -np.inf
        self.best, self.best_windows = np.zeros(0), np.zeros(0, int)  # for each class, of all its scores

    def __len__(self) -> int:
        return len(self._columns[0])

    @property
    def nbytes(self) -> int:
        return sum(len(column) * column.itemsize for column in self._columns)

    def add(self, recording: int, starts: Floats, ends: Floats, log_odds: Floats) -> None:
        """Windows that it has already are passed over, since a resumed scan begins with its last one."""
        if len(self) and self._columns[0][-1] == recording:
            later = starts > self._columns[1][-1] + 1e-3
            starts, ends, log_odds = starts[later], ends[later], log_odds[later]
        if not len(starts):
            return
        if not len(self.best):
            self.best_windows, self.best = np.zeros(log_odds.shape[1], int), np.full(log_odds.shape[1], -np.inf)
        highest = log_odds.max(axis=0)
        rows, classes = np.nonzero(self._worth_keeping(log_odds))
        new = (np.full(len(starts), recording), starts, ends, len(self) + rows, classes, log_odds[rows, classes])
        with self._lock:
            best_windows = np.where(highest > self.best, len(self) + log_odds.argmax(axis=0), self.best_windows)
            for column, values in zip(self._columns, new, strict=True):
                column.frombytes(values.astype(column.typecode).tobytes())
            self.best, self.best_windows = np.maximum(self.best, highest), best_windows

    def table(self) -> Table:
        """Without the part of a batch that Ctrl-C may have cut short."""
        with self._lock:
            groups = self._columns[:3], self._columns[3:]
            return Table(*(np.array(column)[: len(group[-1])] for group in groups for column in group))

    def arrays(self) -> dict[str, np.ndarray]:
        """All that it holds, for `take`."""
        more = {"best": self.best, "best_windows": self.best_windows, "dropped": np.array(self.highest_dropped)}
        return self.table()._asdict() | more

    def take(self, arrays: dict[str, np.ndarray]) -> None:
        if arrays:
            self.best, self.best_windows = arrays["best"], arrays["best_windows"]
            self.highest_dropped = float(arrays["dropped"])
            for column, name in zip(self._columns, Table._fields, strict=True):
                column.frombytes(arrays[name].tobytes())

    def _worth_keeping(self, log_odds: Floats) -> np.ndarray:
        classes = log_odds.shape[1]
        if len(self._columns[-1]) < ALL_KEPT or classes <= ALWAYS_KEPT:
            return np.ones(log_odds.shape, bool)
        ordered = np.sort(log_odds, axis=1)
        beyond_most = ordered[:, -MOST_KEPT - 1] if classes > MOST_KEPT else -np.inf
        cut = np.maximum(np.minimum(ordered[:, -ALWAYS_KEPT - 1], LEAST_KEPT_LOG_ODDS), beyond_most)
        self.highest_dropped = max(self.highest_dropped, float(cut.max()))
        return log_odds > cut[:, None]
