"""The library's work, cached by content and run as jobs."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.base.arrays import Floats
from earmark.base.errors import UndefinedMetric
from earmark.explaining.drafts import explain_with_drafts
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.explaining.trust import Trust, measure_trust
from earmark.export.overlays import six_views
from earmark.methods.method import Method
from earmark.scoring.assessment import METRICS, Assessment, percent_curve
from earmark.tasks.recording import Recording
from earmark.views.report import Report, scored
from earmark.views.view import View
from pages.parts import jobs, memory, offer

BATCH_SECONDS = 0.4


@dataclass(frozen=True)
class Choice:
    """All that the pickers settle."""

    view: View
    recording: Recording
    queries: Queries

    @property
    def uploaded(self) -> bool:
        return not isinstance(self.recording.source, Path)

    @property
    def target(self) -> int:
        named = self.recording.true_class if self.view.target is None else self.view.target
        return self.queries.target_index(named)

    def key(self, method: Method) -> Hashable:
        method = replace(method, samples=method.samples_for(self.queries.clip))
        return id(self.queries.model), self.queries.clip.digest, self.queries.seed, method, self.target

    @property
    def truth_key(self) -> Hashable:
        truth = self.recording.truth(self.queries.classes[self.target])
        return None if truth is None else tuple(truth), self.recording.event_seconds


def queries_for(recording: Recording, model_name: str, seed: int) -> Queries:
    model, source = offer.model(model_name), recording.source
    origin = (source, source.stat().st_mtime_ns) if isinstance(source, Path) else getattr(source, "file_id", None)
    key = ("queries", id(model), origin, recording.start, recording.end, recording.segment_seconds, seed)
    return memory.remembered(
        key,
        lambda: Queries(model, recording.clip(model), seed=seed, batch_seconds=BATCH_SECONDS),
        lambda found: found.nbytes,
    )


def _size(choice: Choice, method: Method) -> int:
    clip = choice.queries.clip
    return clip.audio.nbytes + method.samples_for(clip) * (clip.segments + 8)


def _scored(choice: Choice, method: Method, job: jobs.Job, *, drafts: bool) -> tuple[Explanation, Assessment]:
    def keep_draft(draft: Explanation) -> None:
        job.draft = draft

    def explained() -> Explanation:
        return explain_with_drafts(choice.queries, method, choice.target, job.watch, keep_draft if drafts else None)

    result = memory.remembered(("explanation", choice.key(method)), explained, lambda _: _size(choice, method))
    return result, scored(choice.queries, choice.recording, result).assessment


def _report(choice: Choice, result: Explanation, assessment: Assessment) -> Report:
    # Built for each tab: the example holds its upload and its file's name, which no other tab may see.
    return Report(choice.recording, result, choice.recording.truth(result.target_name), assessment)


def report(choice: Choice, what: str = "Asking the model") -> tuple[Report | None, bool]:
    """The report, and whether it is final. A draft has no metrics yet."""
    method = choice.view.method
    key = ("report", choice.key(method), choice.truth_key, what)
    value, draft = jobs.ask(
        key, lambda job: _scored(choice, method, job, drafts=True), what, size=_size(choice, method)
    )
    if value:
        return _report(choice, *value), True
    return draft and _report(choice, draft, Assessment(dict.fromkeys(METRICS))), False


def six_reports(choice: Choice) -> list[Report]:
    """Those of the paper's six systems that are ready."""
    methods = [view.method for view in six_views(choice.view)]

    def work(job: jobs.Job) -> list[tuple[Explanation, Assessment]]:
        job.draft = []
        for number, method in enumerate(methods, 1):
            job.stage = f", system {number} of {len(methods)}"
            job.watch(0, 1)
            job.draft = [*job.draft, _scored(choice, method, job, drafts=False)]
        return job.draft

    key = ("six", choice.key(methods[0]), choice.truth_key)
    value, draft = jobs.ask(key, work, "All six", size=2 * _size(choice, methods[0]))
    return [_report(choice, *pair) for pair in value or draft or []]


def trust(choice: Choice, result: Explanation) -> Trust | str | None:
    """Or the reason that there is none; None while it is being measured."""

    def work(job: jobs.Job) -> Trust | str:
        try:
            return measure_trust(result.method.surrogate, result.evidence, result.importance, job.watch)
        except UndefinedMetric as reason:
            return str(reason)

    patience = 0.1 if result.method.name == "Default" else 0
    return jobs.ask(("trust", choice.key(result.method)), work, "Measuring the band", patience=patience)[0]


def curves(choice: Choice, result: Explanation) -> list[Floats] | None:
    """Deletion and insertion."""

    def work(job: jobs.Job) -> list[Floats]:
        return [percent_curve(choice.queries, result, keep=keep, watch=job.watch) for keep in (False, True)]

    return jobs.ask(("curves", choice.key(result.method)), work, "Tracing the curves", patience=0.3)[0]
