"""Using the moment after the first picture, in which the visitor looks at it, to prepare the other pages."""

import contextlib
import threading
from functools import cache
from importlib import import_module

from earmark.for_pages import EarmarkError

PAUSE_SECONDS = 0.5


@cache
def warm_up() -> None:
    """Once for each server."""
    import_module("pandas")  # here, since plotly fails if it meets pandas half imported
    timer = threading.Timer(PAUSE_SECONDS, _prepare)
    timer.daemon = True
    timer.start()


def _prepare() -> None:
    from earmark.for_pages import bar_chart, bundled_studies, rankings_headline
    from pages.parts import studies

    with contextlib.suppress(EarmarkError):  # the page itself will report it
        rankings = studies.rankings(studies.load(bundled_studies()["drums"]))
        rankings_headline(rankings, "ff_20")
        bar_chart(rankings, "auc")
    for name in ("scipy.fft", "scipy.sparse", "pages.parts.audit_evidence"):
        import_module(name)
