"""What the player sounds like: the original, its proof or top segments, or the user's what-if."""

import streamlit as st

from earmark.for_pages import (
    SOUNDS,
    EarmarkError,
    Event,
    Floats,
    Listening,
    parse_spans,
    spans_text,
    toggled,
    what_if_probabilities,
)
from pages.parts import link, memory
from pages.parts.computing import Choice


def hidden_spans() -> tuple[Event, ...]:
    try:
        return parse_spans(link.get("hide") or "")
    except EarmarkError:
        link.refuse("hide", "but it must be stretches such as 1.2-1.8_3-3.5", None)
        link.put("hide", None)
        return ()


def toggle(span: Event) -> None:
    """Hiding a stretch that is hidden brings it back."""
    spans = toggled(hidden_spans(), span)
    link.change({"hide": spans_text(spans) or None, "listen": "what-if" if spans else None})


def probabilities(choice: Choice, mask: str, hidden: tuple[Event, ...]) -> Floats | None:
    """Of every class, with the stretches hidden."""
    if not hidden:
        return None
    key = ("what-if", choice.clip_key, mask, hidden)
    return memory.remembered(key, lambda: what_if_probabilities(choice.queries, mask, hidden))


def pick_listening() -> Listening:
    hidden = hidden_spans()
    options = [name for name in SOUNDS if name != "what-if" or hidden]
    sound = link.choice(
        st.segmented_control,
        "Listen to",
        "listen",
        options,
        "what-if" if hidden else None,
        format_func=SOUNDS.get,
        label_visibility="collapsed",
    )
    if hidden:
        st.button("Unhide all", on_click=link.change, args=({"hide": None, "listen": None},))
    if sound not in ("top", "rest"):
        return Listening(hidden, sound)
    percent = link.number(
        "Top (%)", "top", 1, 100, 20, widget=st.slider, width=170, label_visibility="collapsed", format="%d %%"
    )
    return Listening(hidden, sound, percent)
