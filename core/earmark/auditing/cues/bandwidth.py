"""A cut-off in the spectrum, as a codec, a filter or a lower sample rate leaves it."""

import numpy as np
import scipy

from earmark.auditing.cues.levels import decibels
from earmark.base.arrays import Waveform

BINS, CLIFF_DECIBELS, EDGE_DECIBELS = 256, 28, 10
LOWEST_BIN, HIGHEST_BIN = 20, 232  # nearer to half of the rate, every recording has been filtered


def cut_off(audio: Waveform, sample_rate: int) -> float | None:
    """The frequency above which a broad sound ends, far more steeply than natural sounds fade."""
    if len(audio) < 2 * BINS:
        return None
    levels = decibels(scipy.signal.welch(audio, window="blackmanharris", nperseg=2 * BINS, scaling="spectrum")[1])
    places = np.arange(LOWEST_BIN, HIGHEST_BIN)
    above = np.maximum.accumulate(levels[::-1])[::-1][np.minimum(places * 3 // 2, (places + BINS) // 2)]
    below = np.array([np.quantile(levels[place // 3 : place], 0.25) for place in places])
    steepest = int((below - above).argmax())
    if below[steepest] - above[steepest] < CLIFF_DECIBELS:
        return None
    before = np.median(levels[places[steepest] // 2 : places[steepest]])
    return float(np.flatnonzero(levels > before - EDGE_DECIBELS)[-1] * sample_rate / 2 / BINS)
