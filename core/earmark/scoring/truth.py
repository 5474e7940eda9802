"""Which segments or tiles the ground-truth events make positive, negative or neither."""

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.reading.events import Event, merged

COVERED = 0.9
TOLERANCE = 1e-6  # seconds; 0.3 and 3 × 0.1 are the same time


def touched(edges: Floats, events: list[Event]) -> Flags:
    flags = np.zeros(len(edges) - 1, bool)
    for event in events:
        first = int(np.searchsorted(edges, event.start + TOLERANCE)) - 1
        last = max(int(np.searchsorted(edges, event.end - TOLERANCE)), first + 1)  # a point touches its segment
        flags[max(first, 0) : last] = True
    return flags


def positives(edges: Floats, events: list[Event], first_seconds: float | None = None) -> Flags:
    """Segments more than 90 % covered; or, given `first_seconds`, those that touch that much of an event's start."""
    if first_seconds is not None:
        return touched(edges, [Event(event.start, min(event.end, event.start + first_seconds)) for event in events])
    covered = np.zeros(len(edges) - 1)
    for event in merged(events):
        covered += np.diff(np.clip(edges, event.start, event.end))
    return covered > COVERED * np.diff(edges) + 1e-9


def touched_features(edges: Floats, hertz: Floats | None, events: list[Event]) -> Flags:
    """`touched`; or, given the rows' bounds, the (rows, segments) tiles that the events' boxes touch."""
    if hertz is None:
        return touched(edges, events)
    rows = [touched(np.asarray(hertz), [Event(low, min(high, hertz[-1] + low + 1))]) for low, high in _bounds(events)]
    return np.array([touched(edges, _in_row(events, rows, row)) for row in range(len(hertz) - 1)])


def positive_features(edges: Floats, hertz: Floats | None, events: list[Event], first_seconds: float | None) -> Flags:
    """A box counts in the rows that it covers at least half of, and in the one that holds its middle."""
    if hertz is None:
        return positives(edges, events, first_seconds)
    rows = []
    for low, high in _bounds(events):
        middle = (low + high) / 2
        is_covered = np.diff(np.clip(hertz, low, high)) >= np.diff(hertz) / 2
        rows.append(is_covered | ((hertz[:-1] <= middle) & (middle < hertz[1:])))
    return np.array([positives(edges, _in_row(events, rows, row), first_seconds) for row in range(len(hertz) - 1)])


def _bounds(events: list[Event]) -> list[tuple[float, float]]:
    return [event.hertz for event in events]


def _in_row(events: list[Event], rows: list[Flags], row: int) -> list[Event]:
    return [event for event, own in zip(events, rows, strict=True) if own[row]]
