"""A mel spectrogram in NumPy. Importing librosa for it would take longer than the rest of the first picture."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Floats, Waveform

WINDOW_SECONDS, RANGE_DECIBELS, FRAMES_AT_ONCE = 0.032, 80, 512


def mel_corner(sample_rate: int) -> float:
    """Where the mel scale turns from linear to logarithmic, in Hz. It rises with the rates that ultrasound needs."""
    return 700 * max(sample_rate / 48000, 1)


def hertz_to_height(hertz: Floats | float, sample_rate: int) -> Floats:
    """The place on the mel scale: 0 for 0 Hz, and 1 for half of the rate."""
    corner = mel_corner(sample_rate)
    return np.log1p(np.asarray(hertz) / corner) / np.log1p(sample_rate / 2 / corner)


def height_to_hertz(height: Floats, sample_rate: int) -> Floats:
    corner = mel_corner(sample_rate)
    return corner * np.expm1(height * np.log1p(sample_rate / 2 / corner))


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
    corners = height_to_hertz(np.linspace(0, 1, bands + 2), sample_rate)
    hertz = np.fft.rfftfreq(size, 1 / sample_rate)
    return np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(bands)], np.float32)
