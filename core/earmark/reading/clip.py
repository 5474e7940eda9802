"""A waveform cut into segments, and where those lie on the recording's clock."""

import hashlib
import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Protocol

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.waveform import as_waveform

SEGMENT_SECONDS = 0.1


class Listener(Protocol):
    """What a clip must know of a model."""

    sample_rate: int
    max_samples: int | None


@dataclass(frozen=True, eq=False)
class Clip:
    audio: Waveform = field(repr=False)
    sample_rate: int
    segment_samples: int
    start: float = 0.0  # of the first sample, in seconds into the recording
    unheard_seconds: float = 0.0  # dropped from the end, where the model takes no more
    notes: tuple[str, ...] = ()  # on what could not be read

    @classmethod
    def heard_by(
        cls, model: Listener, audio: Any, *, segment: float = SEGMENT_SECONDS, start: float | None = None
    ) -> "Clip":
        """The part of `audio` that reaches the model, checked. `audio` may also be an (array, rate) pair."""
        rate = getattr(audio, "sample_rate", None)
        if isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real):
            audio, rate = audio
        whole = as_waveform(audio)
        if start is None:
            start = getattr(audio, "start", 0.0)
        if rate not in (None, model.sample_rate):
            raise EarmarkError(
                f"The audio was loaded at {rate} Hz, but the model takes {model.sample_rate} Hz. "
                "Pass sample_rate=model.sample_rate to load_audio."
            )
        heard = whole[: model.max_samples]
        if not 1 / model.sample_rate <= segment < math.inf:
            raise EarmarkError(f"The segment length must be a positive number of seconds, not {segment}.")
        if np.ptp(heard) == 0:
            raise EarmarkError("The clip is silent, so there is nothing to explain.")
        unheard = (len(whole) - len(heard)) / model.sample_rate
        notes = getattr(audio, "notes", ())
        clip = cls(heard, model.sample_rate, round(segment * model.sample_rate), start, unheard, notes)
        if not 2 <= clip.segments <= limits.SEGMENTS:
            raise EarmarkError(
                f"{clip.seconds:.4g} s of audio make {clip.segments} segment(s) of {segment:g} s, and Earmark takes 2 "
                f"to {limits.SEGMENTS}. Choose another excerpt or segment length."
            )
        return clip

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
        return hashlib.sha256(described + self.audio.tobytes()).hexdigest()

    def rows(self) -> Waveform:
        """(segments, segment_samples), the last row filled with silence."""
        return np.pad(self.audio, (0, -len(self.audio) % self.segment_samples)).reshape(self.segments, -1)

    def loudness(self) -> Floats:
        """Root mean square of each segment."""
        rows = self.rows()
        return np.sqrt(np.einsum("ij,ij->i", rows, rows) / (np.diff(self.edges) * self.sample_rate))
