"""Explaining with a slow model: first drafts from the queries answered so far."""

import contextlib
import time
from collections.abc import Callable

from earmark.base.errors import EarmarkError
from earmark.explaining.queries import Watcher

FIRST_SECONDS, PAUSE_SECONDS = 0.3, 1.0
PAUSE_FACTOR = 5  # so that drafts take a sixth of the time at most


def with_drafts(watch: Watcher | None, draft: Callable[[int], None]) -> Watcher:
    """A watcher that now and then also calls `draft` with the number of queries answered, unless the end is near."""
    began = time.monotonic()
    due = began + FIRST_SECONDS

    def watch_and_draft(answered: int, wanted: int) -> None:
        nonlocal due
        if watch:
            watch(answered, wanted)
        now = time.monotonic()
        seconds_left = (now - began) * (wanted - answered) / answered
        if now < due or seconds_left <= FIRST_SECONDS:
            return
        pause = 0.0
        with contextlib.suppress(EarmarkError):  # too few samples so far
            draft(answered)
            pause = PAUSE_SECONDS
        finished = time.monotonic()
        due = finished + max(pause, PAUSE_FACTOR * (finished - now))

    return watch_and_draft
