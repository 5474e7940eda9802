"""Two explanations of one clip: two methods, two classes or two models."""

from dataclasses import replace

import streamlit as st

from earmark.for_pages import PAPER_BEST, TIME_FREQUENCY, OverlayRequest, View, comparison_scene, format_metric
from pages.parts import clever_hans, computing, link, overview, served
from pages.parts.clip_picker import ask_for_a_clip, pick_clip, pick_over, step_through
from pages.parts.computing import Choice
from pages.parts.downloads import export_overlay
from pages.parts.frame import page
from pages.parts.method_picker import pick_method
from pages.parts.player import player
from pages.parts.text import alert, headline

PAIRS = {"hans": "Clever Hans", "own": "Any two"}
FIGURE_HELP = (
    "1: both stress the same moments; 0: unrelated; −1: opposite. If only one has signs, sizes are compared.",
    "The same for the order of all segments, most of which may not matter to either.",
    "Unrelated explanations share about 20 %.",
)


def pick_twins() -> tuple[Choice, Choice]:
    catalog = served.catalog()
    clip = step_through("beep_clip", catalog.task("hans").clips)
    view = View.model_validate({"task": "hans", "clip": clip, "over": pick_over("beep_over", TIME_FREQUENCY)})
    recording = catalog.recording(view)
    first, second = (
        Choice(view.changed(model=name), recording, computing.queries_for(recording, name, view.seed))
        for name in clever_hans.TWINS
    )
    return first, second


def pick_any_two() -> tuple[Choice, Choice] | None:
    with st.sidebar:
        picked = pick_clip()
    if picked is None:
        ask_for_a_clip()
        return None
    st.sidebar.subheader("A", divider="gray")
    first = overview.choose(*picked, model_first=True)
    if first is None:
        return None
    start, end = first.recording.start, first.recording.end
    view, recording = (
        picked[0].changed(start=first.view.start, end=first.view.end),
        replace(picked[1], start=start, end=end),
    )
    with st.sidebar:
        st.subheader("B", divider="gray")
        return first, pick_method(view, recording, "b_", PAPER_BEST, model_first=True)


def show_pair(first: Choice, second: Choice, introduce: bool) -> None:
    one, one_final = computing.assessment(first, "Explaining A")
    other, other_final = computing.assessment(second, "Explaining B")
    if not (one and other):
        return
    shown = [first.shown(one), second.shown(other)]
    scene = comparison_scene(*shown)
    assert scene.agreement
    if introduce:
        headline(scene.agreement.sentence if one_final and other_final else "These are first drafts.")
    player(scene, "pair_player")
    if not (one_final and other_final):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for (name, value), help in zip(scene.agreement.figures.items(), FIGURE_HELP, strict=True):
            text = f"{value:.0%}" if "%" in name and value is not None else format_metric(name, value)
            st.metric(name, text, help=help)
        export_overlay(shown, OverlayRequest(first.view, versus=second.view))
    for note in dict.fromkeys([*one.result.notes, *other.result.notes]):
        alert(note, "info")


with page("compare"):
    with st.sidebar:
        hans = (
            link.choice(st.segmented_control, "Compare", "pair", list(PAIRS), format_func=PAIRS.get, width="stretch")
            == "hans"
        )
        twins = pick_twins() if hans else None
    if hans:
        clever_hans.introduce()
    if pair := twins or pick_any_two():
        show_pair(*pair, introduce=not hans)
    if hans:
        clever_hans.show_results()
