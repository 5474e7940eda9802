"""Arrays that took long to compute, kept on disk within a fixed size. Losing any of them costs only time."""

import contextlib
import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.base.folders import cache_folder
from earmark.base.storage import write_atomically

BUDGET_BYTES, FORMAT = 512 * 2**20, 1
Arrays = dict[str, np.ndarray]


def recall(*key: object) -> Arrays | None:
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(_path(key)) as stored:
        arrays = dict(stored)
        _path(key).touch()
        return arrays
    return None


def store(arrays: Arrays, *key: object) -> None:
    """Then drop those that were used longest ago."""
    content = io.BytesIO()
    np.savez(content, **arrays)  # type: ignore[arg-type]
    with contextlib.suppress(OSError, EarmarkError):  # a full disk must not fail the work itself
        write_atomically(_path(key), content.getvalue())
        total = 0
        for path in sorted(cache_folder().glob("*.npz"), key=lambda path: -path.stat().st_mtime_ns):
            total += path.stat().st_size
            if total > BUDGET_BYTES:
                path.unlink()


def _path(key: tuple[object, ...]) -> Path:
    return cache_folder() / f"{hashlib.sha256(repr((FORMAT, key)).encode()).hexdigest()}.npz"
