"""Reading a recording, or an excerpt of it."""

import math
import warnings
from functools import lru_cache
from pathlib import Path

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.excerpt import Excerpt
from earmark.reading.track import AudioFile, file_name, open_track
from earmark.reading.waveform import LoadedAudio, as_waveform, check_sample_rate, loaded_audio


def load_audio(
    source: AudioFile,
    *,
    sample_rate: int = 16000,
    start: float = 0.0,
    end: float | None = None,
    channel: int | str | None = None,
) -> Waveform:
    """Decode a recording, or an excerpt of up to 600 s.

    Parameters
    ----------
    source : str, Path or binary file
        A recording in any common format, of any length.
    sample_rate : int
        The rate to resample to, in Hz. Pass ``model.sample_rate``.
    start, end : float
        The excerpt, in seconds. By default it runs to the recording's end.
    channel : int or "mean", optional
        The channel to take, counted from 0. By default the channels are averaged, unless they cancel each other.

    Returns
    -------
    ndarray of float32, shape (samples,)
        Full scale is ±1. The array, and any slice, copy or pickle of it, knows its ``sample_rate`` and its ``start``
        in the recording. Damaged stretches are silent, and are named in its ``notes`` and in a warning.

    Raises
    ------
    EarmarkError
        If the file cannot be read, the excerpt is empty or too long, or a channel must be chosen.

    Examples
    --------
    >>> audio = earmark.load_audio("data/clips/drums/drums-001.flac", start=1, end=3)
    >>> audio.shape, audio[8000:].start
    ((32000,), 1.5)
    """
    audio = read_excerpt(source, sample_rate, start, end, channel)
    for note in audio.notes:
        warnings.warn(f"{file_name(source)}: {note}", stacklevel=2)
    return audio


def read_excerpt(
    file: AudioFile, sample_rate: int, start: float, end: float | None, channel: int | str | None
) -> LoadedAudio:
    """`load_audio`, for callers that show the notes themselves."""
    check_sample_rate(sample_rate)
    if not (0 <= start < math.inf and (end is None or start < end)):
        raise EarmarkError(f"An excerpt must start at 0 s or later and end after its start, not {start} to {end}.")
    name = file_name(file)
    with open_track(file) as track:
        excerpt = Excerpt(track, name, start, end or math.inf, channel, limits.CLIP_SECONDS)
        pieces = list(excerpt.chunks(sample_rate))
    samples = as_waveform(np.concatenate(pieces), name=f"{name} from {start:g} s on" if start else name)
    return loaded_audio(samples, sample_rate, start, tuple(excerpt.notes()))


def recording_seconds(file: AudioFile) -> float:
    """The length as measured, which for a long MP3 means a pass over the whole file."""
    if isinstance(file, str | Path) and Path(file).is_file():
        status = Path(file).stat()
        return _remembered_seconds(Path(file), (status.st_ino, status.st_size, status.st_mtime_ns))
    return _measured_seconds(file)


def recording_channels(file: AudioFile) -> int:
    with open_track(file) as track:
        return track.channels


def recording_rate(file: AudioFile) -> int:
    with open_track(file) as track:
        return track.sample_rate


def _measured_seconds(file: AudioFile) -> float:
    with open_track(file) as track:
        return track.seconds()


@lru_cache(maxsize=1024)
def _remembered_seconds(path: Path, version: object) -> float:
    return _measured_seconds(path)
