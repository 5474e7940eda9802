"""A task: a model and the labelled recordings to explain with it."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from earmark.base.arrays import random_stream
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder
from earmark.base.names import folded, name_forms, printable
from earmark.base.user_code import python_target
from earmark.explaining.own_explainer import anchored_spec
from earmark.reading.audio import recording_seconds
from earmark.reading.events import Event, labelled
from earmark.reading.finding import find_files, named_files
from earmark.reading.labels import LabelOptions
from earmark.reading.labels.files import SUFFIXES
from earmark.reading.track import READERS
from earmark.tasks.fetching.sources import NotFetched, source_folder
from earmark.tasks.label_set import LabelSet
from earmark.tasks.recording import Recording
from earmark.tasks.task_file import read_task_file

CONTEXT_SECONDS = 1.0  # on either side of an event, where neither the task nor the model sets a length


def bundled_tasks() -> dict[str, Path]:
    return {path.stem: path for path in sorted((data_folder() / "tasks").glob("*.toml"))}


def load_task(task: str | Path) -> Task:
    """Read a task file. Neither the model nor any audio is loaded yet.

    Parameters
    ----------
    task : str or Path
        A TOML file that names a model, clips and labels; or a bundled task's name.

    Returns
    -------
    Task
        For `run_study` and `export_stars`. Its ``clips`` are the recordings' names.

    Examples
    --------
    >>> earmark.load_task("drums").clips[:2]
    ['drums-001', 'drums-002']
    """
    path = bundled_tasks().get(str(task), Path(task))
    if not path.is_file():
        raise EarmarkError(f"There is no task file {task}. The bundled tasks are {listing(bundled_tasks())}.")
    return Task(path.resolve())


class Task:
    def __init__(self, path: Path) -> None:
        self.path, self.file = path, read_task_file(path)
        self.name = self.file.name or printable(path.stem)
        try:
            base = path.parent if self.file.source is None else source_folder(self.file.source)
            self.file.tiling()  # so that a mistake is reported now
            self.model = self.file.model_spec.anchored(path.parent if python_target(self.file.model) else base)
            self.explainers = [anchored_spec(spec, path.parent) for spec in self.file.explainers]
            places = [self.file.clips] if isinstance(self.file.clips, str) else self.file.clips
            self._paths = named_files(
                sorted({file for place in places for file in find_files(base, place, tuple(READERS))})
            )
            label_files = find_files(base, self.file.labels, SUFFIXES) if self.file.labels else []
            excerpt_files = find_files(path.parent, self.file.excerpts, SUFFIXES) if self.file.excerpts else []
        except NotFetched:
            raise
        except (EarmarkError, OSError, ValueError, RuntimeError) as error:
            raise EarmarkError(f"{path}: {str(error).rstrip('.')}.") from error
        self._label_files = [*label_files, *excerpt_files]
        self._excerpts = LabelSet(excerpt_files, self._paths, LabelOptions())
        self._labels = LabelSet(label_files, self._paths, self.file.label_options)
        self._read_once = [path, *excerpt_files, *(label_files if len(label_files) == 1 else [])]
        self._version = _version(self._read_once)

    @property
    def is_outdated(self) -> bool:
        """Whether the task file or its label table has changed since it was read."""
        return _version(self._read_once) != self._version

    def labels_digest(self) -> str:
        """Of the task file and all its label files, as they are now."""
        files = (self.path, *self._label_files)
        return _content_digest(files, _version(files))

    def clips_digest(self) -> str:
        """Of the recordings' names, sizes and times."""
        return hashlib.sha256(repr((list(self._paths), _version(list(self._paths.values())))).encode()).hexdigest()[:16]

    @cached_property
    def clips(self) -> list[str]:
        """The names of what a study takes. This also checks the labels, where a mistake would spoil every clip."""
        self._labels.check(str(self.path))
        return list(self._examples) or self._whole_recordings

    @cached_property
    def names(self) -> list[str]:
        """All that can be explained: the clips and, before any `excerpts`, the recordings that those are of."""
        return [*self._whole_recordings, *self.clips] if self.file.excerpts else self.clips

    @cached_property
    def _whole_recordings(self) -> list[str]:
        if not self.file.only_labelled:
            return list(self._paths)
        names = [name for name in self._paths if self._marked(self._labels.events(name))]
        if not names:
            raise EarmarkError(f"{self.path}: no clip has an event.")
        return names

    @cached_property
    def _examples(self) -> dict[str, tuple[str, Event]]:
        """For `each_event` and `excerpts`: the recording and the event, by the example's name."""
        if not (self.file.each_event or self.file.excerpts):
            return {}
        examples = {}
        for name in self._paths:
            events = self._excerpts.events(name) if self.file.excerpts else self._marked(self._labels.events(name))
            for event in events or []:
                title = f"{name} at {event.start:.2f} s, {event.label}"
                copies = (f"{title} ({number})" for number in itertools.count(2))
                examples[next(each for each in itertools.chain([title], copies) if each not in examples)] = name, event
        if not examples:
            raise EarmarkError(f"{self.path}: no clip has an {'excerpt' if self.file.excerpts else 'event'}.")
        return examples

    @cached_property
    def _window_seconds(self) -> float | None:
        return self.model.load().window_seconds

    @property
    def unmatched(self) -> list[str]:
        """Sentences on the clips without labels, and the labels without clips."""
        return self._labels.unmatched + self._excerpts.unused

    def recording(self, name: str, over: str | None = None) -> Recording:
        if name not in self._examples and (self.file.each_event or name not in self._paths):
            known = self._examples or self._paths
            raise EarmarkError(f"The task {self.name!r} has no clip {name!r}. It has {listing(known)}.")
        of_file, event = self._examples.get(name, (name, None))
        path, file = self._paths[of_file], self.file
        seconds = recording_seconds(path)
        events = self._with_classes(self._labels.events(of_file, seconds))
        label: str | tuple[str, ...] | None = event.label if event else file.label
        end: float | None
        if event and file.excerpts:
            start, end, label = event.start, event.end, name_forms(event.label)
        elif event:
            length = file.excerpt_seconds or self._window_seconds or event.end - event.start + 2 * CONTEXT_SECONDS
            start, end = _excerpt(name, seconds, length, [event])
        else:
            start, end = _excerpt(name, seconds, file.excerpt_seconds, self._marked(events))
        recording = Recording(
            name,
            path,
            events,
            label,
            stated_class=file.target,
            class_from=None if event or file.target_from == "folder" else file.target_from,
            label_classes=tuple(file.label_classes.items()),
            start=start,
            end=end,
            tiling=file.tiling(over),
            auc_of_size=file.auc_of_size,
            channel=file.channel,
            segment_seconds=file.segment_seconds,
            event_seconds=file.event_seconds,
        )
        if event or file.target_from == "folder":
            return replace(
                recording, stated_class=recording.class_of(event.label if event else printable(path.parent.name))
            )
        if recording.class_from and events is None:
            raise EarmarkError(f"{path.name} has no labels, so its true class is unknown.")
        if recording.class_from and recording.true_class is None:
            raise EarmarkError(f"{path.name} needs events of exactly one label to take its class from. Set `label`.")
        return recording

    def _marked(self, events: list[Event] | None) -> list[Event]:
        if self.file.label is None:
            return events or []
        return labelled(events or [], self.file.label)

    def _with_classes(self, events: list[Event] | None) -> list[Event] | None:
        """An event whose label stands for a class is also found by that class's name."""
        classes = {folded(label): name for label, name in self.file.label_classes.items()}
        if events is None or not classes:
            return events
        names = (classes.get(folded(event.label), event.label) for event in events)
        return [replace(event, aliases=(*event.aliases, name)) for event, name in zip(events, names, strict=True)]


def _excerpt(name: str, seconds: float, length: float | None, marked: list[Event]) -> tuple[float, float | None]:
    """A window that holds the first event, at a seeded place so that it is not always in the middle."""
    if length is None or seconds <= length:
        return 0.0, None
    start = 0.0
    if marked:
        first = min(marked, key=lambda event: event.start)
        lead = random_stream(0, "excerpt", name).uniform(0.1, 0.9) * max(length - (first.end - first.start), 0)
        start = int(min(max(first.start - lead, 0), seconds - length) * 100) / 100
    return start, start + length


def _version(files: Sequence[Path]) -> tuple[object, ...]:
    statuses = [file.stat() if file.exists() else None for file in files]
    return tuple(status and (status.st_mtime_ns, status.st_size) for status in statuses)


@lru_cache(maxsize=16)
def _content_digest(files: tuple[Path, ...], version: object) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes() if file.exists() else b"")
    return digest.hexdigest()[:16]
