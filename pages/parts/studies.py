"""Choosing a stored study, and starting a new one."""

from pathlib import Path

import streamlit as st

from earmark.for_pages import (
    PAPER_SAMPLES,
    SCOPES,
    EarmarkError,
    Rankings,
    Study,
    StudyFolder,
    bundled_studies,
    limits,
    start_study,
    started_studies,
)
from pages.parts import link, memory, served
from pages.parts.text import alert, plain, remark

OF_THE_STUDY = ("system", "common", "preset")
BYTES_PER_ROW = 400


def pick_study() -> Study:
    """The user's own come first, and among them those of the task in Explore."""
    folders: dict[str, Path] = {}
    finished = [folder for folder, status in started_studies().items() if status.finished]
    bundled = sorted(bundled_studies().values(), key=lambda folder: folder.name != "drums")
    for folder in dict.fromkeys(path.resolve() for path in [*served.named_studies(), *finished, *bundled]):
        folders[folder.name if folder.name not in folders else f"{folder.name} ({len(folders) + 1})"] = folder
    task = link.get("task") or (None if served.named_studies() else next(iter(served.catalog().tasks)))
    matching = next((name for name, folder in folders.items() if _task_of(folder) == task), None)
    with st.sidebar:
        if unstudied := link.get("study") is None and matching is None and task in served.catalog().tasks:
            alert(f"The task {task!r} has no study yet. Start one under Run a study.", "info")
        name = link.choice(st.selectbox, "Study", "study", list(folders), matching, resets=OF_THE_STUDY)
        if unstudied:
            link.put("study", None)  # so that the task's own study shows once it is there
        _study_starter()
    study = load(folders[name])
    with st.sidebar:
        remark(f"Task {study.manifest.task}: {len(study.clips)} clip(s), {len(study.methods)} method(s).")
    return study


def load(folder: Path) -> Study:
    return memory.remembered(("study", _version(folder)), lambda: Study(folder), _size)


def rankings(study: Study, mask: str | None = None) -> Rankings:
    key = ("rankings", _version(study.folder.path), mask)
    return memory.remembered(key, lambda: Rankings(study, mask), lambda _: 2000 * len(study.clips) * len(study.systems))


def _size(study: Study) -> int:
    return BYTES_PER_ROW * len(study.clips) * len(study.methods)


def _version(folder: Path) -> tuple[object, ...]:
    return folder, *(path.stat().st_mtime_ns for path in sorted(folder.glob("[!.]*.*")))


def _task_of(folder: Path) -> str | None:
    try:
        return memory.remembered(("task of", _version(folder)), lambda: StudyFolder(folder).manifest().task)
    except EarmarkError:
        return None  # the message shows once that study is chosen


def _study_starter() -> None:
    tasks = served.catalog().tasks
    with st.expander("Run a study"):
        current = link.get("task")
        task = tasks[st.selectbox("Task to study", list(tasks), list(tasks).index(current) if current in tasks else 0)]
        scope = st.radio("Methods", list(SCOPES), index=1)
        clips = st.number_input("Clips", 1, len(task.clips), len(task.clips))
        samples = st.number_input("Samples for the paper's systems", 1, limits.SAMPLES, PAPER_SAMPLES)
        if st.button(
            "Start", type="primary", help="It runs on even if you close this tab. Starting it again resumes it."
        ):
            start_study(task, scope, clips, samples, served.catalog().explainer_specs)
    running = {folder for folder, status in started_studies().items() if status.running}
    st.fragment(_show_started, run_every=1.5 if running else None)(running)


def _show_started(were_running: set[Path]) -> None:
    for folder, status in started_studies().items():
        if status.running:
            st.progress(
                min(status.done / (status.total or 1), 1.0),
                plain(f"{status.name}: {status.done} of {status.total} clips"),
            )
        elif folder in were_running:
            st.rerun()
        elif not status.finished:
            alert(f"{status.name} stopped early. {status.message or 'Start it again to resume it.'}", "warning")
