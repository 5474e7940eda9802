"""Silence at a clip's ends."""

import numpy as np

from earmark.auditing.cues.levels import amplitude
from earmark.base.arrays import Waveform

SILENT_DECIBELS = -60  # below the clip's peak
MOST_SILENCED = 0.8  # of a clip


def leading_silence(audio: Waveform) -> int:
    """In samples."""
    sizes = np.abs(audio)
    return int(np.argmax(sizes > amplitude(SILENT_DECIBELS) * sizes.max()))


def without_silent_ends(audio: Waveform, sample_rate: int) -> Waveform:
    return audio[leading_silence(audio) : len(audio) - leading_silence(audio[::-1])]


def with_leading_silence(audio: Waveform, sample_rate: int, seconds: float) -> Waveform:
    """As long as before: the clip's own sound is repeated where the silence shrinks, and gives way where it grows."""
    present, wanted = leading_silence(audio), min(round(seconds * sample_rate), int(MOST_SILENCED * len(audio)))
    sound = without_silent_ends(audio, sample_rate)
    filling = np.resize(sound[::-1], max(present - wanted, 0))[::-1]
    return np.concatenate([np.zeros(wanted, np.float32), filling, audio[present:]])[: len(audio)]
