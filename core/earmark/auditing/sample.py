"""Which of a task's clips an audit takes, and their true classes."""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

from earmark.base.errors import EarmarkError
from earmark.explaining.queries import NO_CLASS
from earmark.models.model import Model, class_index
from earmark.reading.events import overlapping
from earmark.reading.tiling import TIME
from earmark.study.manifest import recording_digest
from earmark.tasks.recording import Recording
from earmark.tasks.task import Task

UNSORTED_FACTOR = 10  # clips without a true class are taken as if they were of so many classes


@dataclass
class Sample:
    recordings: list[Recording] = field(default_factory=list)  # shuffled, but always in the same way
    true: dict[str, list[int] | None] = field(default_factory=dict)
    other_names: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)


def take_sample(task: Task, model: Model, classes: tuple[str, ...], per_class: int) -> Sample:
    sample, taken, index_of = Sample(), Counter[object](), cache(partial(_index, classes))
    for name in sorted(task.clips, key=lambda name: hashlib.sha256(name.encode()).digest()):
        folder = name.rpartition("/")[0]
        if task.file.target_from == "folder" and taken[folder] >= per_class:
            continue  # without opening it, which would take long in a large folder
        try:
            recording = task.recording(name, TIME)
            recording = recording.opening(model) if recording.class_from == "count" else recording
            true = _true_classes(recording, model, classes, index_of)
            groups = [None] if true is None else true or [NO_CLASS]
            if min(taken[group] for group in groups) < per_class * (UNSORTED_FACTOR if true is None else 1):
                sample.recordings.append(heard := _as_heard(recording, model, true))
                if heard.chosen_from and not _picks_one(model, classes):  # it cannot miss what lies outside
                    true = _true_classes(replace(recording, start=heard.start, end=heard.end), model, classes, index_of)
                sample.true[name] = true
                sample.other_names |= {str(each) for each in _true_names(recording) or [] if index_of(each) is None}
                taken.update([folder, *groups])
        except EarmarkError as error:
            sample.failed[name] = str(error)
    return sample


def audio_digest(recording: Recording) -> str:
    """Of its sound alone."""
    return recording_digest(
        Recording("", recording.source, start=recording.start, end=recording.end, channel=recording.channel)
    )


def _true_classes(
    recording: Recording, model: Model, classes: tuple[str, ...], index_of: Callable[[int | str], int | None]
) -> list[int] | None:
    """Only to a model that may hear no class at all can a clip be of none."""
    names = _true_names(recording)
    if names is None:
        return None
    if not _picks_one(model, classes):
        names += _event_names(recording)  # other sounds in the clip are no false alarms
    true = sorted({index for index in map(index_of, names) if index is not None})
    if not _picks_one(model, classes) or len(true) == 1:
        return true
    return None if recording.true_class is None else [class_index(classes, recording.true_class)]


def _picks_one(model: Model, classes: tuple[str, ...]) -> bool:
    return model.picks_one_class and len(classes) > 1


def _as_heard(recording: Recording, model: Model, true: list[int] | None) -> Recording:
    return replace(recording, stated_class=true[0] if true else None, class_from=None).at_best_window(model)


def _true_names(recording: Recording) -> list[int | str] | None:
    """The task's true class; or else the labels of the events."""
    if recording.true_class is not None:
        return [recording.true_class]
    return None if recording.events is None else _event_names(recording)


def _event_names(recording: Recording) -> list[int | str]:
    heard = overlapping(recording.events or [], recording.start, recording.end or float("inf"))
    return [recording.class_of(event.label) for event in heard]


def _index(classes: tuple[str, ...], name: int | str) -> int | None:
    with contextlib.suppress(EarmarkError):
        return class_index(classes, name)
    return None
