"""Events: labelled spans of a recording, in seconds on the recording's clock."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field

from earmark.base.errors import EarmarkError
from earmark.base.names import folded

ANY_LABEL = "*"


@dataclass(frozen=True, slots=True)
class Event:
    """A labelled span of a recording.

    Parameters
    ----------
    start, end : float
        In seconds from the recording's start, also where only an excerpt is explained.
    label : str
        What is heard.
    low, high : float, optional
        The event's frequency bounds in Hz, as Raven and Audacity draw them.
    confidence : float, optional
        For a detection: the probability that the model gives it.
    recording : str
        For a detection: the name of the recording that it is in.
    aliases : tuple of str
        Other names for the label, such as a species' scientific name.
    origin : str
        The file and line that it was read from, for messages.
    runs_on : bool
        Whether it goes on into the next file, so that it may end after its recording does.

    Examples
    --------
    >>> earmark.Event(1.0, 1.5, "owl", low=400, high=900)
    Event(start=1.0, end=1.5, label='owl', low=400, high=900)
    """

    start: float
    end: float
    label: str = ""
    _: KW_ONLY
    low: float | None = None
    high: float | None = None
    confidence: float | None = field(default=None, compare=False, repr=False)
    recording: str = field(default="", compare=False, repr=False)
    aliases: tuple[str, ...] = field(default=(), compare=False, repr=False)
    origin: str = field(default="", compare=False, repr=False)
    runs_on: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not (math.isfinite(self.start) and math.isfinite(self.end)):
            raise self.error("has a time that is not a number")
        if self.start < 0:
            raise self.error(f"starts at {self.start:g} s, before the recording")
        if self.end < self.start:
            raise self.error(f"ends at {self.end:g} s, before its start at {self.start:g} s")
        if not 0 <= self.hertz[0] <= self.hertz[1]:
            raise self.error(f"runs from {self.low} to {self.high} Hz, which is no range of frequencies")

    @property
    def is_box(self) -> bool:
        """Whether it has a frequency bound."""
        return (self.low, self.high) != (None, None)

    @property
    def hertz(self) -> tuple[float, float]:
        """Its frequency bounds, open where it has none."""
        return self.low or 0.0, math.inf if self.high is None else self.high

    def error(self, problem: str) -> EarmarkError:
        return EarmarkError(f"{self.origin}: the event {problem}." if self.origin else f"An event {problem}.")


Spans = Iterable[Event | tuple[float, float]]


def as_events(spans: Spans) -> list[Event]:
    try:
        return [span if isinstance(span, Event) else Event(float(span[0]), float(span[1])) for span in spans]
    except (TypeError, ValueError, IndexError) as error:
        raise EarmarkError("Events must be a list of Event objects or of (start, end) pairs in seconds.") from error


def merged(events: Iterable[Event]) -> list[Event]:
    """The same cover as disjoint events, in order."""
    result: list[Event] = []
    for event in sorted(events, key=lambda event: event.start):
        if result and event.start <= result[-1].end:
            result[-1] = Event(result[-1].start, max(result[-1].end, event.end))
        else:
            result.append(event)
    return result


def toggled(cover: Iterable[Event], span: Event, slack: float = 1e-3) -> list[Event]:
    """Take the span out of the cover if it lies within it, give or take `slack` seconds; else add it.

    A box stays whole: one that is drawn within another takes that one out.
    """
    cover = list(cover)
    boxes, stretches = [each for each in cover if each.is_box], [each for each in cover if not each.is_box]
    if not span.is_box:
        return [*_toggled_stretch(merged(stretches), span, slack), *boxes]
    others = [box for box in boxes if not _holds(box, span, slack)]
    return [*stretches, *others] + [span] * (others == boxes)


def _holds(box: Event, other: Event, slack: float) -> bool:
    in_time = box.start - slack <= other.start and other.end <= box.end + slack
    return in_time and box.hertz[0] - 1 <= other.hertz[0] and other.hertz[1] <= box.hertz[1] + 1


def _toggled_stretch(cover: list[Event], span: Event, slack: float) -> list[Event]:
    for index, old in enumerate(cover):
        if old.start - slack <= span.start and span.end <= old.end + slack:
            sides = ((old.start, span.start), (span.end, old.end))
            return [*cover[:index], *(Event(a, b) for a, b in sides if b - a > slack), *cover[index + 1 :]]
    return merged([*cover, span])


def labelled(events: Iterable[Event], label: str | tuple[str, ...]) -> list[Event]:
    """The events with that label, or with any of those."""
    if label == ANY_LABEL:
        return list(events)
    wanted = {folded(name) for name in ([label] if isinstance(label, str) else label)}
    return [event for event in events if any(folded(name) in wanted for name in (event.label, *event.aliases))]


def overlapping(events: Iterable[Event], start: float, end: float) -> list[Event]:
    return [event for event in events if event.end >= start and event.start < end]
