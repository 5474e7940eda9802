"""A recording that is longer than the model's window: its overview, and the choice of a window in it."""

import contextlib
import io
import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import Any

import streamlit as st

from earmark.for_pages import (
    RAVEN_SUFFIX,
    EarmarkError,
    Event,
    Model,
    Recording,
    ResumableScan,
    Scan,
    View,
    detections_bytes,
    detections_in_order,
    file_name,
    overview_data,
    player_source,
)
from pages.parts import computing, jobs, link, memory, served, uploads
from pages.parts.computing import Choice
from pages.parts.method_picker import pick_method, pick_model
from pages.parts.text import alert, headline

OF_THE_WINDOW = ("hide", "listen", "end")
TABLES = {"Raven": ("raven", RAVEN_SUFFIX), "Audacity": ("audacity", ".txt"), "CSV": ("csv", ".csv")}
SHORTEST_SECONDS = 0.2


def _model_name(view: View) -> str:
    name = link.get("model")
    return name if name in served.catalog().models else view.task


def model_for_windows(view: View, recording: Recording) -> Model | None:
    """The chosen model, if the recording is longer than it hears."""
    with contextlib.suppress(EarmarkError):  # it is reported once the picker of models is there to put it right
        model = served.model(_model_name(view))
        if model.window_seconds and recording.outlasts(model, uploads.seconds_of(recording)):
            return model
    return None


def choose(view: View, recording: Recording, *, model_first: bool = False) -> Choice | None:
    """The window, if one must be chosen, and then the method. None while the best window is still being sought."""
    model = model_for_windows(view, recording)
    if model is None:
        with st.sidebar:
            return pick_method(view, recording, model_first=model_first)
    _take_actions()
    place = st.sidebar.container()
    try:
        target, start = _pick_window(model, view, recording, place)
    except EarmarkError as error:
        alert(error)
        target = start = None
    with st.sidebar:
        if start is None:
            pick_model(view)
            return None
        window = recording.at(start, model)
        view = view.changed(start=window.start, end=window.end, target=target)
        heard = replace(recording, start=window.start, end=window.end)
        return pick_method(view, heard, model_first=model_first, with_class=False)


def _pick_window(model: Model, view: View, recording: Recording, sidebar: Any) -> tuple[str | None, float | None]:
    scan, span = _scan_of(model, recording), (recording.start, recording.end or uploads.seconds_of(recording))
    bar, picture = st.container(horizontal=True, vertical_alignment="center"), st.container()
    found, key = scan.found, ("scan", id(scan))
    if not found.complete:
        jobs.ask(key, lambda job: scan.finish(job.watch), "Scanning", size=None)
    else:
        st.empty()  # in the place of the progress bar, so that what follows keeps its state
    is_whole = found.complete
    with bar:
        resets = ["start", *OF_THE_WINDOW]
        hint = "Type to find a class, and the window where it scores highest"
        target = link.optional_choice("Class", "target", found.classes, hint, resets, label_visibility="collapsed")
    if link.get("start") is None and is_whole:
        true = served.catalog().for_model(recording, view.changed(model=_model_name(view))).true_class
        link.put("start", round(found.best(target or true).start, 3))
    link.put("end", None)
    with sidebar:
        latest = max(uploads.seconds_of(recording) - SHORTEST_SECONDS, 0.0)
        start = link.number("Window from (s)", "start", 0.0, latest, None, resets=OF_THE_WINDOW)
    with bar:
        _show_steps(found, target, start, PurePath(file_name(recording.source)).stem if is_whole else None)
    with picture:
        _show_overview(overview_data(found, span, recording.events or [], target), recording, target, start)
    for note in found.notes:
        alert(note, "info")
    if start is None:
        headline("Click where a class is heard to explain it, or wait for the surest detection.")
    return target, start


def _scan_of(model: Model, recording: Recording) -> ResumableScan:
    """That of an upload stays in its tab, and reads its own view of the bytes, since the page reads them too."""
    source, stretch = recording.source, (recording.channel, recording.start, recording.end)
    key = ("scan of", id(model), computing.origin_of(recording), stretch)
    if isinstance(source, Path):
        return memory.remembered(
            key, lambda: ResumableScan(model, source, *stretch), lambda scan: scan.found.scores.nbytes
        )
    if st.session_state.get("own_scan", (None,))[0] != key:
        copy: Any = io.BytesIO(source.getvalue())  # type: ignore[union-attr]
        copy.name = recording.name
        st.session_state.own_scan = key, ResumableScan(model, copy, *stretch)
    return st.session_state.own_scan[1]


def _go_to(start: float, target: str | None, more: link.Changes | None = None) -> None:
    link.change({**dict.fromkeys(OF_THE_WINDOW), "start": round(start, 3), "target": target, **(more or {})})


def _show_steps(found: Scan, target: str | None, start: float | None, stem: str | None) -> None:
    """`stem` names the tables to download, once the scan is whole."""
    detections = detections_in_order(found)
    here = [place for place, event in enumerate(detections) if _is_shown(event, target, start)]
    earlier = here[0] if here else sum(event.start < (start or 0) for event in detections)
    steps = {"Previous detection": earlier - 1, "Next detection": earlier + bool(here)}
    for label, place in steps.items():
        goal = (detections[place].start, detections[place].label) if 0 <= place < len(detections) else None
        st.button(label, disabled=goal is None, on_click=_go_to, args=goal)
    help = f"{len(detections)} so far, each with a probability of 50 % or more."
    with st.popover("Detections", icon=":material/download:", disabled=stem is None, help=help):
        for title, (kind, suffix) in TABLES.items():
            make = partial(detections_bytes, found, kind, detections)
            st.download_button(title, make, f"{stem}-detections{suffix}", on_click="ignore")


def _is_shown(event: Event, target: str | None, start: float | None) -> bool:
    """A window that overlaps its class's detection shows the same call."""
    reach = event.end - event.start - 0.01 if target == event.label else 0.01
    return start is not None and abs(event.start - start) < reach and target in (None, event.label)


@cache
def _sources() -> dict[str, str]:
    own = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("js", "css")}
    return {"js": "\n".join([player_source("drawing.js"), own["js"]]), "css": player_source("player.css") + own["css"]}


def _show_overview(data: dict[str, Any], recording: Recording, target: str | None, start: float | None) -> None:
    zoom = re.fullmatch(r"(\d{1,7}(?:\.\d+)?)-(\d{1,7}(?:\.\d+)?)", link.get("zoom") or "")
    st.session_state.overview_owner = owner = str(hash(computing.origin_of(recording)))
    data |= {"owner": owner, "start": start, "target": target, "zoom": zoom and [float(zoom[1]), float(zoom[2])]}
    component = st.components.v2.component("earmark_overview", js=_sources()["js"], css=_sources()["css"])
    component(key="overview", data=data, on_action_change=lambda: None)


def _take_actions() -> None:
    """Before anything is drawn: the visitor's last click or zoom in the overview, once."""
    action = (st.session_state.get("overview") or {}).get("action")
    if not action or action["id"] == st.session_state.get("overview_action"):
        return
    st.session_state.overview_action = action["id"]
    if action["owner"] != st.session_state.get("overview_owner"):
        return
    zoom = {"zoom": "{:.1f}-{:.1f}".format(*action["zoom"]) if action["zoom"] else None}
    if action.get("start") is None:
        link.change(zoom)
    else:
        _go_to(action["start"], action["target"], zoom)
