"""Which segments the ground-truth events make positive, negative or neither."""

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
