"""The noise floor: the broad, steady noise that lies under a clip's sound."""

import numpy as np

from earmark.auditing.cues.ends import without_silent_ends
from earmark.auditing.cues.levels import amplitude, decibels, frame_samples, from_spectra, spectra
from earmark.base.arrays import Waveform, random_stream

FRAME_SECONDS, QUIET_SHARE, BANDS = 0.032, 0.15, 16
LOWEST_DECIBELS = -100  # about the rounding of 16-bit sound
GATE_FACTOR = 4  # of the floor's power


def noise_floor(audio: Waveform, sample_rate: int, share: float = QUIET_SHARE) -> float:
    """The level of a white noise as strong as the floor in its weakest `share` of bands, in dB below full scale."""
    size = frame_samples(FRAME_SECONDS, sample_rate)
    powers = _floor_powers(spectra(without_silent_ends(audio, sample_rate), size))[1:]
    bands = powers.reshape(BANDS, -1).mean(axis=1)[:-1]  # in the last, every recording has been filtered
    return max(float(decibels(np.quantile(bands, share) * size / 1.5)), LOWEST_DECIBELS)


def with_floor(audio: Waveform, sample_rate: int, level: float) -> np.ndarray:
    """Raised with white noise; or lowered, by turning down whatever hardly stands out from it."""
    present = noise_floor(audio, sample_rate)
    if level >= present:
        noise = random_stream(0, "audit floor").standard_normal(len(audio))
        return audio + np.sqrt(amplitude(level) ** 2 - amplitude(present) ** 2) * noise
    table = spectra(audio, frame_samples(FRAME_SECONDS, sample_rate))
    gains = 1 - GATE_FACTOR * _floor_powers(table)[:, None] / (np.abs(table) ** 2 + 1e-30)
    return from_spectra(table * np.maximum(gains, amplitude(level - present)), len(audio))


def _floor_powers(table: np.ndarray) -> np.ndarray:
    """For each bin. Noise's power is exponentially distributed, which turns a low quantile into its mean."""
    return np.quantile(np.abs(table) ** 2, QUIET_SHARE, axis=1) / -np.log1p(-QUIET_SHARE)
