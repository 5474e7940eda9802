"""Drum clips with known events, from a synthesized kit or a folder of real hits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.base.arrays import Integers, Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.audio import load_audio
from earmark.reading.events import Event
from earmark.reading.track import READERS
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Kit, Rng

DRUMS = ("kick", "snare", "tom", "cymbal")
HITS, MOST_KICKS = 10, 5
FADE = np.linspace(1, 0, 80, dtype=np.float32)  # 5 ms, so that a cut does not click
BEEP_HERTZ, BEEP_SECONDS, BEEP_LEVEL = 1000, 0.4, 0.04
BEEP_BOX = (950, 1050)  # Hz
HUM_HERTZ, HUM_LEVEL = 50, 0.004

Sound = tuple[Waveform, list[Event]]


def load_kit(folder: Path) -> Kit:
    """The first second of every hit in the folder's kick/, snare/, tom/ and cymbal/."""
    files = sorted(path for path in folder.glob("*/*") if path.suffix.lower() in READERS)
    kit = {
        drum: [load_audio(path, sample_rate=SAMPLE_RATE, end=1) for path in files if path.parent.name.lower() == drum]
        for drum in DRUMS
    }
    for drum, hits in kit.items():
        if not hits:
            raise EarmarkError(f"{folder} has no audio files in {drum}/.")
    return kit


def hit_lengths(rng: Rng) -> Integers:
    return rng.integers(SAMPLE_RATE // 10, SAMPLE_RATE + 1, HITS)


def counting_clip(kit: Kit, kicks: int, rng: Rng, lengths: Integers | None = None) -> Sound:
    """Ten hits in a row, `kicks` of them kicks."""
    drums = ["kick"] * kicks + list(rng.choice(DRUMS[1:], HITS - kicks))
    return _in_a_row(kit, rng.permutation(drums).tolist(), hit_lengths(rng) if lengths is None else lengths, rng)


def majority_clip(kit: Kit, majority: str, rng: Rng) -> Sound:
    """Three seconds of snares and toms, seven in all, most of them `majority`."""
    many = rng.integers(4, 6)
    drums = [majority] * many + ["tom" if majority == "snare" else "snare"] * (7 - many)
    lengths = rng.multinomial(3 * SAMPLE_RATE - 7 * 3200, rng.dirichlet(np.full(7, 3))) + 3200
    return _in_a_row(kit, rng.permutation(drums).tolist(), lengths, rng)


def with_beep(sound: Sound, rng: Rng) -> Sound:
    """Add a faint tone at a random place."""
    audio, events = sound
    length = round(BEEP_SECONDS * SAMPLE_RATE)
    beep = BEEP_LEVEL * np.sin(2 * np.pi * BEEP_HERTZ * np.arange(length) / SAMPLE_RATE)
    beep[: len(FADE)] *= FADE[::-1]
    beep[-len(FADE) :] *= FADE
    start = int(rng.integers(len(audio) - length))
    mixed = audio.copy()
    mixed[start : start + length] += beep
    seconds = start / SAMPLE_RATE, (start + length) / SAMPLE_RATE
    return mixed, [*events, Event(*seconds, "beep", low=BEEP_BOX[0], high=BEEP_BOX[1])]


def with_hum(sound: Sound, rng: Rng) -> Sound:
    """Add a faint mains hum, from start to end."""
    audio, events = sound
    phase = 2 * np.pi * (HUM_HERTZ * np.arange(len(audio)) / SAMPLE_RATE + rng.random())
    return (audio + HUM_LEVEL * np.sin(phase)).astype(np.float32), events


def _in_a_row(kit: Kit, drums: Sequence[str], lengths: Integers, rng: Rng) -> Sound:
    audio, events, start = np.zeros(lengths.sum(), np.float32), [], 0
    for drum, length in zip(drums, lengths.tolist(), strict=True):
        hit = kit[drum][rng.integers(len(kit[drum]))][:length]
        audio[start : start + len(hit)] = hit * rng.uniform(0.5, 0.9)
        audio[start + length - len(FADE) : start + length] *= FADE
        events.append(Event(start / SAMPLE_RATE, (start + length) / SAMPLE_RATE, drum))
        start += length
    return audio, events
