"""Starting, stopping, resuming and removing studies. Audits share the last three."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from earmark.for_pages import (
    PAPER_SAMPLES,
    SCOPES,
    StartedStudy,
    limits,
    remove_study,
    resume_study,
    scope_cost,
    start_study,
    started_studies,
    stop_study,
)
from pages.parts import link, memory, notices, served
from pages.parts.text import alert, plain, remark

POLL_SECONDS = 1.0
Lister = Callable[[], list[StartedStudy]]


def awaited() -> set[Path]:
    """The studies that this tab has started, until they end."""
    return st.session_state.setdefault("awaited_studies", set())


def open_what_has_finished(started: list[StartedStudy]) -> None:
    for study in started:
        if study.folder in awaited() and study.state != "running":
            awaited().remove(study.folder)
            if study.state == "finished":
                link.change({**dict.fromkeys(link.OF_THE_STUDY), "study": study.folder.name})
                st.toast(plain(f"Finished, and now shown: {study.title}"), duration="long")


def show_starter() -> None:
    catalog = served.catalog()
    names, current = list(catalog.tasks), link.get("task")
    starter = st.expander("Run a study", key="study_starter", on_change="rerun")
    with starter, notices.errors_in_place():
        task = catalog.task(st.selectbox("Task to study", names, names.index(current) if current in names else 0))
        scope = st.radio("Methods", list(SCOPES), index=1)
        clips = st.number_input("Clips", 1, len(task.clips), len(task.clips))
        usual = None if task.file.tiling() else PAPER_SAMPLES
        samples = st.number_input("Samples for the paper's systems", 1, limits.SAMPLES, usual)
        if starter.open:
            with_own = bool(catalog.explainers)
            key = ("cost", task.path, scope, clips, samples)
            cost = partial(scope_cost, task, served.model(task.name), scope, clips, samples, with_own=with_own)
            remark(memory.remembered(key, cost))
        if st.button("Start", type="primary", help="It runs on even if you close this tab."):
            awaited().add(start_study(task, scope, clips, samples, catalog.explainer_specs))
            st.rerun()


def show_unfinished(started: list[StartedStudy], look_again: Lister = started_studies) -> None:
    running = {study.folder for study in started if study.state == "running"}
    st.fragment(_show_progress, run_every=POLL_SECONDS if running else None)(running, look_again)
    for study in started:
        if study.state in ("stopped", "failed"):
            with st.container(border=True):
                _show_ended(study)


def _show_progress(were_running: set[Path], look_again: Lister) -> None:
    running = [study for study in look_again() if study.state == "running"]
    if {study.folder for study in running} != were_running:
        link.rerun_from_timer()
    for study in running:
        with st.container(border=True):
            remark(study.title)
            text = f"{study.done} of {study.total} clips" if study.total else "Starting"
            st.progress(study.done / (study.total or 1), text)
            st.button("Stop", f"stop_{study.folder.name}", on_click=notices.attempt, args=(stop_study, study.folder))


def _show_ended(study: StartedStudy) -> None:
    def resume() -> None:
        notices.attempt(resume_study, study.folder)
        awaited().add(study.folder)

    remark(study.title)
    if study.state == "failed":
        alert(f"It failed. {study.reason}")
    else:
        alert(f"It was stopped after {study.done} of {study.total or 'its'} clips.", "warning")
    with st.container(horizontal=True):
        if study.request:
            st.button("Resume", f"resume_{study.folder.name}", on_click=resume)
        remove_button(study)


def remove_button(study: StartedStudy) -> None:
    def remove() -> None:
        notices.attempt(remove_study, study.folder)
        for key, belonging in (("study", link.OF_THE_STUDY), ("audit", link.OF_THE_AUDIT)):
            if link.get(key) == study.folder.name:
                link.change(dict.fromkeys((key, *belonging)))

    with st.popover("Remove", key=f"removal_{study.folder.name}"):
        st.button("Delete its results for good", f"remove_{study.folder.name}", on_click=remove, type="primary")
