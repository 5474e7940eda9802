"""A task: a model and the labelled clips to explain with it."""

import glob
import os
from collections import Counter
from functools import cached_property
from pathlib import Path

from earmark.base.arrays import random_stream
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder
from earmark.models.spec import ModelSpec
from earmark.reading.audio import READERS, recording_seconds
from earmark.reading.events import Event, folded, labelled
from earmark.reading.labels import Labels
from earmark.reading.labels.files import SUFFIXES, checked_events, events_for, read_labels
from earmark.reading.labels.matching import match_names
from earmark.tasks.recording import Recording
from earmark.tasks.task_file import read_task_file


def bundled_tasks() -> dict[str, Path]:
    return {path.stem: path for path in sorted((data_folder() / "tasks").glob("*.toml"))}


def load_task(task: str | Path) -> "Task":
    """Read a task file, or a bundled task by its name. Neither the model nor any audio is loaded yet."""
    path = bundled_tasks().get(str(task), Path(task))
    if not path.is_file():
        raise EarmarkError(f"There is no task file {task}. The bundled tasks are {listing(bundled_tasks())}.")
    return Task(path.resolve())


class Task:
    def __init__(self, path: Path) -> None:
        self.path, self.file = path, read_task_file(path)
        self.name = self.file.name or path.stem
        model = ModelSpec(self.file.model, self.file.outputs, self.file.sample_rate, self.file.classes, self.file.word)
        try:
            self.model = model.anchored(path.parent)
            self._recordings = _named(find_files(path.parent, self.file.clips, tuple(READERS)))
            self._label_files = find_files(path.parent, self.file.labels, SUFFIXES) if self.file.labels else []
        except (EarmarkError, OSError, ValueError, RuntimeError) as error:
            raise EarmarkError(f"{path}: {str(error).rstrip('.')}.") from error

    @cached_property
    def clips(self) -> list[str]:
        names = [name for name in self._recordings if not self.file.only_labelled or self._marked(self._events(name))]
        if not names:
            raise EarmarkError(f"{self.path}: no clip has an event with the label {self.file.label!r}.")
        return names

    @cached_property
    def unmatched(self) -> list[str]:
        """Sentences on the clips without labels, and the labels without clips."""
        if not self._label_files:
            return []
        used = {name for names in self._matches.values() for name in names}
        clips = [name for name, path in self._recordings.items() if str(path) not in self._matches]
        names = [name for name in self._table or self._sidecars if name not in used]
        return [
            f"{len(left)} {what}: {listing(Path(name).name for name in left)}."
            for left, what in ((clips, "clip(s) have no labels"), (names, "name(s) in the labels match no clip"))
            if left
        ]

    def recording(self, name: str) -> Recording:
        if name not in self._recordings:
            raise EarmarkError(f"The task {self.name!r} has no clip {name!r}. It has {listing(self._recordings)}.")
        path, file = self._recordings[name], self.file
        seconds = recording_seconds(path)
        events = self._events(name, seconds)
        start, end = self._excerpt(name, seconds, self._marked(events))
        true_class = self._true_class(path, events)
        return Recording(
            name, path, events, file.label, true_class, start, end, file.segment_seconds, file.event_seconds
        )

    def _marked(self, events: list[Event] | None) -> list[Event]:
        return (events or []) if self.file.label is None else labelled(events or [], self.file.label)

    def _true_class(self, path: Path, events: list[Event] | None) -> int | str | None:
        if self.file.target_from is None:
            return self.file.target
        if self.file.target_from == "folder":
            return path.parent.name
        if events is None:
            raise EarmarkError(f"{path.name} has no labels, so its true class is unknown.")
        marked = self._marked(events)
        if self.file.target_from == "count":
            return len(marked)
        if len({folded(event.label) for event in marked}) != 1:
            raise EarmarkError(f"{path.name} needs events of exactly one label to take its class from. Set `label`.")
        return marked[0].label

    def _excerpt(self, name: str, seconds: float, marked: list[Event]) -> tuple[float, float | None]:
        """A window that holds the first event, at a seeded place so that it is not always in the middle."""
        length = self.file.excerpt_seconds
        if length is None or seconds <= length:
            return 0.0, None
        start = 0.0
        if marked:
            first = min(marked, key=lambda event: event.start)
            lead = random_stream(0, "excerpt", name).uniform(0.1, 0.9) * max(length - (first.end - first.start), 0)
            start = int(min(max(first.start - lead, 0), seconds - length) * 100) / 100
        return start, start + length

    def _events(self, name: str, seconds: float | None = None) -> list[Event] | None:
        recording = str(self._recordings[name])
        if not (names := self._matches.get(recording)):
            return None
        if self._table:
            return checked_events(self._table, names, recording, seconds)
        files = [file for name in names for file in self._sidecars[name]]
        if len(files) > 1:
            raise EarmarkError(
                f"{name} has several label files: {listing(files)}. Set `labels` to a pattern like *.txt."
            )
        return events_for(self._read(files[0]), str(files[0]), recording, seconds)

    def _read(self, path: Path) -> Labels:
        return read_labels(path, tier=self.file.tier, label=self.file.label)

    @cached_property
    def _table(self) -> Labels:
        """The labels, if they are one file that names its clips or there is only one clip."""
        if len(self._label_files) != 1:
            return {}
        labels = self._read(self._label_files[0])
        if "" in labels and len(self._recordings) == 1:
            return {str(path): labels[""] for path in self._recordings.values()}
        return {} if "" in labels else labels

    @cached_property
    def _sidecars(self) -> dict[str, list[Path]]:
        """Label files by the clip that they are named after: x.txt, x.wav.csv or x.Table.1.selections.txt."""
        named: dict[str, list[Path]] = {}
        for path in self._label_files:
            named.setdefault(str(path.with_name(path.stem.split(".Table.")[0].removesuffix(".selections"))), []).append(
                path
            )
        return named

    @cached_property
    def _matches(self) -> dict[str, list[str]]:
        return match_names(map(str, self._recordings.values()), self._table or self._sidecars)


def find_files(base: Path, where: str, suffixes: tuple[str, ...]) -> list[Path]:
    """A file, the files under a folder, or a glob's matches. `~` and $VARIABLES are expanded."""
    pattern = os.path.expandvars(Path(where).expanduser())
    if (path := base / pattern).is_file():
        return [path]
    root, pattern = (path, "**/*") if path.is_dir() else (base, pattern)
    matches = (Path(os.path.normpath(root / match)) for match in glob.iglob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if not (files := sorted(match for match in matches if match.suffix.lower() in suffixes)):
        hint = " (an environment variable in it is not set)" if "$" in pattern else ""
        raise EarmarkError(f"found no {'/'.join(suffixes[:4])} or similar files in {where!r}{hint}.")
    return files


def _named(files: list[Path]) -> dict[str, Path]:
    """Names are paths below the files' common folder, without the suffix unless it tells two apart."""
    root = os.path.commonpath([file.parent for file in files])
    stems = Counter(file.with_suffix("") for file in files)
    shown = (file.with_suffix("") if stems[file.with_suffix("")] == 1 else file for file in files)
    return {name.relative_to(root).as_posix(): file for name, file in zip(shown, files, strict=True)}
