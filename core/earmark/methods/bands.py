"""Splitting sound by frequency, into parts that add up to it. scipy loads on first use."""

from collections.abc import Sequence

import numpy as np

from earmark.base.arrays import Floats, Waveform

# A gentle crossover rings for only a few periods, so a hidden sound does not leak into its neighbours in time.
CROSSOVER_SHARE = 0.15  # of the narrower band, on either side of a bound
RINGING_SECONDS = 0.2


def low_passed(audio: Waveform, sample_rate: int, bounds: Sequence[float] | Floats) -> Waveform:
    """(bounds, samples): the sound below each of the rising bounds. The difference of two is the band between them."""
    from scipy import fft

    nyquist, size = sample_rate / 2, fft.next_fast_len(len(audio) + round(RINGING_SECONDS * sample_rate), real=True)
    spectrum, hertz = fft.rfft(audio, size), fft.rfftfreq(size, 1 / sample_rate)
    passed = np.zeros((len(bounds), len(audio)), np.float32)
    neighbours = [0.0, *bounds, np.inf]
    for index, bound in enumerate(bounds):
        if bound >= nyquist:
            passed[index] = audio
        elif bound > 0:
            half = CROSSOVER_SHARE * max(min(bound - neighbours[index], neighbours[index + 2] - bound), 1.0)
            first, last = np.searchsorted(hertz, [bound - half, bound + half])
            below = spectrum[:last].copy()
            below[first:] *= np.cos(np.pi / 4 * (hertz[first:last] - bound + half) / half) ** 2
            passed[index] = fft.irfft(below, size)[: len(audio)]
    return passed


def band_passed(audio: Waveform, sample_rate: int, low: float, high: float) -> Waveform:
    below, up_to = low_passed(audio, sample_rate, [low, high])
    return up_to - below
