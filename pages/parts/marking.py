"""Marking and correcting events. Changes last as long as the tab, and can be downloaded."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from earmark.audio import recording_seconds
from earmark.errors import EarmarkError
from earmark.events import Event
from earmark.example import Example
from earmark.labels.files import audacity_labels, checked_events
from earmark.report import Report
from pages.parts.text import alert, remark


def _key(example: Example) -> Hashable:
    return getattr(example.source, "file_id", example.source), tuple(example.events or ())


def _marks() -> dict[Hashable, list[Event]]:
    return st.session_state.setdefault("marks", {})


def with_marks(original: Example) -> Example:
    return replace(original, events=_marks().get(_key(original), original.events))


def edited(example: Example) -> bool:
    return any(events is example.events for events in _marks().values())


def mark(original: Example, report: Report, span: Event) -> None:
    """The new event joins the ground truth."""
    label = original.label or (report.truth[0].label if report.truth else report.result.target_name)
    _marks()[_key(original)] = [*(report.example.events or []), replace(span, label=label)]


def edit_events(original: Example) -> None:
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
