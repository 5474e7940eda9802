"""A task: a model and the labelled recordings to explain with it."""

import glob
import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from earmark.base.arrays import random_stream
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder
from earmark.base.names import printable
from earmark.explaining.own_explainer import anchored_spec
from earmark.reading.audio import recording_seconds
from earmark.reading.events import Event, labelled
from earmark.reading.labels.files import SUFFIXES
from earmark.reading.track import READERS
from earmark.tasks.label_set import LabelSet
from earmark.tasks.recording import Recording
from earmark.tasks.task_file import read_task_file


def bundled_tasks() -> dict[str, Path]:
    return {path.stem: path for path in sorted((data_folder() / "tasks").glob("*.toml"))}


def load_task(task: str | Path) -> "Task":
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
            self.model = self.file.model_spec.anchored(path.parent)
            self.explainers = [anchored_spec(spec, path.parent) for spec in self.file.explainers]
            self._paths = _named(find_files(path.parent, self.file.clips, tuple(READERS)))
            label_files = find_files(path.parent, self.file.labels, SUFFIXES) if self.file.labels else []
        except (EarmarkError, OSError, ValueError, RuntimeError) as error:
            raise EarmarkError(f"{path}: {str(error).rstrip('.')}.") from error
        self._label_files = label_files
        self._labels = LabelSet(label_files, self._paths, self.file.label_options)
        self._read_once = [path, *label_files] if len(label_files) == 1 else [path]
        self._version = _version(self._read_once)

    @property
    def is_outdated(self) -> bool:
        """Whether the task file or its label table has changed since it was read."""
        return _version(self._read_once) != self._version

    def labels_digest(self) -> str:
        """Of the task file and all its label files, as they are now."""
        files = (self.path, *self._label_files)
        return _content_digest(files, _version(files))

    @cached_property
    def clips(self) -> list[str]:
        """The recordings' names. This also checks the labels, where a mistake would spoil every clip."""
        self._labels.check(str(self.path))
        if not self.file.only_labelled:
            return list(self._paths)
        names = [name for name in self._paths if self._marked(self._labels.events(name))]
        if not names:
            raise EarmarkError(f"{self.path}: no clip has an event.")
        return names

    @property
    def unmatched(self) -> list[str]:
        """Sentences on the clips without labels, and the labels without clips."""
        return self._labels.unmatched

    def recording(self, name: str) -> Recording:
        if name not in self._paths:
            raise EarmarkError(f"The task {self.name!r} has no clip {name!r}. It has {listing(self._paths)}.")
        path, file = self._paths[name], self.file
        seconds = recording_seconds(path)
        events = self._labels.events(name, seconds)
        start, end = self._excerpt(name, seconds, self._marked(events))
        recording = Recording(
            name,
            path,
            events,
            file.label,
            stated_class=printable(path.parent.name) if file.target_from == "folder" else file.target,
            class_from=None if file.target_from == "folder" else file.target_from,
            start=start,
            end=end,
            auc_of_size=file.auc_of_size,
            channel=file.channel,
            segment_seconds=file.segment_seconds,
            event_seconds=file.event_seconds,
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


def _version(files: Sequence[Path]) -> tuple[object, ...]:
    statuses = [file.stat() if file.exists() else None for file in files]
    return tuple(status and (status.st_mtime_ns, status.st_size) for status in statuses)


@lru_cache(maxsize=16)
def _content_digest(files: tuple[Path, ...], version: object) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes() if file.exists() else b"")
    return digest.hexdigest()[:16]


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
    named: dict[str, Path] = {}
    for file in files:
        shown = file.with_suffix("") if stems[file.with_suffix("")] == 1 else file
        if named.setdefault(printable(shown.relative_to(root).as_posix()), file) != file:
            raise EarmarkError(f"two files are named {file.name}, in different encodings. Rename one.")
    return named
