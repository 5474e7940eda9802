"""Sharing work among the cores that this process may use."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache


def thread_count() -> int:
    """joblib and Dask give each worker its share of the cores through OMP_NUM_THREADS."""
    import joblib

    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() and int(share) else joblib.cpu_count()


def core_count() -> int:
    """`thread_count` as `in_threads` has it, which is quick to ask for."""
    return _pool(os.getpid())[0]


def in_threads[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map` for short calls that release the GIL: each thread, this one included, takes one run of the items."""
    threads, pool = _pool(os.getpid())
    size = max(-(-len(items) // threads), 1)
    others = [pool.submit(list, map(work, items[first : first + size])) for first in range(size, len(items), size)]
    return [*map(work, items[:size]), *(result for other in others for result in other.result())]


@cache
def _pool(process: int) -> tuple[int, ThreadPoolExecutor]:
    """One for each process, since threads do not survive a fork."""
    threads = thread_count()
    return threads, ThreadPoolExecutor(threads)
