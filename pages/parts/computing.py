"""The library's work, cached by content and run as jobs."""

from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.for_pages import (
    Assessed,
    Assessment,
    Band,
    Control,
    Deletion,
    Explanation,
    Floats,
    Proof,
    Queries,
    Recording,
    Target,
    UndefinedMetric,
    View,
    keeping_answers,
    percent_counts,
    proof_of,
    recall_answers,
    six_views,
)
from pages.parts import jobs, memory, served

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
        return self.recording.class_to_explain(self.queries, self.view.target)

    @property
    def explained(self) -> Target:
        return self.queries.contrast(self.target, self.view.rather_than)

    @property
    def plainest_view(self) -> View:
        """Without the settings that only spell out what would be chosen anyway."""
        view, clip = self.view, self.queries.clip
        if self.target == self.recording.class_to_explain(self.queries):
            view = view.changed(target=None)
        if self.queries.model.window_seconds and not self.uploaded:
            opening = served.catalog().recording(view.changed(start=None, end=None)).opening(self.queries.model)
            if (view.start, view.end) == (opening.start, opening.end):
                view = view.changed(start=None, end=None)
        if view.samples == replace(view.method, samples=None).samples_for(clip):
            view = view.changed(samples=None)
        return view

    def keeping(self) -> AbstractContextManager[None]:
        """Within this, slow answers also go to disk, unless they are about an upload."""
        return nullcontext() if self.uploaded else keeping_answers(self.queries)

    def shown(self, assessment: Assessment) -> Assessed:
        return Assessed(self.view, self.recording, self.queries, assessment)

    @property
    def clip_key(self) -> Hashable:
        return id(self.queries.model), self.queries.clip.digest, self.queries.seed, self.explained

    @property
    def key(self) -> Hashable:
        method = self.view.method
        return self.clip_key, replace(method, samples=method.samples_for(self.queries.clip))

    @property
    def truth_key(self) -> Hashable:
        truth = self.recording.truth(self.queries.classes[self.target], self.queries.classes)
        return None if truth is None else tuple(truth), self.recording.event_seconds, bool(self.recording.events)

    @property
    def nbytes(self) -> int:
        """Roughly, of its explanation."""
        clip = self.queries.clip
        return clip.audio.nbytes + self.view.method.samples_for(clip) * (clip.features + 8)


def origin_of(recording: Recording) -> Hashable:
    source = recording.source
    return (source, source.stat().st_mtime_ns) if isinstance(source, Path) else getattr(source, "file_id", None)


def queries_for(recording: Recording, model_name: str, seed: int) -> Queries:
    model, source = served.model(model_name), recording.source
    excerpt = (recording.start, recording.end, recording.channel, recording.segment_seconds, recording.tiling)

    def fresh() -> Queries:
        queries = Queries(model, recording.clip(model), seed=seed, batch_seconds=BATCH_SECONDS)
        return recall_answers(queries) if isinstance(source, Path) else queries

    return memory.remembered(
        ("queries", id(model), origin_of(recording), excerpt, seed),
        fresh,
        lambda found: found.nbytes,
    )


def _assessed(choice: Choice, job: jobs.Job, *, drafts: bool) -> Assessment:
    explainer = served.catalog().explainer(choice.view)

    def keep_draft(draft: Explanation) -> None:
        job.draft = Assessment(draft, choice.recording.truth(draft.target_name, draft.classes))

    def explained() -> Explanation:
        return explainer.run(choice.queries, choice.explained, job.watch, keep_draft if drafts else None)

    with choice.keeping():
        result = memory.remembered(("explanation", choice.key), explained, lambda _: choice.nbytes)
        if drafts:
            keep_draft(result)  # the picture need not wait for its scores
        return choice.recording.assess(choice.queries, result)


def assessment(choice: Choice, what: str = "Asking the model") -> tuple[Assessment | None, bool]:
    """The explanation with its scores, and whether it is final. A draft has no scores yet."""
    key = ("assessment", choice.key, choice.truth_key, what)
    value, draft = jobs.ask(key, lambda job: _assessed(choice, job, drafts=True), what, size=choice.nbytes)
    return value or draft, value is not None


def six_systems(choice: Choice) -> list[Assessed]:
    """Those of the paper's six systems that are ready."""
    choices = [replace(choice, view=view) for view in six_views(choice.view)]

    def work(job: jobs.Job) -> list[Assessment]:
        job.draft = []
        for number, each in enumerate(choices, 1):
            job.stage = f", system {number} of {len(choices)}"
            job.watch(0, 1)
            job.draft = [*job.draft, _assessed(each, job, drafts=False)]
        return job.draft

    value, draft = jobs.ask(("six", choices[0].key, choice.truth_key), work, "All six", size=2 * choices[0].nbytes)
    return [each.shown(assessed) for each, assessed in zip(choices, value or draft or [], strict=False)]


def proof(choice: Choice, result: Explanation) -> Proof | None:
    """None while it is sought. The picture does not wait for it."""

    def work(job: jobs.Job) -> Proof:
        with choice.keeping():
            return proof_of(choice.queries, result, job.watch)

    return jobs.ask(("proof", choice.key), work, "Looking for the proof", patience=0)[0]


def band(choice: Choice, result: Explanation) -> Band | str | None:
    """Or the reason that there is none; None while it is being measured."""

    def work(job: jobs.Job) -> Band | str:
        try:
            return result.measure_band(job.watch)
        except UndefinedMetric as reason:
            return str(reason)

    patience = 0.1 if result.method.is_default else 0
    return jobs.ask(("band", choice.key), work, "Measuring the band", patience=patience)[0]


def steadiness(choice: Choice, result: Explanation) -> float | None:
    """None where it is undefined, or still being measured."""

    def work(job: jobs.Job) -> list[float | None]:  # a job whose value is None counts as unfinished
        return [result.measure_steadiness(job.watch)]

    found, _ = jobs.ask(("steadiness", choice.key), work, "Repeating it, one segment later", patience=0.2)
    return found[0] if found else None


def controls(choice: Choice, assessed: Assessment) -> dict[str, Control] | None:
    key = ("controls", choice.clip_key, assessed.result.method.mask, choice.truth_key)

    def work(job: jobs.Job) -> dict[str, Control]:
        with choice.keeping():
            return assessed.controls(choice.queries, job.watch)

    return jobs.ask(key, work, "Scoring the controls", patience=0.1)[0]


def curves(choice: Choice, result: Explanation) -> list[Floats] | None:
    """Deletion and insertion."""

    def work(job: jobs.Job) -> list[Floats]:
        deletion, counts = Deletion.of(choice.queries, result), percent_counts(result.clip)
        with choice.keeping():
            return [deletion.scores_or_nan(counts, keep=keep, watch=job.watch) for keep in (False, True)]

    return jobs.ask(("curves", choice.key), work, "Tracing the curves", patience=0.3)[0]
