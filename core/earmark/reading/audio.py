"""Reading and writing audio. Waveforms are mono float32, full scale at ±1."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
import soxr
from numpy.typing import ArrayLike

from earmark.base import limits
from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError

Source = str | Path | BinaryIO

# Suffixes, and the FFmpeg readers for them. Playlist readers stay off: they would open other files and addresses.
READERS = {
    ".wav": "wav", ".w64": "w64", ".flac": "flac", ".mp3": "mp3", ".ogg": "ogg", ".oga": "ogg", ".opus": "ogg",
    ".m4a": "mov", ".mp4": "mov", ".aac": "aac", ".webm": "matroska", ".aif": "aiff", ".aiff": "aiff",
    ".au": "au", ".caf": "caf", ".sph": "nistsphere",
}  # fmt: skip
WARM_UP_SECONDS = 0.5  # lossy decoders need the frames before an excerpt


class LoadedAudio(np.ndarray):
    """An array that remembers its rate and its place in the recording, so that `explain` can mistake neither."""

    sample_rate: int | None = None
    start = 0.0

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, LoadedAudio) and source.shape == self.shape:  # a slice may start elsewhere
            self.sample_rate, self.start = source.sample_rate, source.start

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else super().__array_wrap__(array, context, return_scalar)


def load_audio(source: Source, *, sample_rate: int = 16000, start: float = 0.0, end: float | None = None) -> Waveform:
    """Decode a file, or only its excerpt from `start` to `end` seconds. Channels are averaged."""
    check_sample_rate(sample_rate)
    name = _name(source)
    if not (0 <= start < math.inf and (end is None or start < end)):
        raise EarmarkError(f"An excerpt must start at 0 s or later and end after its start, not {start} to {end}.")
    with _opened(source) as container:
        stream = container.streams.audio[0]
        stated = container.duration / av.time_base if container.duration else start
        _check_length(name, min(stated, end or stated) - start)
        resampler = soxr.ResampleStream(stream.rate, sample_rate, 1)
        pieces, seconds = [], 0.0
        for piece in _excerpt(container, start, end):
            seconds += len(piece) / stream.rate
            _check_length(name, seconds)
            pieces.append(piece if stream.rate == sample_rate else resampler.resample_chunk(piece))
        pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    audio = as_waveform(np.concatenate(pieces), name=f"{name} from {start:g} s on" if start else name).view(LoadedAudio)
    audio.sample_rate, audio.start = sample_rate, start
    return audio


def recording_seconds(source: Source) -> float:
    with _opened(source) as container:
        if container.duration:
            return float(container.duration / av.time_base)
        # Browsers write WebM as a stream, with no length in its header.
        stream = container.streams.audio[0]
        ends = (packet.pts + (packet.duration or 0) for packet in container.demux(stream) if packet.pts is not None)
        return float(max(ends, default=0) * stream.time_base)


def as_waveform(samples: ArrayLike, *, name: str = "The audio") -> Waveform:
    array = np.asarray(samples)
    if array.dtype.kind != "f":
        raise EarmarkError(f"{name} must be an array of floats between -1 and 1. load_audio reads a file into one.")
    if array.ndim != 1:
        raise EarmarkError(f"{name} must be mono, with one axis, but has the shape {array.shape}.")
    if not array.size:
        raise EarmarkError(f"{name} is empty: it holds no samples.")
    if not np.isfinite(array).all():
        raise EarmarkError(f"{name} holds NaN or infinite samples.")
    return np.ascontiguousarray(array, dtype=np.float32)


def check_sample_rate(sample_rate: object) -> None:
    if not isinstance(sample_rate, int | np.integer) or not 0 < sample_rate <= limits.SAMPLE_RATE:
        raise EarmarkError(f"The sample rate must be a whole number from 1 to {limits.SAMPLE_RATE}, not {sample_rate}.")


def encode_flac(audio: Waveform, sample_rate: int) -> bytes:
    """16-bit FLAC at the waveform's own level."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="flac") as container:
        stream = container.add_stream("flac", rate=sample_rate, layout="mono")
        container.mux([*stream.encode(audio_frame(audio, sample_rate)), *stream.encode(None)])
    return buffer.getvalue()


def audio_frame(audio: Waveform, sample_rate: int) -> av.AudioFrame:
    samples = np.clip(np.round(audio * 32768), -32768, 32767).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate, frame.pts = sample_rate, 0
    return frame


def _name(source: Source) -> str:
    return str(source if isinstance(source, str | Path) else getattr(source, "name", "The recording"))


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    if not isinstance(source, str | Path):
        source.seek(0)
    try:
        with av.open(
            str(Path(source).absolute()) if isinstance(source, str | Path) else source,
            "r",
            options={"format_whitelist": ",".join(set(READERS.values()))},
            metadata_errors="ignore",
        ) as container:
            if not container.streams.audio:
                raise EarmarkError(f"{_name(source)} has no sound track.")
            yield container
    except (av.FFmpegError, OSError) as error:
        missing = isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError)
        cause = error.strerror if missing else "it is empty, damaged or not an audio format that Earmark reads"
        raise EarmarkError(f"Cannot read {_name(source)}: {cause}.") from error


def _check_length(name: str, seconds: float) -> None:
    if seconds > limits.CLIP_SECONDS + 0.1:
        raise EarmarkError(f"{name} is longer than {limits.CLIP_SECONDS} s. Choose an excerpt by its start and end.")


def _excerpt(container: Any, start: float, end: float | None) -> Iterator[Waveform]:
    """Mono pieces at the file's own rate."""
    stream = container.streams.audio[0]
    origin = stream.start_time or 0
    sought = start > 2 * WARM_UP_SECONDS
    if sought:
        container.seek(origin + int((start - WARM_UP_SECONDS) / stream.time_base), stream=stream)
    first, last = round(start * stream.rate), math.inf if end in (None, math.inf) else round(end * stream.rate)
    # av's own downmix raises identical channels by 3 dB, so take floats and average them here.
    to_float = av.AudioResampler(format="flt")
    position = None
    for frame in container.decode(stream):
        if position is None:
            position = round((frame.pts - origin) * stream.time_base * stream.rate) if sought else 0
        for converted in to_float.resample(frame):
            mono = converted.to_ndarray().reshape(converted.samples, -1).mean(axis=1)
            yield mono[max(first - position, 0) : int(min(last - position, len(mono)))]
            position += len(mono)
            if position >= last:
                return
