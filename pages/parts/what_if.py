"""What the player sounds like: the original, its top segments, or the clip with stretches that the user hides."""

import re

import streamlit as st

from earmark.for_pages import Event, Explanation, Floats, Waveform, merged, sigmoid, top_audio, what_if_audio
from pages.parts import link, memory
from pages.parts.computing import Choice
from pages.parts.text import headline

SOUNDS = {"original": "Original", "top": "Only the top", "rest": "All but the top", "what-if": "What-if"}
SPAN = r"\d{1,7}(?:\.\d{1,6})?"
MOST_SPANS = 100


def hidden_spans() -> list[Event]:
    text = link.get("hide") or ""
    spans = [re.fullmatch(f"({SPAN})-({SPAN})", part) for part in text.split("_") if part]
    if len(spans) > MOST_SPANS or not all(span and float(span[1]) <= float(span[2]) for span in spans):
        link.refuse("hide", f"but it must be up to {MOST_SPANS} stretches such as 1.2-1.8_3-3.5", None)
        link.put("hide", None)
        return []
    return [Event(float(span[1]), float(span[2])) for span in spans if span]


def toggle(hidden: list[Event], span: Event) -> None:
    """Hiding the very same stretch again brings it back."""
    spans = [old for old in hidden if old != span] if span in hidden else merged([*hidden, span])[:MOST_SPANS]
    text = "_".join(f"{span.start:.4f}-{span.end:.4f}" for span in spans)
    link.change({"hide": text or None, "listen": "what-if" if spans else None})


def probabilities(choice: Choice, hidden: list[Event]) -> Floats | None:
    """Of every class, with the stretches hidden."""
    if not hidden:
        return None
    queries, mask = choice.queries, choice.view.mask
    key = ("what-if", id(queries.model), queries.clip.digest, queries.seed, mask, tuple(hidden))
    return memory.remembered(key, lambda: sigmoid(queries.model(what_if_audio(queries, mask, hidden)[None])[0]))


def show_outcome(result: Explanation, altered: Floats) -> None:
    before, now, names = result.probabilities[result.target], int(altered.argmax()), result.classes
    verdict = f" The model now says “{names[now]}” ({altered[now]:.0%})." if len(names) > 1 else ""
    headline(f"What-if: “{result.target_name}” goes from {before:.0%} to {altered[result.target]:.0%}.{verdict}")


def pick_sound(choice: Choice, result: Explanation, hidden: list[Event]) -> Waveform | None:
    """None for the original."""
    options = [name for name in SOUNDS if name != "what-if" or hidden]
    sound = link.choice(
        st.segmented_control, "Listen to", "listen", options, "what-if" if hidden else None, format_func=SOUNDS.get,
        label_visibility="collapsed",
    )  # fmt: skip
    if hidden:
        st.button("Unhide all", on_click=link.change, args=({"hide": None, "listen": None},))
    if sound == "what-if":
        return what_if_audio(choice.queries, choice.view.mask, hidden)
    if sound == "original" or result.flat:
        return None
    percent = link.number(
        "Top (%)", "top", 1, 100, 20, widget=st.slider, width=170, label_visibility="collapsed", format="%d %%"
    )
    return top_audio(result, percent / 100, keep=sound == "top")
