"""One recording, or an excerpt of it, with what is known about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earmark.base.errors import EarmarkError, Question
from earmark.base.names import folded
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.models.model import Model
from earmark.reading.audio import read_excerpt, recording_seconds
from earmark.reading.clip import SEGMENT_SECONDS, Clip
from earmark.reading.events import Event, labelled, overlapping
from earmark.reading.excerpt import SLACK_SECONDS
from earmark.reading.labels.files import target_events
from earmark.reading.tiling import Tiling
from earmark.reading.track import AudioFile
from earmark.reading.waveform import LoadedAudio
from earmark.scanning.sliding import Progress, empty_scan, slide
from earmark.scoring.assessment import Assessment, assess


@dataclass(frozen=True)
class Recording:
    name: str
    source: AudioFile
    events: list[Event] | None = None  # of every label; None without ground truth
    label: str | tuple[str, ...] | None = None  # of the events that are the ground truth
    stated_class: int | str | None = None
    class_from: Literal["count", "label"] | None = None  # or else the events give the true class
    label_classes: tuple[tuple[str, str], ...] = ()  # where a label is not its class's name
    start: float = 0.0
    end: float | None = None
    channel: int | str | None = None
    segment_seconds: float = SEGMENT_SECONDS
    tiling: Tiling | None = None  # None: over time alone
    chosen_from: tuple[float, float] | None = None  # the stretch in which the excerpt is the best window
    event_seconds: float | None = None  # stands in for the events in FF-adapt
    auc_of_size: bool = False  # for events that may speak against the class
    asks: bool = True  # if it is unclear which events are the ground truth; otherwise there is then no AUC
    decoded: LoadedAudio | None = None  # the excerpt itself, for a machine that cannot reach the file

    def audio(self, sample_rate: int) -> LoadedAudio:
        if self.decoded is not None:
            return self.decoded
        return read_excerpt(self.source, sample_rate, self.start, self.end, self.channel)

    def clip(self, model: Model) -> Clip:
        audio = self.audio(model.sample_rate)
        try:
            clip = Clip.heard_by(model, audio, segment=self.segment_seconds, tiling=self.tiling)
        except EarmarkError as error:
            raise EarmarkError(f"{self.name}: {error}") from error
        return replace(clip, chosen_from=self.chosen_from)

    def outlasts(self, model: Model, seconds: float | None = None) -> bool:
        """Whether it is longer than the model's window. `seconds` is the whole file's length, if that is at hand."""
        if model.window_seconds is None:
            return False
        return (
            min(seconds or recording_seconds(self.source), self.end or math.inf) - self.start
            > model.window_seconds + SLACK_SECONDS
        )

    def at_best_window(
        self, model: Model, target: int | str | None = None, progress: Progress | None = None
    ) -> Recording:
        """Cut down to the window in which the class scores highest: the chosen one, the true one, or else any.

        A count of events is that of the excerpt, so a recording whose class is one keeps its opening.
        """
        if self.class_from == "count" or not self.outlasts(model):
            return self
        found = empty_scan(model, {self.name: self.source}, channel=self.channel)
        slide(found, progress, self.start, self.end)
        best = found.best(self.true_class if target is None else target)
        stretch = (self.start, float(found.scores.table().ends[-1]))
        return replace(self.at(best.start, model), chosen_from=stretch)

    def opening(self, model: Model) -> Recording:
        """No more of it than the model hears."""
        return self.at(self.start, model) if self.outlasts(model) else self

    def at(self, start: float, model: Model) -> Recording:
        """The model's window from `start` on."""
        kept = self if self.class_from == "count" else replace(self, stated_class=self.true_class, class_from=None)
        return replace(kept, start=round(start, 3), end=round(round(start, 3) + (model.window_seconds or 0), 6))

    def truth(self, target: str, classes: Sequence[str] = ()) -> list[Event] | None:
        """The ground truth for the `target` class, which is one of the model's `classes`."""
        if self.events is None:
            return None
        try:
            return target_events(self.events, self.label, target, classes)
        except Question:
            if self.asks:
                raise
            return None

    @property
    def true_class(self) -> int | str | None:
        """Of the excerpt. An event is counted if it starts there."""
        if self.class_from is None:
            return self.stated_class
        marked = (self.events or []) if self.label is None else labelled(self.events or [], self.label)
        heard = overlapping(marked, self.start, self.end or float("inf"))
        if self.class_from == "count":
            return sum(event.start >= self.start for event in heard)
        if len({folded(event.label) for event in heard}) == 1:
            return self.class_of(heard[0].label)
        return None

    def class_of(self, label: str) -> str:
        return next((name for known, name in self.label_classes if folded(known) == folded(label)), label)

    def with_events(self, events: list[Event], truth_labels: tuple[str, ...] | None) -> Recording:
        """With the events that a user has corrected. The true class stays the task's."""
        label = truth_labels or self.label
        return replace(self, events=events, label=label, stated_class=self.true_class, class_from=None, asks=False)

    def true_index(self, queries: Queries) -> int | None:
        """The true class of what the model hears, which is less than the excerpt if it takes a fixed length."""
        clip = queries.clip
        known = replace(self, end=clip.end).true_class if clip.unheard_seconds else self.true_class
        try:
            return None if known is None else queries.target_index(known)
        except EarmarkError as error:
            raise EarmarkError(f"{error} A task's `label_classes` can say which class a label stands for.") from error

    def class_to_explain(self, queries: Queries, chosen: int | str | None = None) -> int:
        """The chosen class; or else the true one; or else the predicted one."""
        return queries.target_index(self.true_index(queries) if chosen is None else chosen)

    def assess(self, queries: Queries, result: Explanation, mask: str | None = None) -> Assessment:
        truth = self.truth(result.target_name, result.classes)
        assessment = assess(
            queries, result, truth, event_seconds=self.event_seconds, mask=mask, by_size=self.auc_of_size
        )
        if truth is None and self.events:
            assessment.why_no_auc = "The events have several labels. For an AUC, choose which are the ground truth."
        return assessment
