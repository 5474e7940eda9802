"""A mel spectrogram in NumPy. Importing librosa for it would take longer than the rest of the first picture."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Floats, Waveform

WINDOW_SECONDS, RANGE_DECIBELS, FRAMES_AT_ONCE = 0.032, 80, 512


def hertz_to_mels(hertz: Floats | float) -> Floats:
    return 2595 * np.log10(1 + np.asarray(hertz) / 700)


def mel_decibels(audio: Waveform, sample_rate: int, *, hop: int, bands: int) -> Floats:
    """(bands, frames), from -80 to 0 dB below the peak. Frame i is centred on sample i · hop."""
    size = max(2 ** round(np.log2(WINDOW_SECONDS * sample_rate)), 16)
    frames = sliding_window_view(np.pad(audio, size // 2), size)[::hop]
    window, filters = np.hanning(size + 1)[:-1].astype(np.float32), _triangles(size, sample_rate, bands)
    blocks = (frames[first : first + FRAMES_AT_ONCE] for first in range(0, len(frames), FRAMES_AT_ONCE))
    # einsum, not BLAS: its idle threads would spin and slow down the model that runs next.
    power = np.concatenate([np.einsum("bf,tf->bt", filters, np.abs(np.fft.rfft(b * window)) ** 2) for b in blocks], 1)
    decibels = 10 * np.log10(power.astype(float) + 1e-30)
    return np.maximum(decibels - decibels.max(), -RANGE_DECIBELS)


def _triangles(size: int, sample_rate: int, bands: int) -> Waveform:
    corners = 700 * (10 ** (np.linspace(0, hertz_to_mels(sample_rate / 2), bands + 2) / 2595) - 1)
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)
    return np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(bands)], np.float32)
