"""Events: labelled spans of a recording, in seconds on the recording's clock."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from earmark.base.errors import EarmarkError


@dataclass(frozen=True, slots=True)
class Event:
    start: float
    end: float
    label: str = ""
    origin: str = field(default="", compare=False, repr=False)  # file and line, for messages

    def __post_init__(self) -> None:
        if not (math.isfinite(self.start) and math.isfinite(self.end)):
            raise self.error("has a time that is not a number")
        if self.start < 0:
            raise self.error(f"starts at {self.start:g} s, before the recording")
        if self.end < self.start:
            raise self.error(f"ends at {self.end:g} s, before its start at {self.start:g} s")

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


def same_name(first: str, second: str) -> bool:
    return first == second or folded(first) == folded(second)


def folded(name: str) -> str:
    """Without the differences that a reader would not see as another name: case, width, a closing full stop."""
    if len(name.strip()) == 1:
        return name.strip()  # the phones "S" and "s" are not one label
    return unicodedata.normalize("NFKC", name).casefold().strip().removesuffix(".")


def labelled(events: Iterable[Event], label: str) -> list[Event]:
    return [event for event in events if same_name(event.label, label)]


def overlapping(events: Iterable[Event], start: float, end: float) -> list[Event]:
    return [event for event in events if event.end >= start and event.start < end]
