"""Sounds that are the same on every machine, to learn about a model without a user's clip."""

import numpy as np

from earmark.base.arrays import Waveform, random_stream

SECONDS = 3


def usual_samples(sample_rate: int, max_samples: int | None) -> int:
    return min(SECONDS * sample_rate, max_samples or SECONDS * sample_rate)


def fixed_sounds(samples: int) -> list[Waveform]:
    """Bursts of noise, and a faint rising tone: a model that saturates on one seldom does on the other."""
    noise = random_stream(0, "fingerprint").standard_normal(samples)
    bursts = 0.2 * np.sin(np.linspace(0, 9, samples)) ** 8 * noise
    tone = 0.02 * np.sin(np.cumsum(np.geomspace(0.02, 2, samples))) * np.linspace(0.1, 1, samples) + 1e-4 * noise
    return [bursts.astype(np.float32), tone.astype(np.float32)]


def fading_copies(audio: Waveform, count: int) -> Waveform:
    """(count, samples): the sound sinking into faint noise, which takes most models from sure to unsure."""
    noise = 1e-3 * audio.std() * random_stream(0, "fading").standard_normal(len(audio))
    return (np.geomspace(1, 1e-3, count)[:, None] * audio + noise).astype(np.float32)
