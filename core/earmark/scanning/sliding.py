"""`scan`: from a model and recordings to their windows' scores."""

import contextlib
import math
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.base.names import printable
from earmark.base.threads import core_count
from earmark.models.model import Model, check_model
from earmark.models.probe import probe
from earmark.reading.audio import recording_seconds
from earmark.reading.clip import audio_for
from earmark.reading.excerpt import Excerpt
from earmark.reading.finding import find_files
from earmark.reading.track import READERS, file_name, open_track
from earmark.reading.waveform import LoadedAudio, as_waveform
from earmark.scanning.found import Scan, Source
from earmark.scanning.windows import batches, windows

WINDOW_SECONDS, SHORTEST_SECONDS = 3.0, 0.01  # the first, for a model that takes any length
BATCH_SAMPLES, BATCH_WINDOWS = 2**22, 256
Progress = Callable[[int, int], None]


def scan(
    model: Model,
    source: Any,
    *,
    window: float | None = None,
    hop: float | None = None,
    channel: int | str | None = None,
    progress: Progress | None = None,
) -> Scan:
    """Slide a model over a recording of any length, or over a folder of them.

    The sound is read as the scan goes. Ctrl-C ends it with a warning, and returns what was found.

    Parameters
    ----------
    model : Model
        From `load_model`, or your function wrapped in `Model`.
    source : str, Path, binary file or array
        A recording, a folder with its subfolders, or a waveform at the model's rate.
    window : float, optional
        In seconds. By default the model's own window, or 3 s for a model that takes any length.
    hop : float, optional
        The step between windows, in seconds. By default, half a window. The last window ends with the recording.
    channel : int or "mean", optional
        As for `load_audio`.
    progress : callable, optional
        Called with (seconds of sound done, seconds in all).

    Returns
    -------
    Scan
        Its ``detections()`` are Events. In a folder, a recording that cannot be read is listed in its ``failed``.

    See Also
    --------
    tighten : Narrow each detection to where its evidence is.

    Examples
    --------
    >>> found = earmark.scan(model, "data/clips/drums/drums-001.flac", window=1)
    >>> [event.start for event in found.detections(0.5, targets=["1 kick"])][:1] != []
    True
    """
    found = empty_scan(model, sources_of(model, source), window, hop, channel)
    try:
        slide(found, progress)
    except KeyboardInterrupt:
        warnings.warn(f"The scan was interrupted after {len(found.scores)} windows.", stacklevel=2)
    for sentence in [*found.notes, *found.failed.values()]:
        warnings.warn(sentence, stacklevel=2)
    return found


def sources_of(model: Model, source: Any) -> dict[str, Source]:
    check_model(model)
    if isinstance(source, str | Path):
        files = find_files(Path(), str(source), tuple(READERS)) if Path(source).is_dir() else [Path(source)]
        return {printable(file.as_posix()): file for file in files}
    return {file_name(source): source} if hasattr(source, "read") else {"": audio_for(model, source)}


def empty_scan(
    model: Model,
    sources: dict[str, Source],
    window: float | None = None,
    hop: float | None = None,
    channel: int | str | None = None,
) -> Scan:
    longest = model.window_seconds or limits.CLIP_SECONDS
    if window is None:
        window = model.window_samples / model.sample_rate if model.window_samples else WINDOW_SECONDS
    if not SHORTEST_SECONDS <= window <= longest:
        raise EarmarkError(f"The window must be from {SHORTEST_SECONDS} to {longest:g} s long, not {window:g} s.")
    hop = window / 2 if hop is None else hop
    if not SHORTEST_SECONDS / 2 <= hop < math.inf:
        raise EarmarkError(f"The hop must be at least {SHORTEST_SECONDS / 2} s, not {hop:g} s.")
    return Scan(model, sources, window, hop, channel)


def slide(found: Scan, progress: Progress | None = None, start: float = 0.0, end: float | None = None) -> None:
    """Score the windows from `start` to `end` of each recording. Only a scan of several goes on after a failure."""
    lengths = {name: _seconds(source, start, end) for name, source in found.sources.items()} if progress else {}
    total, done = math.ceil(sum(lengths.values())) or 1, 0.0
    for number, (name, source) in enumerate(found.sources.items()):
        try:
            for reached in _slide_over(found, number, name, source, start, end):
                if progress:
                    progress(min(round(done + reached - start), total), total)
        except EarmarkError as error:
            if len(found.sources) == 1:
                raise
            found.failed[name] = str(error) if name in str(error) else f"{name}: {error}"
        done += lengths.get(name, 0.0)
    if len(found.failed) == len(found.sources):
        raise EarmarkError(f"Every recording failed. {next(iter(found.failed.values()))}")
    found.complete = True


def _seconds(source: Source, start: float, end: float | None) -> float:
    if isinstance(source, LoadedAudio):
        return len(source) / (source.sample_rate or 1)
    with contextlib.suppress(EarmarkError):  # it is reported when its turn comes
        return max(min(recording_seconds(source), end or math.inf) - start, 0.0)
    return 0.0


def _slide_over(
    found: Scan, number: int, name: str, source: Source, start: float, end: float | None
) -> Iterator[float]:
    """Yields the time reached, after each batch."""
    model, rate = found.model, found.model.sample_rate
    size, hop, unscored = round(found.window * rate), max(round(found.hop * rate), 1), 0
    with contextlib.ExitStack() as stack:
        if isinstance(source, LoadedAudio):
            chunks, start, excerpt = iter([np.asarray(source)]), source.start, None
        else:
            track, file = stack.enter_context(open_track(source)), file_name(source)
            excerpt = Excerpt(track, file, start, end or math.inf, found.channel)
            chunks = (as_waveform(chunk, name=file) for chunk in excerpt.chunks(rate) if len(chunk))
        coming = batches(windows(chunks, size, hop), _batch_size(model, size))
        batch = None
        for firsts, batch in stack.enter_context(contextlib.closing(coming)):
            log_odds = _scores(model, batch)
            starts = start + firsts[list(log_odds)] / rate
            if log_odds:
                found.scores.add(number, starts, starts + batch.shape[1] / rate, np.array(list(log_odds.values())))
            unscored += len(batch) - len(log_odds)
            yield start + (firsts[-1] + batch.shape[1]) / rate
        if batch is None:
            raise EarmarkError(f"{name or 'The recording'} is empty from {start:g} s on: it holds no samples.")
        notes = list(excerpt.notes()) if excerpt else []
    if unscored:
        notes.append(f"The model has no score for {unscored} silent window(s), which were left out.")
    found.notes += [f"{name}: {note}" if name else note for note in notes]


def _batch_size(model: Model, samples: int) -> int:
    """The same number of windows for each core."""
    threads = core_count()
    return model.batch_size or max(min(BATCH_SAMPLES // samples, BATCH_WINDOWS) // threads, 1) * threads


def _scores(model: Model, batch: Waveform) -> dict[int, Floats]:
    """By the window's place in the batch. A model that divides by the level has none for silence."""
    try:
        if not model.probed and batch.any():
            probe(model, batch[int(np.ptp(batch, axis=1).argmax())].copy())
        return dict(enumerate(model(batch)))
    except UndefinedMetric:
        scores = {}
        for place, window in enumerate(batch):
            with contextlib.suppress(UndefinedMetric):
                scores[place] = model(window[None])[0]
        return scores
