"""Keeping a slow model's answers on disk, so that they outlast the process."""

import contextlib
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from earmark import methods
from earmark.base import disk_cache
from earmark.explaining.queries import Queries
from earmark.models.fingerprint import identity

WORTH_KEEPING_SECONDS = 1.0


def recall_answers(queries: Queries) -> Queries:
    queries.answers.take(disk_cache.recall(*_key(queries)) or {})
    return queries


@contextlib.contextmanager
def keeping_answers(queries: Queries) -> Iterator[None]:
    """Also those of work that was stopped."""
    before = queries.seconds_asking
    try:
        yield
    finally:
        if queries.seconds_asking - before > WORTH_KEEPING_SECONDS:
            disk_cache.store(queries.answers.arrays(), *_key(queries))


def _key(queries: Queries) -> tuple[object, ...]:
    """New weights may differ on real sounds alone, so the answer for this very clip is a part of it."""
    return identity(queries.model), queries.unmasked.tobytes(), queries.clip.digest, queries.seed, _masking_code()


@cache
def _masking_code() -> str:
    sources = sorted(Path(methods.__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
