"""A waveform cut into segments, and where those lie on the recording's clock."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Protocol

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.tiling import Tiling
from earmark.reading.waveform import LoadedAudio, as_waveform, loaded_audio

SEGMENT_SECONDS = 0.1
ROUNDING_SECONDS = 0.002  # resampling may make an excerpt a few samples longer


class Listener(Protocol):
    """What a clip must know of a model."""

    sample_rate: int

    @property
    def max_samples(self) -> int | None: ...


def audio_for(model: Listener, audio: Any, start: float | None = None) -> LoadedAudio:
    """A checked waveform at the model's rate, from an array, a tensor or an (array, rate) pair."""
    rate = getattr(audio, "sample_rate", None)
    if isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real):
        audio, rate = audio
    samples = as_waveform(audio)
    if rate not in (None, model.sample_rate):
        raise EarmarkError(
            f"The audio was loaded at {rate} Hz, but the model takes {model.sample_rate} Hz. "
            "Pass sample_rate=model.sample_rate to load_audio."
        )
    first = getattr(audio, "start", 0.0) if start is None else start
    return loaded_audio(samples, model.sample_rate, first, getattr(audio, "notes", ()))


@dataclass(frozen=True, eq=False)
class Clip:
    audio: Waveform = field(repr=False)
    sample_rate: int
    segment_samples: int
    start: float = 0.0  # of the first sample, in seconds into the recording
    unheard_seconds: float = 0.0  # dropped from the end, where the model takes no more
    notes: tuple[str, ...] = ()  # on what could not be read
    hertz: Floats | None = field(default=None, repr=False)  # (rows + 1,) bounds, if it is also cut into rows
    chosen_from: tuple[float, float] | None = None  # the stretch in which this window scores highest, in seconds

    @classmethod
    def heard_by(
        cls,
        model: Listener,
        audio: Any,
        *,
        segment: float = SEGMENT_SECONDS,
        start: float | None = None,
        tiling: Tiling | None = None,
    ) -> Clip:
        """The opening of `audio` that reaches the model, checked."""
        loaded = audio_for(model, audio, start)
        whole = np.asarray(loaded)
        heard = whole[: model.max_samples]
        if not 1 / model.sample_rate <= segment < math.inf:
            raise EarmarkError(f"The segment length must be a positive number of seconds, not {segment}.")
        if np.ptp(heard) == 0:
            raise EarmarkError("The clip is silent, so there is nothing to explain.")
        unheard = (len(whole) - len(heard)) / model.sample_rate
        unheard *= unheard > ROUNDING_SECONDS
        clip = cls(heard, model.sample_rate, round(segment * model.sample_rate), loaded.start, unheard, loaded.notes)
        if not 2 <= clip.segments <= limits.SEGMENTS:
            raise EarmarkError(
                f"{clip.seconds:.4g} s of audio make {clip.segments} segment(s) of {segment:g} s, and Earmark takes 2 "
                f"to {limits.SEGMENTS}. Choose another excerpt or segment length."
            )
        return clip if tiling is None else clip.tiled(tiling)

    def tiled(self, tiling: Tiling) -> Clip:
        most = min(limits.TILES // tiling.rows * self.segment_samples, limits.ROW_SAMPLES // tiling.rows)
        if len(self.audio) > most:
            raise EarmarkError(
                f"With {tiling.rows} rows of frequency, Earmark explains up to {most / self.sample_rate:.3g} s at a "
                f"time, not {self.seconds:.4g} s. Choose a shorter excerpt."
            )
        return replace(self, hertz=tiling.bounds(self.sample_rate))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of its importance: (segments,), or (rows, segments)."""
        return (self.segments,) if self.hertz is None else (self.row_count, self.segments)

    @property
    def row_count(self) -> int:
        return 1 if self.hertz is None else len(self.hertz) - 1

    @property
    def feature_name(self) -> str:
        return "segment" if self.hertz is None else "tile"

    @property
    def features(self) -> int:
        """The number of its segments, or of its tiles."""
        return self.row_count * self.segments

    @property
    def segments(self) -> int:
        return -(-len(self.audio) // self.segment_samples)

    @property
    def segment_seconds(self) -> float:
        return self.segment_samples / self.sample_rate

    @property
    def seconds(self) -> float:
        return len(self.audio) / self.sample_rate

    @property
    def end(self) -> float:
        return self.start + self.seconds

    @cached_property
    def edges(self) -> Floats:
        """(segments + 1,) boundaries in seconds; the last segment may be shorter."""
        samples = np.minimum(np.arange(self.segments + 1) * self.segment_samples, len(self.audio))
        return self.start + samples / self.sample_rate

    @cached_property
    def digest(self) -> str:
        described = repr((self.sample_rate, self.segment_samples, self.start, self.unheard_seconds)).encode()
        described += b"" if self.hertz is None else self.hertz.tobytes()
        return hashlib.sha256(described + self.audio.tobytes()).hexdigest()

    def rows(self) -> Waveform:
        """(segments, segment_samples), the last row filled with silence."""
        return np.pad(self.audio, (0, -len(self.audio) % self.segment_samples)).reshape(self.segments, -1)

    def loudness(self) -> Floats:
        """Root mean square of each segment."""
        rows = self.rows()
        return np.sqrt(np.einsum("ij,ij->i", rows, rows) / (np.diff(self.edges) * self.sample_rate))
