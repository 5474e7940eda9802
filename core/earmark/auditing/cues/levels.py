"""Decibels and spectra, as the cues share them."""

from typing import Any

import numpy as np
import scipy

from earmark.base.arrays import Waveform

SILENT_DECIBELS = -140


def decibels(power: Any) -> Any:
    return 10 * np.log10(power + 10 ** (SILENT_DECIBELS / 10))


def amplitude(gain: float) -> float:
    return 10 ** (gain / 20)


def level_of(audio: Waveform) -> float:
    """In dB below full scale, without any offset."""
    return float(decibels(audio.var()))


def frame_samples(seconds: float, sample_rate: int) -> int:
    return max(2 ** round(np.log2(seconds * sample_rate)), 64)


def spectra(audio: Waveform, size: int) -> np.ndarray:
    """(bins, frames), half overlapping. Frame i is centred on sample i · size / 2."""
    padded = np.pad(audio, (0, max(size - len(audio), 0)))
    return scipy.signal.stft(padded, nperseg=size)[2]


def from_spectra(table: np.ndarray, samples: int) -> Waveform:
    return scipy.signal.istft(table)[1][:samples]


def prominence(levels: np.ndarray, nearest: int, width: int) -> np.ndarray:
    """How far each bin of the first axis stands above the mean of `width` bins on its higher side, `nearest` away."""
    reach = nearest + width // 2
    means = scipy.ndimage.uniform_filter1d(levels, width, axis=0, mode="mirror")
    padded = np.pad(means, [(reach, reach)] + [(0, 0)] * (levels.ndim - 1), "reflect")
    return levels - np.maximum(padded[: len(levels)], padded[2 * reach :])
