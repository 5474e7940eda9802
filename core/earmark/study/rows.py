"""A study's rows for one clip."""

import contextlib
from functools import cached_property

import numpy as np

from earmark.base.arrays import Floats
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explainers import BaseExplainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.explaining.trust import steadiness
from earmark.reading.events import Event
from earmark.scoring.assessment import hidden_counts
from earmark.scoring.controls import auc_controls, control_deletions, loudness_map, score_controls
from earmark.scoring.deletion import Deletion, percent_counts
from earmark.scoring.label_free import delayed_queries, proof_size, sign_test
from earmark.scoring.localisation import auc
from earmark.scoring.metrics import CURVE_PERCENTS, FF_ADAPT, FF_PERCENTS, PROOF_SIZE, SIGN_TEST, STEADINESS
from earmark.study.plan import EVENT_LENGTHS
from earmark.study.tables import OWN_MASK, Row, of_whole_sounds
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

    @cached_property
    def _delayed(self) -> Queries:
        return delayed_queries(self.queries)

    def method_row(self, explainer: BaseExplainer, masks: list[str], *, in_full: bool = False) -> Row:
        """With FF under each of the study's masks, so that methods can be compared under a common one.

        `in_full` adds the measures that need no labels, and all scores again over whole sounds.
        """
        result, cost = explainer.run_with_cost(self.queries, self.target)
        method = result.method
        columns = {mask: mask for mask in masks}
        if method.mask != explainer.method.mask:
            columns[OWN_MASK] = method.mask
        row = {
            "clip": self.recording.name,
            "method": explainer.method.id,
            "key": explainer.method.key,
            **{part: getattr(method, part) for part in ("mask", "sampling", "surrogate", "samples")},
            **vars(cost),
            **self.control_aucs,
            "target": result.target,
            "target_name": result.target_name,
            "predicted": result.predicted,
            "predicted_name": result.predicted_name,
            "recognised": self.recording.true_class is None or result.recognised,
            "log_odds": float(result.log_odds[result.target]),
            "notes": " ".join(result.clip.notes),
            "edges": result.clip.edges,
            "hertz": result.hertz,
            **self._scores(result, columns),
        }
        if not in_full:
            return row
        again = None
        try:
            again = explainer.run(self._delayed, self.target)
        except EarmarkError as error:  # an explainer may know only the task's own clips; its other scores stand
            row["why_no_steadiness"] = str(error)
        whole = result.over_whole_sounds()
        of_whole = self._scores(whole, columns) | self._label_free(whole, again and again.over_whole_sounds())
        return row | self._label_free(result, again) | of_whole_sounds(of_whole)

    def _scores(self, result: Explanation, masks: dict[str, str]) -> Row:
        """`masks` are by the name that their columns have."""
        assessment = self.recording.assess(self.queries, result)
        scores = {
            **assessment.values,
            "why_no_auc": assessment.why_no_auc,
            "importance": result.importance.ravel(),
            "auc_by_length": None if self.recording.auc_of_size else _auc_by_length(result, self.truth or []),
        }
        if not result.flat:
            for name, mask in masks.items():
                deletion = Deletion.of(self.queries, result, mask)
                scores |= _deletion_columns(deletion, name, assessment.hidden.get(FF_ADAPT))
        return scores

    def _label_free(self, result: Explanation, again: Explanation | None) -> Row:
        if result.flat:
            return {}
        passed = sign_test(self.queries, result)
        return {
            PROOF_SIZE: proof_size(self.queries, self.target, result.ranking()),
            STEADINESS: again and steadiness(result.importance, again.importance),
            SIGN_TEST: None if passed is None else float(passed),
        }

    def control_rows(self, mask: str, *, every_percent: bool) -> list[Row]:
        plain, whole = (self._control_scores(mask, every_percent, whole_sounds) for whole_sounds in (False, True))
        place = {"clip": self.recording.name, "mask": mask}
        return [{**place, "control": name, **plain[name], **of_whole_sounds(whole[name])} for name in plain]

    def _control_scores(self, mask: str, every_percent: bool, whole_sounds: bool) -> dict[str, Row]:
        """The curves are NaN where not measured. The random proof size, and FF at unusual X, are a single order's."""
        queries = self.queries
        counts = hidden_counts(queries.clip, self.truth, self.recording.event_seconds)
        percents = list(CURVE_PERCENTS) if every_percent else [0, 100]
        deletions, rows = control_deletions(queries, self.target, mask, whole_sounds=whole_sounds), {}
        controls = score_controls(queries, self.target, mask, self.truth, counts, whole_sounds=whole_sounds)
        for name, control in controls.items():
            curve = np.full(len(CURVE_PERCENTS), np.nan)
            curve[percents] = deletions[name][0].drops(percent_counts(queries.clip, percents))
            curve[list(FF_PERCENTS)] = [control.values.get(f"ff_{percent}", np.nan) for percent in FF_PERCENTS]
            spreads = {f"spread_{metric}": spread for metric, spread in control.spreads.items()}
            size = proof_size(queries, self.target, deletions[name][0].order)
            rows[name] = {**control.values, **spreads, "ff_curve": curve, PROOF_SIZE: size}
        maps = (loudness_map(each, whole_sounds=whole_sounds) for each in (queries, self._delayed))
        rows["loudness"][STEADINESS] = steadiness(*maps)
        return rows


def _deletion_columns(deletion: Deletion, mask: str, adaptive_count: int | None) -> Row:
    counts = percent_counts(deletion.queries.clip)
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
