"""Narrowing a detection from the model's whole window to where its evidence is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from earmark.base.arrays import Floats
from earmark.explaining.explanation import Explanation
from earmark.explaining.one_clip import explain
from earmark.reading.audio import read_excerpt
from earmark.reading.events import Event
from earmark.reading.tiling import TIME
from earmark.reading.waveform import LoadedAudio
from earmark.scanning.found import Scan

HELD_SHARE = 0.9  # of the support for the class


def tighten(found: Scan, detections: Sequence[Event] | None = None, *, over: str = TIME) -> Iterator[Event]:
    """Explain each detection, and narrow it to the shortest stretch that holds 90 % of the support for its class.

    A detection keeps its window where the evidence is spread over all of it, or no part supports the class.

    Parameters
    ----------
    found : Scan
        From `scan`.
    detections : sequence of Event, optional
        Some of its detections. By default, ``found.detections()``.
    over : {"time", "time-frequency"}
        The second also gives each event its ``low`` and ``high``, in Hz.

    Yields
    ------
    Event
        One for each detection, in their order, as soon as it is explained. That takes about 100 queries over time,
        and 250 with frequency.

    Examples
    --------
    >>> found = earmark.scan(earmark.load_model("voices"), "data/clips/voices/voices-001.flac")
    >>> call = next(earmark.tighten(found, over="time-frequency"))
    >>> call.end - call.start < found.window, call.high - call.low < 4000
    (True, True)
    """
    for event in found.detections() if detections is None else detections:
        audio = _window(found, event)
        yield (
            evidence_box(explain(found.model, audio, target=event.label, over=over), event) if np.ptp(audio) else event
        )


def _window(found: Scan, event: Event) -> np.ndarray:
    source, rate = found.sources[event.recording], found.model.sample_rate
    samples = round((event.end - event.start) * rate)
    if isinstance(source, LoadedAudio):
        return source[round((event.start - source.start) * rate) :][:samples]
    return read_excerpt(source, rate, event.start, event.end, found.channel)[:samples]


def evidence_box(result: Explanation, event: Event) -> Event:
    support, edges = np.atleast_2d(np.maximum(result.importance, 0)), result.clip.edges
    if not support.any():
        return event
    if not result.spread:
        first, last = _shortest_run(support.sum(axis=0))
        event = replace(event, start=round(float(edges[first]), 6), end=round(float(edges[last]), 6))
    if result.hertz is None:
        return event
    first, last = _shortest_run(support.sum(axis=1))
    return replace(event, low=round(result.hertz[first]), high=round(result.hertz[last]))


def _shortest_run(weights: Floats) -> tuple[int, int]:
    """Its bounds. Of equally short runs, the heaviest."""
    sums = np.concatenate([[0], np.cumsum(weights)])
    for length in range(1, len(weights)):
        held = sums[length:] - sums[:-length]
        if held.max() >= HELD_SHARE * sums[-1]:
            return int(held.argmax()), int(held.argmax()) + length
    return 0, len(weights)
