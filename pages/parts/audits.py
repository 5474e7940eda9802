"""Choosing a stored audit, and starting one."""

from pathlib import Path

import streamlit as st

from earmark.for_pages import (
    FILE_NAME,
    Audit,
    EarmarkError,
    StartedStudy,
    Task,
    audit_cost,
    bundled_audits,
    start_audit,
    started_audits,
)
from pages.parts import link, memory, notices, served, study_runs
from pages.parts.text import remark

TWINS = {"hans": "hans-twin"}


def pick_audits() -> tuple[Audit, Audit | None]:
    """One, and maybe another beside it. An audit under way is offered as soon as it has the model's answers."""
    started = started_audits()
    answered = {each.folder.resolve(): each for each in started if _has_answers(each.folder)}
    _open_what_has_answers(answered)
    folders: dict[str, Path] = {}
    for folder in dict.fromkeys(
        path.resolve() for path in [*served.named_audits(), *bundled_audits().values(), *answered]
    ):
        folders[folder.name if folder.name not in folders else f"{folder.name} ({len(folders) + 1})"] = folder

    def title(name: str) -> str:
        return answered[folders[name]].title if folders[name] in answered else name

    with st.sidebar:
        name = link.choice(st.selectbox, "Audit", "audit", list(folders), resets=link.OF_THE_AUDIT, format_func=title)
        others = {"none": "No other"} | {other: title(other) for other in folders if other != name}
        usual = TWINS.get(name) if folders[name] in bundled_audits().values() else None
        beside = link.choice(st.selectbox, "Beside", "beside", list(others), usual, format_func=others.get)
        if folders[name] in answered and answered[folders[name]].state == "finished":
            study_runs.remove_button(answered[folders[name]])
        _show_starter()
        study_runs.show_unfinished(started, _started_and_watched)
    return _load(folders[name]), None if beside == "none" else _load(folders[beside])


def task_of(audit: Audit) -> Task | None:
    catalog = served.catalog()
    return catalog.task(audit.file.task) if audit.file.task in catalog.tasks else None


def title_of(audit: Audit) -> str:
    task = task_of(audit)
    return f"Task {audit.file.task}. {task.file.about if task else ''}".strip()


def _load(folder: Path) -> Audit:
    status = (folder / FILE_NAME).stat()
    return memory.remembered(
        ("audit", folder, status.st_mtime_ns), lambda: Audit(folder), lambda _: 20 * status.st_size
    )


def _has_answers(folder: Path) -> bool:
    try:
        return bool(_load(folder).clips)
    except EarmarkError, OSError:
        return False


def _open_what_has_answers(answered: dict[Path, StartedStudy]) -> None:
    for folder in study_runs.awaited() & {each.folder for each in answered.values()}:
        study_runs.awaited().remove(folder)
        link.change({**dict.fromkeys(link.OF_THE_AUDIT), "audit": folder.name})


def _started_and_watched() -> list[StartedStudy]:
    """For the progress bars, which also redraw the page once an awaited audit has answers."""
    started = started_audits()
    if any(each.folder in study_runs.awaited() and _has_answers(each.folder) for each in started):
        link.rerun_from_timer()
    return started


def _show_starter() -> None:
    catalog = served.catalog()
    names, current = list(catalog.tasks), link.get("task")
    starter = st.expander("Run an audit", key="audit_starter", on_change="rerun")
    with starter, notices.errors_in_place():
        task = catalog.task(st.selectbox("Task to audit", names, names.index(current) if current in names else 0))
        if starter.open:
            remark(memory.remembered(("audit cost", task.path), lambda: audit_cost(task, served.model(task.name))))
        if st.button("Start", type="primary", help="It runs on even if you close this tab."):
            study_runs.awaited().add(start_audit(task))
            st.rerun()
