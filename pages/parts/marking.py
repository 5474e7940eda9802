"""Marking and correcting events. Changes last as long as the tab, and can be downloaded."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from earmark.base.errors import EarmarkError
from earmark.reading.audio import recording_seconds
from earmark.reading.events import Event
from earmark.reading.labels.files import audacity_labels, checked_events
from earmark.tasks.recording import Recording
from earmark.views.report import Report
from pages.parts.text import alert, remark


def _key(recording: Recording) -> Hashable:
    return getattr(recording.source, "file_id", recording.source), tuple(recording.events or ())


def _marks() -> dict[Hashable, list[Event]]:
    return st.session_state.setdefault("marks", {})


def with_marks(original: Recording) -> Recording:
    return replace(original, events=_marks().get(_key(original), original.events))


def edited(recording: Recording) -> bool:
    return any(events is recording.events for events in _marks().values())


def mark(original: Recording, report: Report, span: Event) -> None:
    """The new event joins the ground truth."""
    label = original.label or (report.truth[0].label if report.truth else report.result.target_name)
    _marks()[_key(original)] = [*(report.recording.events or []), replace(span, label=label)]


def edit_events(original: Recording) -> None:
    import pandas as pd

    events = with_marks(original).events or []
    remark("Choose Mark in the player and drag, or edit this table. Links and stars keep the task's own labels.")
    table = pd.DataFrame([(event.start, event.end, event.label) for event in events], columns=["start", "end", "label"])
    table = table.astype({"start": float, "end": float, "label": str})
    edited = st.data_editor(table, num_rows="dynamic", hide_index=True, key=f"events_{hash((_key(original), *events))}")
    try:
        rows = enumerate(edited.dropna(subset=["start", "end"]).fillna("").itertuples(index=False), 1)
        corrected = [Event(start, end, label, f"Row {number}") for number, (start, end, label) in rows]
        if corrected != events:
            _marks()[_key(original)] = checked_events({"": corrected}, [""], "", recording_seconds(original.source))
            st.rerun()
    except EarmarkError as error:
        alert(error)
    with st.container(horizontal=True):
        name = f"{PurePath(original.name).stem}.txt"
        st.download_button("Download as Audacity labels", audacity_labels(events), name, on_click="ignore")
        if _key(original) in _marks() and st.button("Undo my changes"):
            del _marks()[_key(original)]
            st.rerun()
