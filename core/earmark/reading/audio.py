"""Reading a recording, or an excerpt of it."""

import math
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from earmark.base import limits
from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.channels import Downmix
from earmark.reading.track import AudioFile, Track, file_name, open_track
from earmark.reading.waveform import LoadedAudio, as_waveform, check_sample_rate, loaded_audio

SLACK_SECONDS = 0.1  # encoders pad a little
MOST_GAPS_NAMED = 5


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
        excerpt = _Excerpt(track, name, start, end or math.inf, channel)
        resampler = soxr.ResampleStream(track.sample_rate, sample_rate, 1)
        if track.sample_rate == sample_rate:
            pieces = list(excerpt.pieces())
        else:
            pieces = [resampler.resample_chunk(piece) for piece in excerpt.pieces()]
        pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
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


def _measured_seconds(file: AudioFile) -> float:
    with open_track(file) as track:
        return track.seconds()


@lru_cache(maxsize=1024)
def _remembered_seconds(path: Path, version: object) -> float:
    return _measured_seconds(path)


class _Excerpt:
    """A stretch of a track as unbroken mono sound, at the track's own rate."""

    def __init__(self, track: Track, name: str, start: float, end: float, channel: int | str | None) -> None:
        self._track, self._name, self._start, self._end = track, name, start, end
        self._downmix = Downmix(channel, name, track.sample_rate)
        self._gaps: list[tuple[float, float]] = []
        self._reached = start

    def pieces(self) -> Iterator[Waveform]:
        rate = self._track.sample_rate
        self._check_length(min(self._track.stated_seconds, self._end))
        position = round(self._start * rate)
        last = round(min(self._end, self._start + 2 * limits.CLIP_SECONDS) * rate)
        for first, samples in self._track.pieces(self._start):
            begin, stop = min(first, last), min(first + len(samples), last)
            self._check_length(stop / rate)
            if begin > position:
                self._gaps.append((position / rate, begin / rate))
                yield np.zeros(begin - position, np.float32)
                position = begin
            if stop > position:
                yield self._downmix(position, samples[position - first : stop - first])
                position = stop
            if position >= last:
                break
        self._reached = position / rate
        self._downmix.check()

    def _check_length(self, end: float) -> None:
        if end - self._start > limits.CLIP_SECONDS + SLACK_SECONDS:
            raise EarmarkError(
                f"{self._name} is longer than {limits.CLIP_SECONDS} s. Choose an excerpt by its start and end."
            )

    def notes(self) -> Iterator[str]:
        track = self._track
        gaps = [f"{start:.2f} to {end:.2f} s" for start, end in self._gaps if end - start > 0.002]
        if gaps:
            more = f" and in {len(gaps) - MOST_GAPS_NAMED} more places" if len(gaps) > MOST_GAPS_NAMED else ""
            yield f"Sound is missing or damaged at {', '.join(gaps[:MOST_GAPS_NAMED])}{more}. Silence stands in for it."
        damaged = [seconds for seconds in track.bad_packets if seconds < self._reached - SLACK_SECONDS]
        if damaged and not track.keeps_time:
            yield (
                f"Damaged data at {max(damaged[0], 0):.2f} s was skipped. This format does not tell how much sound "
                "it held, so all later sound may come early."
            )
        if track.lost_opening_seconds > SLACK_SECONDS:
            yield (
                f"The file's first {track.lost_opening_seconds:.2f} s were cut off or are damaged. Times count from "
                "the first sound that it holds."
            )
        cut_off = self._reached < min(track.stated_seconds, self._end) - SLACK_SECONDS
        if cut_off or any(self._reached - 0.002 < seconds < self._end for seconds in track.bad_packets):
            yield f"The file is cut off or damaged after {self._reached:.2f} s."
