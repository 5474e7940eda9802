"""A snapshot: the numbers of one explanation as they were when it was starred."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat, model_validator

from earmark.explaining.proof import Proof
from earmark.reading.clip import Clip
from earmark.reading.events import Event
from earmark.scoring.metrics import ALL_METRICS

SAME_LEVEL = 0.01  # another decoder or a lossless copy changes it far less


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class StoredProof(_Stored):
    kept: tuple[int, ...]  # indices into the flattened importance
    verdict: Literal["confirmed", "not confirmed", "no evidence"]
    sentence: str
    mask: str
    opposes: bool
    alone: float | None = None  # None where the model has no score
    without: float | None = None

    @classmethod
    def of(cls, proof: Proof) -> StoredProof:
        return cls.model_validate(proof.plain() | {"kept": np.flatnonzero(proof.kept).tolist()})

    def opened(self, shape: tuple[int, ...]) -> Proof:
        kept = np.isin(np.arange(math.prod(shape)), self.kept).reshape(shape)
        alone, without = (math.nan if value is None else value for value in (self.alone, self.without))
        return Proof(kept, alone, without, self.verdict, self.sentence, self.mask, self.opposes)


class StoredEvent(_Stored):
    """Without its origin, which is a path on this machine."""

    start: FiniteFloat
    end: FiniteFloat
    label: str
    low: FiniteFloat | None = None
    high: FiniteFloat | None = None

    @classmethod
    def of(cls, event: Event) -> StoredEvent:
        return cls(start=event.start, end=event.end, label=event.label, low=event.low, high=event.high)

    def opened(self) -> Event:
        return Event(self.start, self.end, self.label, low=self.low, high=self.high)


class Snapshot(_Stored):
    title: str  # the method and the class
    importance: tuple[FiniteFloat, ...]  # the lowest row first
    signed: bool
    faint: bool = False
    values: dict[str, float | None]  # its metrics
    truth: tuple[StoredEvent, ...]  # that they were measured against
    proof: StoredProof | None = None
    log_odds: float  # of the class, to tell whether the model is still the same
    level: float  # of the clip, to tell whether the sound is

    @model_validator(mode="after")
    def _has_known_metrics(self) -> Self:
        if unknown := self.values.keys() - set(ALL_METRICS):
            raise ValueError(f"{min(unknown)!r} is no metric")
        return self

    def is_of(self, clip: Clip) -> bool:
        return len(self.importance) == clip.features and math.isclose(self.level, clip.audio.std(), rel_tol=SAME_LEVEL)

    def shows_the_same(self, other: Snapshot) -> bool:
        """But for rounding, which differs between machines."""
        if len(self.importance) != len(other.importance) or self.truth != other.truth:
            return False
        return np.allclose(self.importance, other.importance, atol=1e-3 * np.abs(other.importance).max())
