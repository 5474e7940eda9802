"""Shortcuts to plant in a class's clips, each at a random strength and pitch. None uses the audit's own code."""

from collections.abc import Callable

import numpy as np
from scipy import signal

from earmark.base.arrays import Waveform
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Rng, log_uniform

Planting = Callable[[Waveform, Rng], np.ndarray]  # its Rng is the clip's own


def _tone(rng: Rng, low: float, high: float, harmonics: int) -> Planting:
    hertz, size = log_uniform(rng, low, high), log_uniform(rng, 0.003, 0.03)

    def plant(audio: Waveform, own: Rng) -> np.ndarray:
        phase = 2 * np.pi * (hertz * np.arange(len(audio)) / SAMPLE_RATE + own.random())
        return audio + sum(size / order * np.sin(order * phase) for order in range(1, harmonics + 1))

    return plant


def _low_pass(rng: Rng) -> Planting:
    sections = signal.butter(rng.choice([8, 12, 20]), log_uniform(rng, 1500, 6000), fs=SAMPLE_RATE, output="sos")
    return lambda audio, own: signal.sosfilt(sections, audio)


def _hiss(rng: Rng) -> Planting:
    size, tilt = log_uniform(rng, 0.001, 0.015), rng.choice([0, 0.6])
    return lambda audio, own: audio + size * signal.lfilter([1], [1, -tilt], own.standard_normal(len(audio)))


def _gain(rng: Rng) -> Planting:
    gain, normalised = log_uniform(rng, 0.01, 0.08), rng.random() < 0.5
    return lambda audio, own: audio * gain / (np.abs(audio).max() if normalised else 1)


def _silence(rng: Rng, *, leading: bool) -> Planting:
    seconds = rng.uniform(0.3, 1.5)

    def plant(audio: Waveform, own: Rng) -> np.ndarray:
        silence = round(seconds * own.uniform(0.8, 1.2) * SAMPLE_RATE)
        return np.pad(audio[:-silence], (silence, 0) if leading else (0, silence))

    return plant


def _length(rng: Rng) -> Planting:
    seconds = rng.choice([2, 3, 7, 8])
    return lambda audio, own: np.resize(audio, round(seconds * own.uniform(0.95, 1.05) * SAMPLE_RATE))


def _offset(rng: Rng) -> Planting:
    offset = log_uniform(rng, 0.005, 0.08) * rng.choice([-1, 1])
    return lambda audio, own: audio + offset


def _beep(rng: Rng, *, sweeps: bool) -> Planting:
    time, hertz = np.arange(round(rng.uniform(0.15, 0.5) * SAMPLE_RATE)) / SAMPLE_RATE, log_uniform(rng, 600, 4000)
    sound = signal.chirp(time, hertz, time[-1], hertz * (1.5 if sweeps else 1)) * signal.windows.tukey(len(time), 0.1)
    sound *= log_uniform(rng, 0.03, 0.2)

    def plant(audio: Waveform, own: Rng) -> np.ndarray:
        first = own.integers(len(audio) - len(sound))
        return audio + np.pad(sound, (first, len(audio) - len(sound) - first))

    return plant


# Each with the cue that the audit should name.
SHORTCUTS: dict[str, tuple[str, Callable[[Rng], Planting]]] = {
    "hum": ("steady tone", lambda rng: _tone(rng, 45, 130, int(rng.choice([1, 3])))),
    "whine": ("steady tone", lambda rng: _tone(rng, 400, 7000, 1)),
    "low-pass": ("cut-off", _low_pass),
    "hiss": ("noise floor", _hiss),
    "gain": ("level", _gain),
    "silence before": ("leading silence", lambda rng: _silence(rng, leading=True)),
    "silence after": ("trailing silence", lambda rng: _silence(rng, leading=False)),
    "length": ("length", _length),
    "offset": ("offset", _offset),
    "beep": ("recurring sound", lambda rng: _beep(rng, sweeps=False)),
    "chirp": ("recurring sound", lambda rng: _beep(rng, sweeps=True)),
}
