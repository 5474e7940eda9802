"""The player as a Streamlit component."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from earmark.for_pages import Event, Scene, Waveform, player_data, player_script, player_source


@cache
def _sources() -> dict[str, str]:
    return {
        "js": player_script(Path(__file__).with_suffix(".js").read_text("utf-8")),
        "css": player_source("player.css"),
    }


def player(
    scene: Scene,
    key: str,
    *,
    sound: Waveform | None = None,
    hidden: list[Event] | None = None,
    on_span: Mapping[str, Callable[[Event], None]] | None = None,
    compact: bool = False,
) -> None:
    """`on_span` adds modes ("Hide", "Mark"), each with what to do with a stretch that the user drags over."""
    handlers = on_span or {}

    def handle() -> None:
        span: Any = st.session_state[key].span
        if span and span["mode"] in handlers:
            handlers[span["mode"]](Event(round(span["start"], 4), round(span["end"], 4)))

    data = player_data(scene, sound) | {
        "compact": compact,
        "modes": ["Loop", *handlers] if handlers else [],
        "hidden": [[span.start, span.end] for span in hidden or []],
    }
    sources = _sources()
    component = st.components.v2.component("earmark_player", js=sources["js"], css=sources["css"])
    component(key=key, data=data, on_span_change=handle)
