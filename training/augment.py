"""Changes of sound that keep its class. None hides a stretch of it, so no model is trained on masked clips."""

import numpy as np
import soxr

from earmark.base.arrays import Floats, Waveform
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Rng, log_uniform


def respeeded(audio: Waveform, rng: Rng, most: float) -> Waveform:
    return soxr.resample(audio, SAMPLE_RATE * log_uniform(rng, 1 / most, most), SAMPLE_RATE, quality="LQ")


def equalised(audio: Waveform | Floats, rng: Rng, decibels: float) -> Floats:
    """A random smooth tone curve, as another microphone would give."""
    size = 1 << len(audio).bit_length()
    octaves = np.log2(np.fft.rfftfreq(size, 1 / SAMPLE_RATE) + 1)
    curve = np.interp(octaves, np.linspace(5, 13, 7), rng.normal(0, decibels, 7))
    return np.fft.irfft(np.fft.rfft(audio, size) * 10 ** (curve / 20))[: len(audio)]


def rerecorded(audio: Waveform, rng: Rng, hiss: Waveform) -> Waveform:
    """Another level and, half of the time, a faint steady noise floor taken from `hiss`."""
    offset = rng.integers(len(hiss) - len(audio))
    floor = log_uniform(rng, 1e-5, 3e-3) * (rng.random() < 0.5)
    return audio * log_uniform(rng, 0.2, 1.3) + floor * hiss[offset : offset + len(audio)]
