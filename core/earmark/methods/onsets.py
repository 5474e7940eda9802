"""The `onsets` sampling: cut the clip into stretches, mostly where a new sound starts, and hide whole stretches.

Hiding part of a sound makes a new one, which a model may count or miss. Hiding it whole does not.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Flags, Floats, random_stream, sigmoid
from earmark.methods.windows import VALUES_AT_ONCE
from earmark.reading.clip import Clip
from earmark.reading.spectrogram import mel_decibels

# Taken in turn: the chance to hide a stretch, and the chance to cut where no sound starts. Hiding most of the clip
# shows each event that would do alone; the light turn shows evidence that works only together. The extra cuts find
# evidence that is quiet, or is only a part of one sound.
TURNS = np.array([(0.85, 0.05), (0.85, 0.4), (0.85, 0.15)] * 2 + [(0.85, 0.15), (0.2, 0.1)])
MOST_BANDS = 5
FRAMES_PER_SEGMENT, BANDS, LAG = 10, 24, 2
EVEN_ODDS_DECIBELS, ODDS_SPREAD_DECIBELS = 12, 3


def onset_patterns(clip: Clip, samples: int, seed: int) -> Flags:
    """Over tiles, each query also cuts the rows into bands, and each band hides stretches of its own."""
    if clip.hertz is None:
        return _over_time(clip, samples, seed)
    # Of consecutive patterns, every len(TURNS)-th is of the same turn.
    rounds = -(-samples // len(TURNS))
    drawn = _over_time(clip, rounds * len(TURNS) * MOST_BANDS, seed).reshape(rounds, MOST_BANDS, len(TURNS), -1)
    of_bands = drawn.transpose(0, 2, 1, 3).reshape(-1, MOST_BANDS, clip.segments)[:samples]
    cuts = random_stream(seed, "bands").integers(1, clip.row_count + 1, size=(samples, MOST_BANDS - 1, 1))
    bands = (np.arange(clip.row_count) >= cuts).sum(axis=1)
    return np.take_along_axis(of_bands, bands[..., None], axis=1).reshape(samples, -1)


def _over_time(clip: Clip, samples: int, seed: int) -> Flags:
    strength = onset_strength(clip)
    at_onsets = sigmoid((strength - EVEN_ODDS_DECIBELS) / ODDS_SPREAD_DECIBELS) * (strength > 0)
    rng = random_stream(seed, "onsets")
    patterns, step = np.empty((samples, clip.segments), bool), max(VALUES_AT_ONCE // clip.segments, 1)
    for first in range(0, samples, step):
        block = patterns[first : first + step]
        hiding, floor = TURNS[(first + np.arange(len(block))) % len(TURNS)].T[..., None]
        cut_draws, keep_draws = rng.random((len(block), 2, clip.segments)).transpose(1, 0, 2)
        stretches = np.cumsum(cut_draws < floor + (1 - floor) * at_onsets, axis=1)
        draws = np.take_along_axis(keep_draws, stretches - stretches[:, :1], axis=1)
        block[:] = draws >= np.minimum(hiding, draws.max(axis=1, keepdims=True))  # at least one stretch stays
    return patterns


def onset_strength(clip: Clip) -> Floats:
    """For each segment, the sharpest rise in level that peaks within it: decibels, averaged over the mel bands."""
    hop = max(clip.segment_samples // FRAMES_PER_SEGMENT, 1)
    levels = mel_decibels(clip.audio, clip.sample_rate, hop=hop, bands=BANDS)
    rise = np.pad(np.maximum(levels[:, LAG:] - levels[:, :-LAG], 0).mean(axis=0), (LAG, 0))
    peaks = rise * (rise >= sliding_window_view(np.pad(rise, 4), 9).max(axis=1))
    strength = np.zeros(clip.segments)
    np.maximum.at(strength, np.minimum(np.arange(len(peaks)) * hop // clip.segment_samples, clip.segments - 1), peaks)
    return strength
