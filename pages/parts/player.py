"""The player as a Streamlit component."""

from collections import deque
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import streamlit as st
from cachetools import LRUCache

from earmark.for_pages import Event, Scene, player_data, player_script, player_source

Handlers = Mapping[str, Callable[[Event], None]]
OWNERS_KEPT = 3


@cache
def _sources() -> dict[str, str]:
    return {
        "js": player_script(Path(__file__).with_suffix(".js").read_text("utf-8")),
        "css": player_source("player.css"),
    }


def player(scene: Scene, key: str, *, on_span: Handlers | None = None, compact: bool = False) -> None:
    """`on_span` adds modes ("Hide", "Mark"), each with what to do with a stretch that the user drags over."""
    data = player_data(scene) | ({"compact": True} if compact else {})
    if on_span:
        # A drag goes to the handlers of the clip that it was made on, even if the page has moved on since.
        owner = str(hash((scene.title, scene.clip and scene.clip.digest)))
        st.session_state.setdefault("span_handlers", LRUCache(OWNERS_KEPT))[owner] = on_span
        st.session_state.span_player = key, owner
        data |= {"modes": ["Loop", *on_span], "owner": owner, "confirmed": list(_delivered())}
    sources = _sources()
    component = st.components.v2.component("earmark_player", js=sources["js"], css=sources["css"])
    component(key=key, data=data, on_spans_change=lambda: None)


def _delivered() -> deque[str]:
    return st.session_state.setdefault("delivered_spans", deque(maxlen=200))


def deliver_spans() -> None:
    """Before the page runs: hand each new drag to its handler, once."""
    key, shown = st.session_state.get("span_player", ("player", ""))
    for span in (st.session_state.get(key) or {}).get("spans") or []:
        if span["id"] in _delivered():
            continue
        _delivered().append(span["id"])
        handler = st.session_state.span_handlers.get(span["owner"], {}).get(span["mode"])
        if handler and (span["owner"] == shown or span["mode"] != "Hide"):  # what is hidden ends with its clip
            low, high = (None if span.get(bound) is None else round(span[bound]) for bound in ("low", "high"))
            handler(Event(round(span["start"], 4), round(span["end"], 4), low=low, high=high))
