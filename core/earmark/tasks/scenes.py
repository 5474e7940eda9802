"""Mixing the `sounds` task's scenes from ESC-10, by the recipe in data/sources/recipes/scenes.csv.

A scene has a target, a louder event of another class, and a natural background. Each event is cut out, faded and
filtered to its box, so its times and frequencies are exact.
"""

import csv
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from earmark.base.arrays import Waveform
from earmark.base.folders import data_folder
from earmark.base.storage import write_atomically
from earmark.methods.bands import band_passed
from earmark.methods.masks import fade
from earmark.reading.audio import load_audio
from earmark.reading.encoding import encode_flac
from earmark.reading.events import Event
from earmark.reading.labels.writing import audacity_labels

RATE, SECONDS, FADE_SECONDS, HIGHEST_PEAK = 16000, 5, 0.01, 0.9


@dataclass(frozen=True)
class Part:
    """One row of the recipe."""

    scene: str  # its path, without the suffix
    file: str  # in ESC-10, whose folder is the part's class
    offset: float  # seconds into that file
    start: float  # seconds into the scene
    end: float
    low: float  # Hz
    high: float
    decibels: float  # its root mean square, relative to full scale

    @property
    def is_background(self) -> bool:
        return self.end - self.start == SECONDS

    @property
    def event(self) -> Event:
        return Event(self.start, self.end, self.file.partition("/")[0], low=self.low, high=self.high)

    def sound(self, source: Waveform) -> Waveform:
        """The whole scene's length, with this part alone. `source` is all of its file."""
        first, length = round(self.start * RATE), round((self.end - self.start) * RATE)
        cut = np.resize(band_passed(source, RATE, self.low, self.high)[round(self.offset * RATE) :], length)
        if not self.is_background:
            rising = fade(round(FADE_SECONDS * RATE))
            cut[: len(rising)] *= rising
            cut[-len(rising) :] *= rising[::-1]
        return np.pad(cut * 10 ** (self.decibels / 20) / cut.std(), (first, SECONDS * RATE - first - length))


def recipe_path() -> Path:
    return data_folder() / "sources" / "recipes" / "scenes.csv"


def read_recipe() -> list[Part]:
    with recipe_path().open(newline="", encoding="utf-8") as table:
        _, *rows = csv.reader(table)
    return [Part(scene, file, *map(float, numbers)) for scene, file, *numbers in rows]


def write_scenes(esc10: Path, folder: Path) -> None:
    """Each as a FLAC file, with Audacity labels beside it."""
    for scene, rows in groupby(read_recipe(), lambda part: part.scene):
        parts = list(rows)
        audio = np.sum([part.sound(load_audio(esc10 / part.file, sample_rate=RATE)) for part in parts], axis=0)
        audio *= min(HIGHEST_PEAK / np.abs(audio).max(), 1)
        labels = audacity_labels([part.event for part in parts if not part.is_background])
        write_atomically(folder / f"{scene}.flac", encode_flac(audio, RATE))
        write_atomically(folder / f"{scene}.txt", labels.encode())
