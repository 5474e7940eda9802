"""Cutting a clip into stretches, where new sounds start.

Hiding part of a sound makes a new one. Hiding it whole does not.
"""

import math
from itertools import pairwise

import numpy as np

from earmark.methods.onsets import onset_strength
from earmark.methods.whole_sounds import LONGEST_SOUND_SECONDS, ONSET_DECIBELS, split
from earmark.reading.clip import Clip

MOST_STRETCHES, EVEN_STRETCHES = 26, 12


def stretches_of(clip: Clip, most: int) -> list[range]:
    """Ranges of segments that cover the clip: cut at its strongest onsets, and evenly where those are far apart."""
    strength, most = onset_strength(clip), min(most, MOST_STRETCHES)
    even_length = math.ceil(clip.segments / min(EVEN_STRETCHES, most))
    longest_sound = LONGEST_SOUND_SECONDS / clip.segment_seconds
    ranking = np.argsort(-strength, kind="stable").tolist()
    onsets = [segment for segment in ranking if segment and strength[segment] > ONSET_DECIBELS][: most - 1]
    while True:
        found = []
        for first, last in pairwise([0, *sorted(onsets), clip.segments]):
            is_one_sound = onsets and last - first <= longest_sound
            found += split(range(first, last), 1 if is_one_sound else math.ceil((last - first) / even_length))
        if len(found) <= most or not onsets:
            return found
        onsets.pop()
