"""An example, explained and scored."""

from dataclasses import dataclass
from typing import Any

from earmark.explaining.explanation import Explanation, explain_with
from earmark.explaining.queries import Queries, Watcher
from earmark.methods.method import Method
from earmark.models.model import class_index
from earmark.reading.events import Event
from earmark.scoring.assessment import FF_METRICS, Assessment, assess
from earmark.tasks.recording import Recording
from earmark.views.catalog import Catalog
from earmark.views.view import View


@dataclass(frozen=True, eq=False)
class Report:
    recording: Recording
    result: Explanation
    truth: list[Event] | None
    assessment: Assessment

    @property
    def true_name(self) -> str | None:
        known = self.recording.true_class
        return None if known is None else self.result.classes[class_index(self.result.classes, known)]

    def as_json(self) -> dict[str, Any]:
        result, values = self.result, self.assessment.values
        return {
            "importance": result.importance.tolist(),
            "edges": result.clip.edges.tolist(),
            "target": result.target,
            "target_name": result.target_name,
            "predicted": result.predicted,
            "probability": float(result.probabilities[result.target]),
            "auc": values["auc"],
            "ff": {metric.removeprefix("ff_"): values[metric] for metric in FF_METRICS},
            "controls": self.assessment.controls,
            **vars(result.method),
            "seed": result.seed,
            "clipped_share": result.clipped_share,
            "notes": self.notes,
        }

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.result.notes, self.assessment.why_no_auc])))


def scored(queries: Queries, recording: Recording, result: Explanation) -> Report:
    truth = recording.truth(result.target_name)
    assessment = assess(queries, result, truth, event_seconds=recording.event_seconds)
    return Report(recording, result, truth, assessment)


def report_on(
    queries: Queries,
    recording: Recording,
    method: Method,
    target: int | str | None = None,
    watch: Watcher | None = None,
) -> Report:
    result = explain_with(queries, method, recording.true_class if target is None else target, watch)
    return scored(queries, recording, result)


def report_views(catalog: Catalog, views: list[View]) -> list[Report]:
    """Consecutive views of one clip, model and seed share their queries."""
    reports, queries = [], None
    for view in views:
        recording, model = catalog.recording(view), catalog.model(view.model or view.task)
        clip = recording.clip(model)
        if not queries or (queries.model, queries.clip.digest, queries.seed) != (model, clip.digest, view.seed):
            queries = Queries(model, clip, seed=view.seed)
        reports.append(report_on(queries, recording, view.method, view.target))
    return reports
