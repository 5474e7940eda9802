"""Varied sounds of our own for the bundled cases: drums, babble and a tune."""

import numpy as np

from earmark.base.arrays import Waveform
from earmark.tasks.drums.clips import counting_clip
from earmark.tasks.drums.synthesizer import Rng, log_uniform, synthesize_kit
from earmark.tasks.known.cases import RATE, SECONDS


def drums(rng: Rng) -> Waveform:
    return counting_clip(synthesize_kit(rng), 2, rng)[0]


def babble(rng: Rng) -> Waveform:
    """Syllables with a gliding pitch and two formants, and pauses between some."""
    syllables: list[np.ndarray] = []
    while sum(map(len, syllables)) < SECONDS * RATE:
        time = np.arange(rng.integers(RATE // 8, RATE // 3)) / RATE
        pitch, harmonics = rng.uniform(100, 220), np.arange(1, 25)[:, None]
        formants = rng.uniform((300, 1000), (900, 2500))
        gains = (1 / (1 + ((harmonics * pitch - formants) / 120) ** 2)).sum(axis=1, keepdims=True)
        voice = (gains * np.sin(2 * np.pi * harmonics * pitch * (time + rng.uniform(-0.4, 0.4) * time**2))).sum(axis=0)
        syllables += [voice * np.hanning(len(time)) ** 0.5, np.zeros(rng.choice([0, 0, RATE // 6]))]
    return np.concatenate(syllables).astype(np.float32)


def tune(rng: Rng) -> Waveform:
    """Plucked notes that ring on into each other."""
    audio, time, start = np.zeros((SECONDS + 1) * RATE), np.arange(RATE) / RATE, 0
    while start < SECONDS * RATE:
        pitch = 220 * 2 ** (rng.integers(24) / 12)
        note = sum(np.sin(2 * np.pi * pitch * partial * time) / partial**2 for partial in range(1, 5))
        audio[start : start + RATE] += note * np.exp(-time / log_uniform(rng, 0.1, 0.3))
        start += int(rng.integers(RATE // 6, RATE // 2))
    return audio.astype(np.float32)


SOUNDS = {"drums": drums, "babble": babble, "tune": tune}
