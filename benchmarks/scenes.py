"""Draw the recipe of the `sounds` task's scenes, and list the files that it needs: python -m benchmarks.scenes

No explainer has a say. A target is any event that YAMNet recognises alone, whether or not it does so in the scene.
"""

import csv
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_closing

import earmark
from benchmarks.fetched import yamnet_file
from earmark.base.arrays import Waveform, random_stream
from earmark.base.folders import data_folder
from earmark.tasks.fetching.sources import find_source
from earmark.tasks.scenes import RATE, SECONDS, Part, recipe_path
from earmark.tasks.task_file import read_task_file
from training.splits import recordings

PARTS = {"develop": (4, 6), "report": (5, 10)}  # the fold of ESC-10, and the scenes of each class
BACKGROUNDS = ("rain", "sea_waves", "fire")
FRAME, PAUSE_FRAMES = RATE // 50, 10  # a shorter pause is a part of its event
SHORTEST, LONGEST, LEAST_GAP = 0.3, 1.5, 0.3  # seconds
EVENT_RANGE, BACKGROUND_RANGE = 30, 15  # dB: how far a sound may fall below its peak, or its mean, and still go on
ENERGY_IN_BOX = 0.999
TARGET_DECIBELS, LOUDER_BY, QUIETER_BY = -26, (3, 9), (12, 22)
YAMNET = "tensorflow_lite_support/cc/test/testdata/task/audio/yamnet_audio_classifier_with_metadata.tflite"


@cache
def sound_of(file: str) -> Waveform:
    return np.asarray(earmark.load_audio(recordings() / "esc10" / file, sample_rate=RATE))


def files_of(kind: str, fold: int) -> list[str]:
    return [f"{kind}/{path.name}" for path in sorted((recordings() / "esc10" / kind).glob(f"{fold}-*.ogg"))]


def frame_decibels(audio: Waveform) -> np.ndarray:
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    return 20 * np.log10(frames.std(axis=1) + 1e-9)


def events_in(file: str) -> Iterator[Part]:
    """The file's loud stretches, each placed at the start of a scene."""
    levels = frame_decibels(sound_of(file))
    loud = np.pad(levels > levels.max() - EVENT_RANGE, PAUSE_FRAMES)
    joined = binary_closing(loud, np.ones(PAUSE_FRAMES))[PAUSE_FRAMES:-PAUSE_FRAMES]
    bounds = np.flatnonzero(np.diff(joined, prepend=False, append=False))
    for first, last in bounds.reshape(-1, 2) * FRAME / RATE:
        seconds = round(min(last - first, LONGEST), 2)
        if seconds >= SHORTEST:
            cut = sound_of(file)[round(first * RATE) :][: round(seconds * RATE)]
            energy = np.cumsum(np.abs(np.fft.rfft(cut * np.hanning(len(cut)))) ** 2)
            shares = np.array([1 - ENERGY_IN_BOX, 1 + ENERGY_IN_BOX]) / 2
            low, high = np.fft.rfftfreq(len(cut), 1 / RATE)[np.searchsorted(energy, shares * energy[-1])].round(-1)
            yield Part("", file, round(first, 2), 0, seconds, low, high, TARGET_DECIBELS)


def backgrounds(fold: int) -> list[Part]:
    """Those that go on for the whole scene."""
    files = [file for kind in BACKGROUNDS for file in files_of(kind, fold)]
    levels = {file: frame_decibels(sound_of(file)) for file in files}
    steady = [file for file in files if np.quantile(levels[file], 0.02) > levels[file].mean() - BACKGROUND_RANGE]
    return [Part("", file, 0, 0, SECONDS, 0, RATE / 2, 0) for file in steady]


def placed(parts: Sequence[Part], rng: np.random.Generator) -> list[Part]:
    """At random times and in a random order, with a gap between them."""
    order = rng.permutation(len(parts))
    free = SECONDS - sum(part.end for part in parts) - LEAST_GAP * (len(parts) - 1)
    moved, taken = list(parts), 0.0
    for index, lead in zip(order, np.sort(rng.uniform(0, free, len(parts))), strict=True):
        start = round(np.floor((lead + taken) * 100) / 100, 2)
        moved[index] = replace(parts[index], start=start, end=round(start + parts[index].end, 2))
        taken += parts[index].end + LEAST_GAP
    return moved


def scenes(name: str, fold: int, each: int, yamnet: earmark.Model, classes: dict[str, str]) -> Iterator[Part]:
    def is_recognised(event: Part, kind: str) -> bool:
        return bool(yamnet(event.sound(sound_of(event.file))[None])[0, (yamnet.classes or ()).index(classes[kind])] > 0)

    events = {kind: [list(events_in(file)) for file in files_of(kind, fold)] for kind in classes}
    grounds = backgrounds(fold)
    for kind in classes:
        by_file = [kept for own in events[kind] if (kept := [event for event in own if is_recognised(event, kind)])]
        others = [own for other in classes if other != kind for own in events[other] if own]
        for number in range(each):
            rng = random_stream(0, "scene", name, kind, number)
            choices = (by_file[number % len(by_file)], others[rng.integers(len(others))], grounds)
            target, other, ground = (own[rng.integers(len(own))] for own in choices)
            other = replace(other, decibels=round(TARGET_DECIBELS + rng.uniform(*LOUDER_BY), 1))
            ground = replace(ground, decibels=round(TARGET_DECIBELS - rng.uniform(*QUIETER_BY), 1))
            for part in (*placed([target, other], rng), ground):
                yield replace(part, scene=f"{name}/{kind}/{kind}-{number + 1:02}")


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)


def main() -> None:
    graph = yamnet_file()
    yamnet = earmark.load_model(graph, outputs="probabilities", pool="max")
    classes = read_task_file(data_folder() / "tasks" / "sounds.toml").label_classes
    parts = [part for name, sizes in PARTS.items() for part in scenes(name, *sizes, yamnet, classes)]
    write_csv(recipe_path(), [[field.name for field in fields(Part)], *map(astuple, parts)])
    names = {part.file: f"esc10/{part.file}" for part in parts} | {"README.txt": "README.txt"}
    published = find_source("esc10").rows()
    files = [(row | {"name": names[row["name"]]}).values() for row in published if row["name"] in names]
    model = ["yamnet.tflite", "yamnet", YAMNET, graph.stat().st_size, hashlib.sha256(graph.read_bytes()).hexdigest()]
    write_csv(data_folder() / "sources" / "sounds.csv", [published[0].keys(), model, *files])


if __name__ == "__main__":
    main()
