"""A model's scores on fixed sounds. They reveal new weights, which a Python model may load from anywhere."""

import contextlib
import hashlib
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.models import fixed_sounds
from earmark.models.model import Model

TOLERANCE = 2e-3  # for another machine's rounding
_identities: WeakKeyDictionary[Model, str] = WeakKeyDictionary()


def usual_samples(model: Model) -> int:
    return fixed_sounds.usual_samples(model.sample_rate, model.max_samples)


def fingerprint(model: Model, samples: int) -> tuple[float, ...]:
    """Every class's score on each sound. Empty if the model refuses sounds of this length."""
    scores: list[float] = []
    for sound in fixed_sounds.fixed_sounds(samples):
        with contextlib.suppress(EarmarkError):
            scores += model(sound[None])[0].tolist()
    return tuple(scores)


def identity(model: Model) -> str:
    """A digest of its files and its fingerprint, for a cache on this machine."""
    if model not in _identities:
        described = (model.digest, fingerprint(model, usual_samples(model)))
        _identities[model] = hashlib.sha256(repr(described).encode()).hexdigest()
    return _identities[model]


def same_scores(first: Sequence[float], second: Sequence[float]) -> bool:
    if len(first) != len(second):
        return False
    scale = min(np.abs(first).max(initial=0), 1)  # so that a model with tiny scores is told apart too
    return bool(np.allclose(first, second, rtol=TOLERANCE, atol=TOLERANCE * scale))
