"""A model's scores on fixed sounds. They reveal new weights, which a Python model may load from anywhere."""

import contextlib
import hashlib
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from earmark.base.arrays import Waveform, random_stream
from earmark.base.errors import EarmarkError
from earmark.models.model import Model

SECONDS = 3
TOLERANCE = 2e-3  # for another machine's rounding
_identities: WeakKeyDictionary[Model, str] = WeakKeyDictionary()


def usual_samples(model: Model) -> int:
    return min(SECONDS * model.sample_rate, model.max_samples or SECONDS * model.sample_rate)


def fingerprint(model: Model, samples: int) -> tuple[float, ...]:
    """Every class's score on each sound. Empty if the model refuses sounds of this length."""
    scores: list[float] = []
    for sound in _sounds(samples):
        with contextlib.suppress(EarmarkError):
            scores += model(sound[None])[0].tolist()
    return tuple(scores)


def identity(model: Model) -> str:
    """A digest of its files and its fingerprint, for a cache on this machine."""
    if model not in _identities:
        described = (model.digest, fingerprint(model, usual_samples(model)))
        _identities[model] = hashlib.sha256(repr(described).encode()).hexdigest()
    return _identities[model]


def _sounds(samples: int) -> list[Waveform]:
    """Bursts of noise, and a faint rising tone: a model that saturates on one seldom does on the other."""
    noise = random_stream(0, "fingerprint").standard_normal(samples)
    bursts = 0.2 * np.sin(np.linspace(0, 9, samples)) ** 8 * noise
    tone = 0.02 * np.sin(np.cumsum(np.geomspace(0.02, 2, samples))) * np.linspace(0.1, 1, samples) + 1e-4 * noise
    return [bursts.astype(np.float32), tone.astype(np.float32)]


def same_scores(first: Sequence[float], second: Sequence[float]) -> bool:
    if len(first) != len(second):
        return False
    scale = min(np.abs(first).max(initial=0), 1)  # so that a model with tiny scores is told apart too
    return bool(np.allclose(first, second, rtol=TOLERANCE, atol=TOLERANCE * scale))
