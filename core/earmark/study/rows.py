"""A study's rows for one clip."""

import contextlib

import numpy as np

from earmark.base.arrays import Floats
from earmark.base.errors import UndefinedMetric
from earmark.explaining.explainers import BaseExplainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.reading.events import Event
from earmark.scoring.assessment import hidden_counts
from earmark.scoring.controls import auc_controls, control_deletions, score_controls
from earmark.scoring.deletion import Deletion, percent_counts
from earmark.scoring.localisation import auc
from earmark.scoring.metrics import CURVE_PERCENTS, FF_ADAPT, FF_PERCENTS
from earmark.study.plan import EVENT_LENGTHS
from earmark.study.tables import Row
from earmark.tasks.recording import Recording


class ClipRows:
    """All its rows share the clip's queries."""

    def __init__(self, queries: Queries, recording: Recording) -> None:
        self.queries, self.recording = queries, recording
        self.target = recording.class_to_explain(queries)
        self.truth = recording.truth(queries.classes[self.target], queries.classes)
        self.control_aucs = {
            f"auc_{name}": control.values.get("auc") for name, control in auc_controls(queries, self.truth).items()
        }

    def method_row(self, explainer: BaseExplainer, masks: list[str]) -> Row:
        """With FF under each of the study's masks, so that methods can be compared under a common one."""
        result, cost = explainer.run_with_cost(self.queries, self.target)
        assessment, method = self.recording.assess(self.queries, result), result.method
        row = {
            "clip": self.recording.name,
            "method": method.id,
            "key": method.key,
            **{part: getattr(method, part) for part in ("mask", "sampling", "surrogate", "samples")},
            **vars(cost),
            **assessment.values,
            **self.control_aucs,
            "target": result.target,
            "target_name": result.target_name,
            "predicted": result.predicted,
            "predicted_name": result.predicted_name,
            "recognised": self.recording.true_class is None or result.recognised,
            "log_odds": float(result.log_odds[result.target]),
            "why_no_auc": assessment.why_no_auc,
            "notes": " ".join(result.clip.notes),
            "edges": result.clip.edges,
            "hertz": result.hertz,
            "importance": result.importance.ravel(),
            "auc_by_length": None if self.recording.auc_of_size else _auc_by_length(result, self.truth or []),
        }
        if not result.flat:
            for mask in masks:
                row |= _deletion_columns(Deletion.of(self.queries, result, mask), assessment.hidden.get(FF_ADAPT))
        return row

    def control_rows(self, mask: str, *, every_percent: bool) -> list[Row]:
        """The curves are NaN where they were not measured. Between the usual X, the random one is a single order's."""
        queries = self.queries
        counts = hidden_counts(queries.clip, self.truth, self.recording.event_seconds)
        percents = list(CURVE_PERCENTS) if every_percent else [0, 100]
        deletions, rows = control_deletions(queries, self.target, mask), []
        for name, control in score_controls(queries, self.target, mask, self.truth, counts).items():
            curve = np.full(len(CURVE_PERCENTS), np.nan)
            curve[percents] = deletions[name][0].drops(percent_counts(queries.clip, percents))
            curve[list(FF_PERCENTS)] = [control.values.get(f"ff_{percent}", np.nan) for percent in FF_PERCENTS]
            spreads = {f"spread_{metric}": spread for metric, spread in control.spreads.items()}
            place = {"clip": self.recording.name, "control": name, "mask": mask}
            rows.append({**place, **control.values, **spreads, "ff_curve": curve})
        return rows


def _deletion_columns(deletion: Deletion, adaptive_count: int | None) -> Row:
    counts, mask = percent_counts(deletion.queries.clip), deletion.mask
    columns: Row = {f"ff_curve_{mask}": deletion.drops(counts), f"class_curve_{mask}": deletion.classes_after(counts)}
    if adaptive_count is not None:
        [given] = deletion.classes_after([adaptive_count])
        if given is not None:
            columns |= {f"ff_adapt_{mask}": float(deletion.drops([adaptive_count])[0]), f"class_adapt_{mask}": given}
    return columns


def _auc_by_length(result: Explanation, events: list[Event]) -> Floats | None:
    with contextlib.suppress(UndefinedMetric):
        return np.array([auc(result, events, first_seconds=seconds) for seconds in EVENT_LENGTHS])
    return None
