"""Synthesized voices that call at the same time, each at its own pitch, so that only frequency can tell them apart."""

from collections.abc import Callable, Sequence

import numpy as np

from earmark.base.arrays import Floats
from earmark.reading.events import Event
from earmark.tasks.drums.clips import Sound
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Rng, log_uniform

SECONDS, FADE_SECONDS = 5, 0.02
WIDTH = 0.12  # a voice strays this far from its pitch, either way
Shape = tuple[Floats, Floats]  # for each sample: how far the pitch strays, from -1 to 1; and the level


def _hoot(time: Floats, rng: Rng) -> Shape:
    return np.cos(np.pi * time / time[-1]), np.ones(len(time))


def _warble(time: Floats, rng: Rng) -> Shape:
    return np.sin(2 * np.pi * rng.uniform(5, 8) * time), np.ones(len(time))


def _chirp(time: Floats, rng: Rng) -> Shape:
    turn = rng.uniform(10, 14) * time % 1
    return 2 * turn - 1, np.sin(np.pi * turn)


def _buzz(time: Floats, rng: Rng) -> Shape:
    return np.sin(2 * np.pi * rng.uniform(60, 90) * time), np.ones(len(time))


# Each voice's range of pitches in Hz, and its shape.
VOICES: dict[str, tuple[float, float, Callable[[Floats, Rng], Shape]]] = {
    "hoot": (350, 600, _hoot),
    "warble": (1000, 1600, _warble),
    "chirp": (2300, 3300, _chirp),
    "buzz": (4700, 6500, _buzz),
}


def chorus(voices: Sequence[str], rng: Rng) -> Sound:
    """The voices start and stop together, over faint noise. Each event's box is that of its pitch."""
    audio = log_uniform(rng, 0.001, 0.006) * rng.standard_normal(SECONDS * SAMPLE_RATE)
    seconds = round(rng.uniform(0.7, 1.6), 2)
    start = round(rng.uniform(0.3, SECONDS - seconds - 0.3), 2)
    time, first, events = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE, round(start * SAMPLE_RATE), []
    fade = np.clip(np.minimum(time, time[::-1]) / FADE_SECONDS, 0, 1)
    for voice in voices:
        lowest, highest, shape = VOICES[voice]
        pitch, (straying, level) = log_uniform(rng, lowest, highest), shape(time, rng)
        phase = 2 * np.pi * np.cumsum(pitch * (1 + WIDTH * straying)) / SAMPLE_RATE
        audio[first : first + len(time)] += log_uniform(rng, 0.04, 0.25) * fade * level * np.sin(phase)
        low, high = round(pitch * (1 - WIDTH)), round(pitch * (1 + WIDTH))
        events.append(Event(start, round(start + seconds, 2), voice, low=low, high=high))
    return audio.astype(np.float32), events
