"""One recording, or an excerpt of it, with what is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earmark.base.errors import EarmarkError, Question
from earmark.base.names import folded
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.models.model import Model
from earmark.reading.audio import read_excerpt
from earmark.reading.clip import SEGMENT_SECONDS, Clip
from earmark.reading.events import Event, labelled, overlapping
from earmark.reading.labels.files import target_events
from earmark.reading.track import AudioFile
from earmark.reading.waveform import LoadedAudio
from earmark.scoring.assessment import Assessment, assess


@dataclass(frozen=True)
class Recording:
    name: str
    source: AudioFile
    events: list[Event] | None = None  # of every label; None without ground truth
    label: str | tuple[str, ...] | None = None  # of the events that are the ground truth
    stated_class: int | str | None = None
    class_from: Literal["count", "label"] | None = None  # or else the events give the true class
    start: float = 0.0
    end: float | None = None
    channel: int | str | None = None
    segment_seconds: float = SEGMENT_SECONDS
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
            return Clip.heard_by(model, audio, segment=self.segment_seconds)
        except EarmarkError as error:
            raise EarmarkError(f"{self.name}: {error}") from error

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
            return heard[0].label
        return None

    def with_events(self, events: list[Event], truth_labels: tuple[str, ...] | None) -> "Recording":
        """With the events that a user has corrected. The true class stays the task's."""
        label = truth_labels or self.label
        return replace(self, events=events, label=label, stated_class=self.true_class, class_from=None, asks=False)

    def true_index(self, queries: Queries) -> int | None:
        """The true class of what the model hears, which is less than the excerpt if it takes a fixed length."""
        clip = queries.clip
        known = replace(self, end=clip.end).true_class if clip.unheard_seconds else self.true_class
        return None if known is None else queries.target_index(known)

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
