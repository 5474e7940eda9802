"""One recording, or an excerpt of it, with what is known about it."""

from dataclasses import dataclass

from earmark.base.errors import EarmarkError
from earmark.models.model import Model
from earmark.reading.audio import Source, load_audio
from earmark.reading.clip import SEGMENT_SECONDS, Clip
from earmark.reading.events import Event
from earmark.reading.labels.files import target_events


@dataclass(frozen=True)
class Recording:
    name: str
    source: Source
    events: list[Event] | None = None  # of every label; None without ground truth
    label: str | None = None  # of the events that are the ground truth
    true_class: int | str | None = None
    start: float = 0.0
    end: float | None = None
    segment_seconds: float = SEGMENT_SECONDS
    event_seconds: float | None = None  # stands in for the events in FF-adapt

    def clip(self, model: Model) -> Clip:
        audio = load_audio(self.source, sample_rate=model.sample_rate, start=self.start, end=self.end)
        try:
            return Clip.heard_by(model, audio, segment=self.segment_seconds)
        except EarmarkError as error:
            raise EarmarkError(f"{self.name}: {error}") from error

    def truth(self, class_name: str) -> list[Event] | None:
        return None if self.events is None else target_events(self.events, self.label, class_name)
