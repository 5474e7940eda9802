"""Explaining with a slow model: first drafts from the queries answered so far."""

import contextlib
import time
from collections.abc import Callable

from earmark.base.errors import EarmarkError
from earmark.explaining.explanation import Explanation, draw_patterns, explain_patterns
from earmark.explaining.queries import Queries, Watcher
from earmark.methods.method import Method

PAUSE_SECONDS = 1.0


def explain_with_drafts(
    queries: Queries,
    method: Method,
    target: int | str | None,
    watch: Watcher,
    on_draft: Callable[[Explanation], None] | None,
) -> Explanation:
    """A draft is the explanation with fewer samples: every sampling's first patterns are a fair share of all."""
    patterns, began = draw_patterns(queries, method), time.monotonic()
    due = began + PAUSE_SECONDS

    def draft_when_due(answered: int, wanted: int) -> None:
        nonlocal due
        watch(answered, wanted)
        now = time.monotonic()
        if on_draft and now >= due and (now - began) * (wanted - answered) / answered > PAUSE_SECONDS:
            with contextlib.suppress(EarmarkError):  # too few samples so far
                on_draft(explain_patterns(queries, method, patterns[:answered], target))
            due = time.monotonic() + max(PAUSE_SECONDS, 5 * (time.monotonic() - now))  # fits take a sixth at most

    return explain_patterns(queries, method, patterns, target, draft_when_due)
