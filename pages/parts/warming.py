"""Using the moment after the first picture, in which the visitor looks at it, to prepare the other pages."""

import contextlib
import threading
from functools import cache
from importlib import import_module

from earmark.for_pages import FIRST_TASK, EarmarkError
from pages.parts import computing, served

PAUSE_SECONDS = 0.5
FIRST_FF = "ff_20"


@cache
def warm_up() -> None:
    """Once for each server."""
    import_module("pandas")  # here, since plotly fails if it meets pandas half imported
    timer = threading.Timer(PAUSE_SECONDS, _prepare)
    timer.daemon = True
    timer.start()


def _prepare() -> None:
    with contextlib.suppress(EarmarkError):  # the page itself will report it
        _prepare_the_first_study()
    for name in ("scipy.fft", "scipy.sparse", "pages.parts.audit_evidence"):
        import_module(name)


def _prepare_the_first_study() -> None:
    from earmark.for_pages import (
        PAPER_BEST,
        View,
        bar_chart,
        bundled_studies,
        destinations,
        findings,
        pick_clips,
        presets_for,
        rankings_headline,
        spectrogram_ink,
    )
    from pages.parts import studies

    study = studies.load(bundled_studies()[FIRST_TASK])
    rankings = studies.rankings(study)
    rankings_headline(rankings, FIRST_FF)
    for metric in rankings.bars(FIRST_FF):
        bar_chart(rankings, metric)
    _ = study.masks, rankings.auc_by_length, rankings.costs
    studies.derived(destinations, rankings, FIRST_FF)
    studies.derived(findings, rankings)
    if not served.catalog().has_loaded(FIRST_TASK):
        return
    table = study.metrics(PAPER_BEST)
    for clip in pick_clips(table, presets_for(table)[0], FIRST_FF):
        recording = served.catalog().recording(View(task=FIRST_TASK, clip=clip))
        spectrogram_ink(computing.queries_for(recording, FIRST_TASK, study.manifest.plan.seed).clip)
