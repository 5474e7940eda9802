"""What is measured of each clip, without the model."""

from dataclasses import dataclass

import numpy as np

from earmark.auditing.cues.bandwidth import cut_off
from earmark.auditing.cues.ends import leading_silence
from earmark.auditing.cues.floor import noise_floor
from earmark.auditing.cues.levels import decibels, level_of
from earmark.auditing.cues.tones import steady_tones
from earmark.base.arrays import Waveform


@dataclass(frozen=True)
class Measures:
    numbers: dict[str, float]  # each by the kind of Change that sets it
    tones: list[tuple[float, float]]
    cut_off: float | None
    steadiness: float  # the floor at most frequencies, in dB from the level; near 0 for rain or waves


def measure(audio: Waveform, sample_rate: int) -> Measures:
    floor, level = noise_floor(audio, sample_rate), level_of(audio)
    numbers = {
        "level": level,
        "peak": float(decibels(np.abs(audio).max() ** 2)),
        "floor": floor,
        "relative floor": floor - level,
        "leading silence": leading_silence(audio) / sample_rate,
        "trailing silence": leading_silence(audio[::-1]) / sample_rate,
        "length": len(audio) / sample_rate,
        "offset": float(audio.mean()),
    }
    return Measures(
        numbers,
        steady_tones(audio, sample_rate),
        cut_off(audio, sample_rate),
        noise_floor(audio, sample_rate, 0.5) - level,
    )
