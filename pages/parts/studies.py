"""Choosing a stored study."""

from collections.abc import Callable, Hashable
from pathlib import Path

import streamlit as st

from earmark.for_pages import (
    FIRST_TASK,
    EarmarkError,
    Rankings,
    StartedStudy,
    Study,
    StudyFolder,
    bundled_studies,
    counted,
    rankings_of,
    started_studies,
)
from pages.parts import link, memory, served, study_runs
from pages.parts.text import alert, remark

BYTES_PER_ROW = 400


def pick_study() -> Study:
    """A task's usual study is one named on the command line, or the bundled one; failing those, the latest."""
    started = started_studies()
    study_runs.open_what_has_finished(started)
    finished = {study.folder.resolve(): study for study in started if study.state == "finished"}
    bundled = sorted(bundled_studies().values(), key=lambda folder: folder.name != FIRST_TASK)
    folders: dict[str, Path] = {}
    for folder in dict.fromkeys(path.resolve() for path in [*served.named_studies(), *bundled, *finished]):
        folders[folder.name if folder.name not in folders else f"{folder.name} ({len(folders) + 1})"] = folder
    task = link.get("task") or (None if served.named_studies() else next(iter(served.catalog().tasks)))
    usual = next((name for name, folder in folders.items() if _task_of(folder) == task), None)

    def title(name: str) -> str:
        return finished[folders[name]].title if folders[name] in finished else name

    with st.sidebar:
        unstudied = link.get("study") is None and usual is None and task in served.catalog().tasks
        with st.container():
            if unstudied:
                alert(f"The task {task!r} has no study yet. Start one under Run a study.", "info")
        name = link.choice(
            st.selectbox, "Study", "study", list(folders), usual, resets=link.OF_THE_STUDY, format_func=title
        )
        if unstudied:
            link.put("study", None)  # so that the task's own study shows once it is there
        about = st.container()
        study_runs.show_starter()
        study_runs.show_unfinished(started)
    with about:
        if folders[name] in finished:
            _describe_started(finished[folders[name]])
    study = load(folders[name])
    if folders[name] not in finished:
        sizes = f"{counted(len(study.clips), 'clip')}, {counted(len(study.methods), 'method')}"
        with about:
            remark(f"Task {study.manifest.task}: {sizes}.")
    return study


def _describe_started(study: StartedStudy) -> None:
    remark(study.title)
    catalog, request = served.catalog(), study.request
    if (
        request
        and request.task in catalog.tasks
        and catalog.task(request.task).labels_digest() != request.labels_digest
    ):
        alert("The task or its labels have changed since. Run a study again for current scores.", "warning")
    study_runs.remove_button(study)


def load(folder: Path) -> Study:
    return memory.remembered(("study", _version(folder)), lambda: Study(folder), _size)


def rankings(study: Study, mask: str | None = None, *, whole_sounds: bool = False) -> Rankings:
    key = ("rankings", _version(study.folder.path), mask, whole_sounds)
    size = 2000 * len(study.clips) * len(study.systems)
    return memory.remembered(key, lambda: rankings_of(study, mask, whole_sounds=whole_sounds), lambda _: size)


def derived[T](compute: Callable[..., T], rankings: Rankings, *arguments: Hashable) -> T:
    """`compute(rankings, *arguments)`, made once."""
    key = (compute, _version(rankings.study.folder.path), rankings.mask, rankings.study.whole_sounds, arguments)
    return memory.remembered(key, lambda: compute(rankings, *arguments))


def _size(study: Study) -> int:
    return BYTES_PER_ROW * len(study.clips) * len(study.methods)


def _version(folder: Path) -> tuple[object, ...]:
    return folder, *(path.stat().st_mtime_ns for path in sorted(folder.glob("[!.]*.*")))


def _task_of(folder: Path) -> str | None:
    try:
        return memory.remembered(("task of", _version(folder)), lambda: StudyFolder(folder).manifest().task)
    except EarmarkError:
        return None  # the message shows once that study is chosen
