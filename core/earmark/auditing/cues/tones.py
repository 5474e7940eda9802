"""Steady tones, such as a mains hum."""

from typing import Any

import numpy as np
from scipy import fft, signal

from earmark.auditing.cues.levels import decibels, frame_samples, prominence, spectra
from earmark.base.arrays import Waveform

FRAME_SECONDS, STANDS_OUT_DECIBELS, MOST_TONES, LOWEST_HERTZ = 0.25, 7, 24, 20
FAINTEST_DECIBELS = -110
SAME_HERTZ, SAME_SHARE = 3, 0.003  # two tones are one if they differ by less than either
FOLLOWING_SECONDS = 1.0  # a real hum drifts, so its level and phase are taken over this long


def steady_tones(audio: Waveform, sample_rate: int) -> list[tuple[float, float]]:
    """The frequency and amplitude of each tone that stands out for most of the clip."""
    size = frame_samples(FRAME_SECONDS, sample_rate)
    levels = decibels(np.quantile(np.abs(spectra(audio - audio.mean(), size)) ** 2, 0.4, axis=1))
    heights = prominence(levels, 3, 7)
    peaks = [peak for peak in signal.find_peaks(levels, FAINTEST_DECIBELS)[0] if heights[peak] >= STANDS_OUT_DECIBELS]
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
    time, size = np.arange(len(audio)) / sample_rate, fft.next_fast_len(8 * len(audio), real=True)
    strengths, hertz = np.abs(fft.rfft(audio * np.hanning(len(audio)), size)), fft.rfftfreq(size, 1 / sample_rate)
    window = np.hanning(round(FOLLOWING_SECONDS * sample_rate))
    weights, cleaned = signal.fftconvolve(np.ones(len(audio)), window, "same"), audio.astype(float)
    for frequency in frequencies:
        near = np.abs(hertz - frequency) <= max(SAME_HERTZ, SAME_SHARE * frequency, hertz[1])
        turning = np.exp(2j * np.pi * hertz[near][strengths[near].argmax()] * time)
        cleaned -= 2 * np.real(turning * signal.fftconvolve(cleaned / turning, window, "same") / weights)
    return cleaned


def with_tones(audio: Waveform, sample_rate: int, *pairs: float) -> np.ndarray:
    """`pairs` are frequency, amplitude, frequency, amplitude and so on."""
    time = np.arange(len(audio)) / sample_rate
    return audio + sum(size * np.sin(2 * np.pi * hertz * time) for hertz, size in np.reshape(pairs, (-1, 2)))
