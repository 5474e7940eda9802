"""The step "over whole sounds": each segment gets the mean importance of the sound that it is a part of.

Labels cover a sound from start to end, and a model may use only its attack. So this step raises any method's AUC, and
methods compare fairly only if all of them have it, or none.
"""

import math
from itertools import pairwise

import numpy as np

from earmark.base.arrays import Floats, without_rounding_noise
from earmark.methods.onsets import onset_strength
from earmark.reading.clip import Clip

ONSET_DECIBELS, LONGEST_SOUND_SECONDS, PIECE_SECONDS = 8, 1.25, 0.5


def sounds_of(clip: Clip) -> list[range]:
    """Ranges of segments, each from one onset to the next. A long one is mostly background, so it is cut up."""
    onsets = np.flatnonzero(onset_strength(clip)[1:] > ONSET_DECIBELS) + 1
    sounds = []
    for first, last in pairwise([0, *onsets.tolist(), clip.segments]):
        seconds = round((last - first) * clip.segment_seconds, 6)
        is_one_sound = len(onsets) > 0 and seconds <= LONGEST_SOUND_SECONDS
        sounds += split(range(first, last), 1 if is_one_sound else math.ceil(seconds / PIECE_SECONDS))
    return sounds


def averaged_over(sounds: list[range], importance: Floats) -> Floats:
    """Along the last axis, so that each row of frequency stays apart."""
    lengths = [len(sound) for sound in sounds]
    means = np.add.reduceat(importance, [sound.start for sound in sounds], axis=-1) / lengths
    return without_rounding_noise(np.repeat(means, lengths, axis=-1))


def split(span: range, parts: int) -> list[range]:
    """Into that many nearly equal ranges, or into single segments if it has fewer."""
    bounds = np.linspace(span.start, span.stop, min(parts, len(span)) + 1).round().astype(int).tolist()
    return [range(first, last) for first, last in pairwise(bounds)]
