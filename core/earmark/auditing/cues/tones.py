"""Steady tones, such as a mains hum."""

from typing import Any

import numpy as np
import scipy

from earmark.auditing.cues.levels import decibels, frame_samples, prominence, spectra
from earmark.base.arrays import Waveform

FRAME_SECONDS, STANDS_OUT_DECIBELS, MOST_TONES, LOWEST_HERTZ = 0.25, 7, 24, 20
FAINTEST_DECIBELS = -110
SAME_HERTZ, SAME_SHARE = 3, 0.003  # two tones are one if they differ by less than either
GLIMPSE_SECONDS, STEP_SECONDS = 0.1, 0.01
FOLLOWING_SECONDS = 2.0  # a real hum drifts, so its level and phase are taken over this long


def steady_tones(audio: Waveform, sample_rate: int) -> list[tuple[float, float]]:
    """The frequency and amplitude of each tone that stands out for most of the clip."""
    size = frame_samples(FRAME_SECONDS, sample_rate)
    levels = decibels(np.quantile(np.abs(spectra(audio - audio.mean(), size)) ** 2, 0.4, axis=1))
    heights = prominence(levels, 3, 7)
    peaks = [
        peak for peak in scipy.signal.find_peaks(levels, FAINTEST_DECIBELS)[0] if heights[peak] >= STANDS_OUT_DECIBELS
    ]
    tones = []
    for peak in sorted(peaks, key=lambda peak: -heights[peak])[:MOST_TONES]:
        before, top, after = levels[peak - 1 : peak + 2]
        shift = (before - after) / (2 * (before - 2 * top + after) or 1)  # to the top of the parabola through them
        tones.append(
            (float((peak + shift) * sample_rate / size), float(2 * 10 ** ((top - (before - after) * shift / 4) / 20)))
        )
    return [tone for tone in tones if tone[0] >= LOWEST_HERTZ]


def is_same_tone(first: float, second: Any) -> Any:
    return abs(first - second) <= max(SAME_HERTZ, SAME_SHARE * first)


def without_tones(audio: Waveform, sample_rate: int, *frequencies: float) -> np.ndarray:
    """Each tone is measured and subtracted, which leaves the sound around it as it is."""
    time, cleaned = np.arange(len(audio)) / sample_rate, audio.astype(float)
    window, step = np.hanning(round(GLIMPSE_SECONDS * sample_rate)), max(round(STEP_SECONDS * sample_rate), 1)
    heard = scipy.signal.fftconvolve(np.ones(len(audio)), window, "same")[::step]
    for hertz in frequencies:
        glimpses = (
            scipy.signal.fftconvolve(cleaned * np.exp(-2j * np.pi * hertz * time), window, "same")[::step] / heard
        )
        error = _mistuning(glimpses, time[::step], max(SAME_HERTZ, SAME_SHARE * hertz))
        course = _course(glimpses * np.exp(-2j * np.pi * error * time[::step]))
        cleaned -= 2 * np.real(np.interp(time, time[::step], course) * np.exp(2j * np.pi * (hertz + error) * time))
    return cleaned


def _mistuning(glimpses: np.ndarray, times: np.ndarray, reach: float) -> float:
    """The error in frequency at which the tone's phase stands stillest. Loud moments count no more than others."""
    size = 64 * len(glimpses)
    errors = scipy.fft.fftfreq(size, times[1] - times[0] if len(times) > 1 else 1)
    sizes = np.abs(glimpses) + 1e-12
    steadiness = np.abs(scipy.fft.fft(glimpses / sizes * np.minimum(np.quantile(sizes, 0.4) / sizes, 1) ** 2, size))
    return float(errors[np.where(np.abs(errors) <= reach, steadiness, -1).argmax()])


def _course(glimpses: np.ndarray) -> np.ndarray:
    """The tone's level and phase over time, taken from the moments at which little else sounds at its pitch."""
    course = np.median(glimpses.real) + 1j * np.median(glimpses.imag)
    window = np.hanning(round(FOLLOWING_SECONDS / STEP_SECONDS)) + 1e-3
    for _ in range(3):
        weights = 1 / (np.abs(glimpses - course) ** 2 + np.abs(0.01 * course) ** 2 + 1e-20)
        course = scipy.signal.convolve(weights * glimpses, window, "same", "direct") / scipy.signal.convolve(
            weights, window, "same", "direct"
        )
    return course


def with_tones(audio: Waveform, sample_rate: int, *pairs: float) -> np.ndarray:
    """`pairs` are frequency, amplitude, frequency, amplitude and so on."""
    time = np.arange(len(audio)) / sample_rate
    return audio + sum(size * np.sin(2 * np.pi * hertz * time) for hertz, size in np.reshape(pairs, (-1, 2)))
