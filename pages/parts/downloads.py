"""The Export menu. A file is made only when it is asked for, as a job, so that a failure can say why."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import streamlit as st

from earmark.for_pages import OVERLAY_FORMATS, Assessed, EarmarkError, OverlayRequest, Watcher
from pages.parts import browser, jobs, marks, served

NAMES = {"tex": "LaTeX"}
WIDTHS = {"two": "Two columns", "one": "One column"}
Maker = Callable[[str, str, Watcher], bytes]  # takes the file's name and the width


@dataclass(frozen=True)
class Download:
    identity: str
    name: str
    width: str
    make: Maker


def export_menu(stem: str, kinds: Sequence[str], make: Maker, label: str = "Export") -> None:
    def ask_for(name: str) -> None:
        st.session_state.pop("failure", None)
        wanted = Download(uuid.uuid4().hex, name, st.session_state[f"width_{label}"], make)
        st.session_state.setdefault("downloads", []).append(wanted)

    with st.popover(label, icon=":material/download:"):
        st.radio("Width", list(WIDTHS), format_func=WIDTHS.__getitem__, horizontal=True, key=f"width_{label}")
        with st.container(horizontal=True):
            for kind in kinds:
                st.button(NAMES.get(kind, kind.upper()), f"{label}_{kind}", on_click=ask_for, args=(f"{stem}.{kind}",))


def deliver(unseen: st.delta_generator.DeltaGenerator) -> None:
    """Make the first file that is waiting, and hand it to the browser."""
    waiting: list[Download] = st.session_state.get("downloads", [])
    if not waiting:
        return
    first = waiting[0]

    def done() -> None:
        if first in waiting:
            waiting.remove(first)

    try:
        content, _ = jobs.ask(
            first.identity, lambda job: first.make(first.name, first.width, job.watch), "Exporting", on_stop=done
        )
    except EarmarkError as error:
        st.session_state.failure = EarmarkError(f"{first.name} could not be made. {error}")
        done()
        return
    if content is not None:
        with unseen:
            browser.save_file(first.identity, first.name, content, done)


def export_overlay(shown: list[Assessed], request: OverlayRequest, label: str = "Export") -> None:
    catalog, recording, name = served.catalog(), shown[0].recording, PurePath(request.view.clip)
    uploaded = not isinstance(recording.source, Path)
    if uploaded:
        request = replace(request, audio=Path(name), channel=recording.channel, event_seconds=recording.event_seconds)
    if recording.events is not None and (uploaded or marks.are_changed(recording)):
        labels = recording.label if isinstance(recording.label, tuple) else None
        request = replace(request, events=tuple(recording.events), truth_labels=labels)

    def make(file: str, width: str, watch: Watcher) -> bytes:
        return request.file(catalog, shown, file, width)

    export_menu(name.stem if uploaded else name.name, OVERLAY_FORMATS, make, label)
