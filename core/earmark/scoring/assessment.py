"""An explanation with all its scores, as pages, the CLI and studies show them."""

import contextlib
import math
from dataclasses import dataclass, field, replace

from earmark.base.arrays import Floats, ceil_share
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import Explanation, class_name
from earmark.explaining.proof import Proof
from earmark.explaining.queries import Queries, Watcher
from earmark.methods.whole_sounds import averaged_over
from earmark.reading.clip import Clip
from earmark.reading.events import Event
from earmark.scoring.controls import Control, score_controls
from earmark.scoring.deletion import Deletion, adaptive_count, percent_counts
from earmark.scoring.localisation import auc, share_inside
from earmark.scoring.metrics import FF_ADAPT, FF_METRICS, FF_PERCENTS, METRICS, SHARE

NO_SCORE = "The model has no score for some of the masked clips, so their FF is undefined. Try the noise mask."


@dataclass(eq=False)
class Assessment:
    result: Explanation
    truth: list[Event] | None = None  # None without labels
    values: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(METRICS))  # None where undefined
    why_no_auc: str = ""
    whole_sounds_auc: float | None = None
    hidden: dict[str, int] = field(default_factory=dict)  # the number of segments that each FF hides
    classes_after: dict[str, int] = field(default_factory=dict)  # the class that the model then gives
    proof: Proof | None = None  # where it was asked for

    @property
    def notes(self) -> list[str]:
        notes = [*self.result.notes, self.why_no_auc]
        if not self.result.flat and self.hidden.keys() - self.classes_after.keys():
            notes.append(NO_SCORE)
        return list(dict.fromkeys(filter(None, notes)))

    def class_after(self, metric: str) -> str | None:
        if metric not in self.classes_after:
            return None
        return class_name(self.result.classes, self.classes_after[metric])

    def controls(self, queries: Queries, watch: Watcher | None = None) -> dict[str, Control]:
        """The same metrics for loudness and for random orders. This asks about 50 queries."""
        target, method = self.result.explained, self.result.method
        return score_controls(
            queries, target, method.mask, self.truth, self.hidden, watch, whole_sounds=method.whole_sounds
        )


def assess(
    queries: Queries,
    result: Explanation,
    truth: list[Event] | None,
    *,
    event_seconds: float | None = None,
    mask: str | None = None,
    by_size: bool = False,
) -> Assessment:
    """Without ground truth, FF-adapt hides `event_seconds`, if given. One undefined metric leaves the others be.

    With `by_size`, AUC ignores the importance's sign.
    """

    def auc_of(importance: Floats) -> float:
        return auc(replace(result, importance=abs(importance) if by_size else importance), truth or [])

    assessment = Assessment(result, truth, hidden=hidden_counts(result.clip, truth, event_seconds))
    try:
        if truth is None:
            raise UndefinedMetric("There are no labels, so AUC is undefined.")
        assessment.values["auc"] = auc_of(result.importance)
        with contextlib.suppress(UndefinedMetric):
            assessment.whole_sounds_auc = auc_of(averaged_over(queries.layout.sounds, result.importance))
    except UndefinedMetric as reason:
        assessment.why_no_auc = str(reason)
    if result.hertz is not None:
        assessment.values = {"auc": None, SHARE: None} | assessment.values
        with contextlib.suppress(UndefinedMetric):
            assessment.values[SHARE] = share_inside(result, truth or [])
    if result.flat:
        return assessment
    deletion, counts = Deletion.of(queries, result, mask), list(assessment.hidden.values())
    outcomes = zip(assessment.hidden, deletion.drops(counts), deletion.classes_after(counts), strict=True)
    for metric, drop, given in outcomes:
        if given is not None:
            assessment.values[metric], assessment.classes_after[metric] = float(drop), given
    return assessment


def hidden_counts(clip: Clip, truth: list[Event] | None, event_seconds: float | None) -> dict[str, int]:
    """The number of segments that each FF hides. FF-adapt may be missing."""
    counts = dict(zip(FF_METRICS, percent_counts(clip, FF_PERCENTS), strict=False))
    if truth is None and event_seconds is not None:
        if not 0 < event_seconds < math.inf:
            raise EarmarkError(f"The typical event duration must be a positive number of seconds, not {event_seconds}.")
        counts[FF_ADAPT] = min(ceil_share(event_seconds / clip.segment_seconds, 1), clip.segments) * clip.row_count
    else:
        with contextlib.suppress(UndefinedMetric):
            counts[FF_ADAPT] = adaptive_count(clip, truth or [])
    return counts
