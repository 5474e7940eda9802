"""The Export menu. A file is made only when it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from earmark.for_pages import (
    OVERLAY_FORMATS,
    Scene,
    View,
    command_line,
    explainer_spec,
    scenes_bytes,
    shareable_argument,
    view_record,
)
from pages.parts import marking, served
from pages.parts.computing import Choice

NAMES = {"tex": "LaTeX"}
WIDTHS = {"two": "Two columns", "one": "One column"}


def export_menu(stem: str, kinds: Sequence[str], make: Callable[[str, str], bytes], label: str = "Export") -> None:
    """`make` takes the file's name and the width."""
    with st.popover(label, icon=":material/download:"):
        width = st.radio(
            "Figure width", list(WIDTHS), format_func=WIDTHS.__getitem__, horizontal=True, key=f"width_{label}"
        )
        with st.container(horizontal=True):
            for kind in kinds:
                name = f"{stem}.{kind}"
                st.download_button(
                    NAMES.get(kind, kind.upper()), lambda name=name: make(name, width), name,  # type: ignore[misc]
                    key=f"{label}_{kind}", on_click="ignore",
                )  # fmt: skip


def export_scene(
    scene: Scene, choice: Choice, *, all_six: bool = False, versus: View | None = None, label: str = "Export"
) -> None:
    catalog, view = served.catalog(), choice.view
    upload = _upload_options(choice) if choice.uploaded else None
    edited = marking.edited(choice.recording)

    def make(name: str, width: str) -> bytes:
        record = view_record(catalog, view, name, width, all_six=all_six, versus=versus)
        if upload:
            command = command_line("explain", view.clip, **upload, width=width, plot=name)
            record = replace(record, command=command + "  # once for each explanation" * (len(scene.tracks) > 1))
        if edited:
            record = replace(record, command=f"{record.command}  # and the events were edited in the app")
        return scenes_bytes([scene], name, width, record)

    export_menu(PurePath(view.clip).stem if upload else PurePath(view.clip).name, OVERLAY_FORMATS, make, label)


def _upload_options(choice: Choice) -> dict[str, object]:
    """What `earmark explain` needs to explain the uploaded files as the page did."""
    view, labels = choice.view, st.session_state.get("own_labels")
    spec = served.catalog().models[view.model or view.task]
    return {
        "model": shareable_argument(spec.name),
        **{key: getattr(spec, key) for key in ("outputs", "sample_rate", "word", "pool", "output_name")},
        "labels": labels and labels.name,
        **(st.session_state.get("own_answers", {}) if labels else {}),
        **{key: getattr(choice.recording, key) for key in ("label", "event_seconds", "channel")},
        **view.model_dump(exclude={"task", "clip", "model"}),
        "explainer": view.explainer and explainer_spec(served.catalog(), view.explainer),
    }
