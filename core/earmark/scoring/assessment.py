"""All of an explanation's metrics together, as pages, the CLI and studies show them."""

import contextlib
from dataclasses import dataclass, field

import numpy as np

from earmark.base.arrays import Floats, ceil_share
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries, Watcher
from earmark.reading.events import Event
from earmark.scoring import metrics

FF_METRICS = (*(f"ff_{percent}" for percent in metrics.FF_PERCENTS), "ff_adapt")
METRICS = ("auc", *FF_METRICS)
CURVE_PERCENTS = range(101)


def metric_name(metric: str) -> str:
    return {"auc": "AUC", "ff_adapt": "FF-adapt"}.get(metric) or f"FF-top{metric.removeprefix('ff_')}"


def format_metric(metric: str, value: float | None) -> str:
    return "–" if value is None or np.isnan(value) else f"{value:.{3 if metric == 'auc' else 2}f}"


@dataclass
class Assessment:
    values: dict[str, float | None]  # for each of METRICS; None where undefined
    controls: dict[str, float] = field(default_factory=dict)  # their AUCs
    why_no_auc: str = ""


def assess(
    queries: Queries,
    result: Explanation,
    events: list[Event] | None,
    *,
    event_seconds: float | None = None,
    mask: str | None = None,
) -> Assessment:
    """`events` is None without ground truth; FF-adapt then hides `event_seconds`, if given."""
    assessment = Assessment(dict.fromkeys(METRICS))
    try:
        if events is None:
            raise UndefinedMetric("There are no labels, so AUC is undefined.")
        for name, importance in metrics.control_importances(result.clip, result.seed).items():
            assessment.controls[name] = metrics.importance_auc(importance, result.clip, events)
        assessment.values["auc"] = metrics.auc(result, events)
    except UndefinedMetric as reason:
        assessment.why_no_auc = str(reason)
    if not result.flat:
        counts = [metrics.top_count(result.clip, percent / 100) for percent in metrics.FF_PERCENTS]
        counts += _adaptive_counts(result, events, event_seconds)
        drops = metrics.score_drops(queries, result, counts, mask)
        assessment.values.update(zip(FF_METRICS, drops.tolist(), strict=False))
    return assessment


def percent_curve(
    queries: Queries, result: Explanation, mask: str | None = None, *, keep: bool = False, watch: Watcher | None = None
) -> Floats:
    """The deletion curve (with `keep`, insertion) at 0, 1, … 100 %: all of it, for up to 100 segments."""
    counts = np.array([metrics.top_count(result.clip, percent / 100) for percent in CURVE_PERCENTS])
    all_hidden, curve = counts == (0 if keep else result.clip.segments), np.full(len(counts), np.nan)
    curve[~all_hidden] = metrics.ranked_scores(
        queries, result, counts[~all_hidden].tolist(), mask, keep=keep, watch=watch
    )
    with contextlib.suppress(UndefinedMetric):  # a model that divides by the peak has no score for pure silence
        curve[all_hidden] = metrics.ranked_scores(queries, result, counts[all_hidden].tolist(), mask, keep=keep)
    return curve


def _adaptive_counts(result: Explanation, events: list[Event] | None, event_seconds: float | None) -> list[int]:
    clip = result.clip
    if events is None and event_seconds is not None:
        if not 0 < event_seconds < np.inf:
            raise EarmarkError(f"The typical event duration must be a positive number of seconds, not {event_seconds}.")
        return [min(ceil_share(event_seconds / clip.segment_seconds, 1), clip.segments)]
    try:
        return [metrics.adaptive_count(clip, events or [])]
    except UndefinedMetric:
        return []
