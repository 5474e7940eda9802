"""The table in which a visitor corrects events."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from earmark.for_pages import (
    RAVEN_SUFFIX,
    EarmarkError,
    Event,
    Recording,
    audacity_labels,
    file_name,
    raven_table,
    recording_rate,
    within_recording,
)
from pages.parts import marks, uploads
from pages.parts.text import alert, remark

COLUMNS = {"start": float, "end": float, "label": str}
BOUNDS = {"low": float, "high": float}


@dataclass
class Sheet:
    """The table's rows when it was drawn. The widget holds the edits, and would start afresh if these changed."""

    key: str
    rows: list[Event]
    problem: str = ""


def edit_events(recording: Recording, usual_label: str, *, boxes: bool) -> None:
    """With `boxes`, the table also has each event's bounds in Hz."""
    import pandas as pd

    own = marks.marks_of(recording)
    key = f"events_{hash(marks.owner(recording))}_{own.version}_{boxes}"
    if key not in st.session_state or st.session_state.get("sheet", Sheet("", [])).key != key:
        st.session_state.sheet = Sheet(key, list(own.events or []))
    sheet: Sheet = st.session_state.sheet
    remark("Choose Mark in the player and drag, or edit this table. Links and stars keep the task's own labels.")
    columns = COLUMNS | BOUNDS if boxes else COLUMNS
    table = pd.DataFrame([[getattr(event, name) for name in columns] for event in sheet.rows], columns=list(columns))
    st.data_editor(
        table.astype(columns),
        num_rows="dynamic",
        hide_index=True,
        key=key,
        on_change=_take_edits,
        args=(recording, sheet, usual_label),
    )
    with st.container():
        if sheet.problem:
            alert(sheet.problem)
    with st.container(horizontal=True):
        stem, events = PurePath(file_name(recording.source)).stem, own.events or []
        st.download_button("Download as Audacity labels", audacity_labels(events), f"{stem}.txt", on_click="ignore")
        raven = raven_table(events, recording_rate(recording.source) / 2)
        st.download_button("Download as a Raven table", raven, stem + RAVEN_SUFFIX, on_click="ignore")
        if own.changed:
            st.button("Undo my changes", on_click=own.undo)
        if own.undone is not None:
            st.button("Bring my changes back", on_click=own.redo)


def _take_edits(recording: Recording, sheet: Sheet, usual_label: str) -> None:
    edits: dict[str, Any] = st.session_state[sheet.key]
    changed = {int(row): cells for row, cells in edits["edited_rows"].items()}
    rows = [(event, changed.get(row, {})) for row, event in enumerate(sheet.rows) if row not in edits["deleted_rows"]]
    whole = [cells for cells in edits["added_rows"] if None not in (cells.get("start"), cells.get("end"))]
    rows += [(Event(0, 0, usual_label), cells | {"label": cells.get("label") or usual_label}) for cells in whole]
    try:
        events = [_edited(event, cells, number) for number, (event, cells) in enumerate(rows, 1)]
        events = within_recording(events, uploads.seconds_of(recording))
    except EarmarkError as error:
        sheet.problem = f"{error} Until that is put right, the events stay as they were."
        return
    sheet.problem = ""
    named = {new.label for (old, _), new in zip(rows, events, strict=True) if not old.label}
    marks.keep_the_truth(recording, events, named)


def _edited(event: Event, cells: dict[str, Any], number: int) -> Event:
    if not cells:
        return event
    start, end = cells.get("start", event.start), cells.get("end", event.end)
    if start is None or end is None:
        raise EarmarkError(f"Row {number} needs a start and an end.")
    label = (cells.get("label", event.label) or "").strip()
    aliases = event.aliases if label == event.label else ()
    bounds = {name: cells[name] for name in BOUNDS if name in cells}
    return replace(
        event, start=float(start), end=float(end), label=label, **bounds, aliases=aliases, origin=f"Row {number}"
    )
