"""Choose the excerpts of the `birds` and `keyword` tasks: python -m benchmarks.excerpts

The rules are fixed, and no explainer has a say. The birds' species are model-labelled: they are BirdNET's own.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import earmark
from benchmarks.real_models import birdnet
from earmark.base.arrays import random_stream
from earmark.base.folders import data_folder
from earmark.base.names import short_name
from earmark.base.storage import write_atomically
from earmark.reading.audio import recording_seconds
from earmark.reading.events import Event, labelled
from earmark.reading.labels.writing import csv_table
from earmark.tasks.task_file import read_task_file
from training.splits import recordings

SECOND_MINUTE = 60
# The recordings to report on are quieter and shorter, so all their faint detections are needed too.
TO_DEVELOP, TO_REPORT, OF_A_SPECIES = 0.5, 0.1, 3
WORD_EXCERPT_SECONDS, OF_A_WORD = 2, {"keyword": 4, "keyword-dev": 2}


def _scan(model: earmark.Model, name: str) -> earmark.Scan:
    return earmark.scan(model, recordings() / "birds" / f"{name}.flac")


def _named(events: list[Event], recording: str) -> list[Event]:
    renamed = (replace(event, label=short_name(event.label), recording=recording) for event in events)
    return sorted(renamed, key=lambda event: event.start)


def birds_to_develop_on(model: earmark.Model) -> Iterator[Event]:
    """The surest few of each species in each recording."""
    for name in ("dawn_60s", "soundscape_120s", "trill_3s"):
        taken, kept = Counter[str](), []
        for event in _scan(model, name).detections(TO_DEVELOP):
            if event.end <= SECOND_MINUTE and taken[event.label] < OF_A_SPECIES:
                taken[event.label] += 1
                kept.append(event)
        yield from _named(kept, name)


def birds_to_report_on(model: earmark.Model) -> Iterator[Event]:
    """Drawn boxes are few, so in their recording every window counts, also one that overlaps a surer one."""
    chorus, windows = _scan(model, "chorus_10s"), []
    for species in dict.fromkeys(event.label for event in chorus.detections(TO_REPORT)):
        for start, probability in zip(chorus.starts.round(2).tolist(), chorus.probabilities(species), strict=True):
            if probability >= TO_REPORT:
                windows.append(Event(start, start + chorus.window, species, confidence=probability))
    yield from _named(windows, "chorus_10s")
    found = _scan(model, "soundscape_120s").detections(TO_REPORT)
    yield from _named([event for event in found if event.start >= SECOND_MINUTE], "soundscape_120s")


def word_excerpts(task_name: str) -> Iterator[Event]:
    """Each word's first few occurrences, at seeded places. The words are the commonest of four letters or more."""
    task = read_task_file(data_folder() / "tasks" / f"{task_name}.toml")
    words, taken = tuple(str(task.word).split(", ")), Counter[str]()
    for path in sorted((recordings() / "speech").glob(str(task.clips))):
        latest = recording_seconds(path) - WORD_EXCERPT_SECONDS
        for word in labelled(earmark.load_events(path.with_suffix(".TextGrid"), tier=task.tier), words):
            if taken[word.label] < OF_A_WORD[task_name]:
                taken[word.label] += 1
                share = random_stream(0, "word", path.stem, word.start).uniform(0.2, 0.8)
                lead = share * (WORD_EXCERPT_SECONDS - (word.end - word.start))
                start = int(min(max(word.start - lead, 0), latest) * 100) / 100
                yield Event(start, start + WORD_EXCERPT_SECONDS, word.label, recording=path.stem)


def main() -> None:
    model = birdnet()
    tables = {"birds": birds_to_report_on(model), "birds-dev": birds_to_develop_on(model)}
    for name, events in (tables | {name: word_excerpts(name) for name in OF_A_WORD}).items():
        rows = [line.rpartition(",")[0] for line in csv_table(list(events)).splitlines()]  # without the confidence
        write_atomically(data_folder() / "tasks" / "excerpts" / f"{name}.csv", "\n".join([*rows, ""]).encode())


if __name__ == "__main__":
    main()
