"""What the server remembers for all tabs, within a fixed budget.

Keys hold digests of content, or an upload's unguessable id, so a tab can find only what it could have computed.
"""

import contextlib
import threading
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import LRUCache

BUDGET_BYTES, SMALL_BYTES = 256 * 2**20, 2**16

_entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(BUDGET_BYTES, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def recall(key: Hashable) -> Any:
    with _lock:
        return _entries.get(key, (None, 0))[0]


def store(key: Hashable, value: object, size: int = 0) -> None:
    with _lock, contextlib.suppress(ValueError):  # larger than the whole budget
        _entries[key] = (value, size + SMALL_BYTES)


def remembered[T](key: Hashable, compute: Callable[[], T], size: Callable[[T], int] = lambda value: 0) -> T:
    """Sizes are taken again at each use, since some values grow."""
    if (value := recall(key)) is None:
        value = compute()
    store(key, value, size(value))
    return value
