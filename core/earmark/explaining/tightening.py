"""Narrowing a detection from the model's whole window to its proof."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from earmark.explaining.one_clip import explain
from earmark.explaining.proof import ProofSearch
from earmark.models.model import Model
from earmark.reading.audio import read_excerpt
from earmark.reading.events import Event
from earmark.reading.tiling import TIME
from earmark.reading.waveform import LoadedAudio
from earmark.scanning.found import Scan


def tighten(found: Scan, detections: Sequence[Event] | None = None, *, over: str = TIME) -> Iterator[Event]:
    """Explain each detection, and narrow it to the box around its proof: the part that is enough and needed.

    A detection keeps its window where no such part is found. The part need not be confirmed; see `prove`.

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
        One for each detection, in their order, as soon as it is explained. That takes about 200 queries over time,
        and 450 with frequency.

    Examples
    --------
    >>> found = earmark.scan(earmark.load_model("voices"), "data/clips/voices/voices-001.flac")
    >>> call = next(earmark.tighten(found, over="time-frequency"))
    >>> call.end - call.start < found.window, call.high - call.low < 4000
    (True, True)
    """
    for event in found.detections() if detections is None else detections:
        audio = _window(found, event)
        yield _boxed(found.model, audio, event, over) if np.ptp(audio) else event


def _window(found: Scan, event: Event) -> np.ndarray:
    source, rate = found.sources[event.recording], found.model.sample_rate
    samples = round((event.end - event.start) * rate)
    if isinstance(source, LoadedAudio):
        return source[round((event.start - source.start) * rate) :][:samples]
    return read_excerpt(source, rate, event.start, event.end, found.channel)[:samples]


def _boxed(model: Model, audio: np.ndarray, event: Event, over: str) -> Event:
    """A detection may be under 50 %, and its box is still what carries it."""
    result = explain(model, audio, target=event.label, over=over)
    proof = ProofSearch(result.queries_for(model, audio), result).what_carries()
    if not proof.kept.any():
        return event
    rows, segments = np.nonzero(np.atleast_2d(proof.kept))
    start, end = result.clip.edges[[segments.min(), segments.max() + 1]].round(6).tolist()
    event = replace(event, start=start, end=end)
    if result.hertz is None:
        return event
    return replace(event, low=round(result.hertz[rows.min()]), high=round(result.hertz[rows.max() + 1]))
