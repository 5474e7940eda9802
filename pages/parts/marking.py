"""Marking and correcting events. Changes last as long as the tab, and can be downloaded."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from earmark.for_pages import (
    Assessment,
    EarmarkError,
    Event,
    Recording,
    audacity_labels,
    recording_seconds,
    within_recording,
)
from pages.parts.text import alert, remark


def _key(recording: Recording) -> Hashable:
    return getattr(recording.source, "file_id", recording.source), tuple(recording.events or ())


def _marks() -> dict[Hashable, list[Event]]:
    return st.session_state.setdefault("marks", {})


def with_marks(original: Recording) -> Recording:
    return replace(original, events=_marks().get(_key(original), original.events))


def edited(recording: Recording) -> bool:
    return any(events is recording.events for events in _marks().values())


def mark(original: Recording, marked: Recording, assessment: Assessment, span: Event) -> None:
    """The new event joins the ground truth."""
    label = original.label or (assessment.truth[0].label if assessment.truth else assessment.result.target_name)
    _marks()[_key(original)] = [*(marked.events or []), replace(span, label=label)]


def edit_events(original: Recording) -> None:
    import pandas as pd

    events = with_marks(original).events or []
    remark("Choose Mark in the player and drag, or edit this table. Links and stars keep the task's own labels.")
    table = pd.DataFrame([(event.start, event.end, event.label) for event in events], columns=["start", "end", "label"])
    table = table.astype({"start": float, "end": float, "label": str})
    edited = st.data_editor(table, num_rows="dynamic", hide_index=True, key=f"events_{hash((_key(original), *events))}")
    try:
        rows = enumerate(edited.dropna(subset=["start", "end"]).fillna("").itertuples(index=False), 1)
        corrected = [Event(start, end, label, origin=f"Row {number}") for number, (start, end, label) in rows]
        if [(e.start, e.end, e.label) for e in corrected] != [(e.start, e.end, e.label) for e in events]:
            _marks()[_key(original)] = within_recording(corrected, recording_seconds(original.source))
            st.rerun()
    except EarmarkError as error:
        alert(error)
    with st.container(horizontal=True):
        name = f"{PurePath(original.name).stem}.txt"
        st.download_button("Download as Audacity labels", audacity_labels(events), name, on_click="ignore")
        if _key(original) in _marks() and st.button("Undo my changes"):
            del _marks()[_key(original)]
            st.rerun()
