"""The model's answers, remembered by pattern within a bounded memory."""

import json
import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from earmark.base.arrays import Floats

TABLE_BYTES = 32 * 2**20
ENTRY_BYTES = 120  # Python's overhead for one remembered number

Reading = Callable[[Floats], np.ndarray]  # one number from each row of a (queries, classes) table


@dataclass
class _Column:
    values: dict[bytes, float] = field(default_factory=dict)
    batches_read: int = 0


class Answers:
    """A number that was once read from an answer, such as one class's score, is kept for good.

    The scores of all the other classes are kept for the latest batches only: with thousands of classes they would
    fill the memory, and most are never read.
    """

    def __init__(self) -> None:
        self._batches: deque[tuple[int, list[bytes], Floats]] = deque()  # each with its number
        self._added = self._table_bytes = 0
        self._columns: dict[Hashable, _Column] = {}
        self._lock = threading.Lock()  # the app's tabs share their queries

    @property
    def nbytes(self) -> int:
        return self._table_bytes + ENTRY_BYTES * sum(len(column.values) for column in list(self._columns.values()))

    def column(self, name: Hashable, read: Reading) -> dict[bytes, float]:
        """That number for each pattern's key, as far as it is known. The dict grows as answers are added."""
        with self._lock:
            return self._caught_up(name, read)

    def add(self, keys: list[bytes], table: Floats, name: Hashable, read: Reading) -> None:
        """Remember a batch, and read the named column from it before anything is forgotten."""
        with self._lock:
            self._added += 1
            self._batches.append((self._added, keys, table))
            self._table_bytes += table.nbytes
            self._caught_up(name, read)
            while self._table_bytes > TABLE_BYTES:
                self._table_bytes -= self._batches.popleft()[2].nbytes

    def arrays(self) -> dict[str, np.ndarray]:
        """The numbers that were read, for `take`."""
        arrays = {}
        with self._lock:
            for name, column in self._columns.items():
                title = json.dumps(name, default=int)
                arrays[f"values {title}"] = np.array(list(column.values.values()))
                arrays[f"keys {title}"] = np.frombuffer(b"".join(column.values), np.uint8)
                arrays[f"ends {title}"] = np.cumsum(list(map(len, column.values)), dtype=int)
        return arrays

    def take(self, arrays: dict[str, np.ndarray]) -> None:
        for title in (name.removeprefix("values ") for name in arrays if name.startswith("values ")):
            name, joined = json.loads(title), arrays[f"keys {title}"].tobytes()
            keys = (joined[first:last] for first, last in pairwise([0, *arrays[f"ends {title}"].tolist()]))
            values = dict(zip(keys, arrays[f"values {title}"].tolist(), strict=True))
            self._columns[tuple(name) if isinstance(name, list) else name] = _Column(values)

    def _caught_up(self, name: Hashable, read: Reading) -> dict[bytes, float]:
        column = self._columns.get(name) or self._columns.setdefault(name, _Column())
        for number, keys, table in reversed(self._batches):
            if number <= column.batches_read:
                break
            column.values.update(zip(keys, read(table).tolist(), strict=True))
        column.batches_read = self._added
        return column.values
