"""Two explanations of one clip: two methods, two classes or two models."""

import streamlit as st

from earmark.for_pages import PAPER_BEST, View, agreement, comparison_scene, format_metric
from pages.parts import clever_hans, computing, link, marking, served
from pages.parts.clip_picker import pick_clip, step_through
from pages.parts.computing import Choice
from pages.parts.downloads import export_scene
from pages.parts.frame import page
from pages.parts.method_picker import pick_method
from pages.parts.player import player
from pages.parts.text import alert, headline

PAIRS = {"hans": "Clever Hans", "own": "Any two"}


def pick_twins() -> tuple[Choice, Choice]:
    view = View(task="hans", clip=step_through("beep_clip", served.catalog().task("hans").clips))
    recording = served.catalog().recording(view)
    first, second = (
        Choice(view.model_copy(update={"model": name}), recording, computing.queries_for(recording, name, view.seed))
        for name in clever_hans.TWINS
    )
    return first, second


def pick_any_two() -> tuple[Choice, Choice] | None:
    if not (picked := pick_clip()):
        return None
    view, recording = picked[0], marking.with_marks(picked[1])
    st.subheader("A", divider="gray")
    first = pick_method(view, recording, model_first=True)
    st.subheader("B", divider="gray")
    return first, pick_method(view, recording, "b_", PAPER_BEST, model_first=True)


def show_pair(first: Choice, second: Choice, introduce: bool) -> None:
    (one, one_final), (other, other_final) = (
        computing.assessment(first, "Explaining A"),
        computing.assessment(second, "Explaining B"),
    )
    if not (one and other):
        return
    found = agreement(one.result, other.result)
    if introduce:
        headline(found.sentence)
    scene = comparison_scene(
        first.recording, one, other, (first.view.model or first.view.task, second.view.model or second.view.task)
    )
    player(scene, "pair_player")
    with st.container(horizontal=True, vertical_alignment="center"):
        help = "1: both order the segments alike; 0: unrelated; −1: opposite."
        st.metric("Rank correlation", format_metric("rank", found.rank_correlation), help=help)
        overlap = "–" if found.top_overlap is None else f"{found.top_overlap:.0%}"
        st.metric("Top 20 % in common", overlap, help="Unrelated explanations share about 20 %.")
        if one_final and other_final:
            export_scene(scene, first, versus=second.view)
    for note in dict.fromkeys([*one.result.notes, *other.result.notes]):
        alert(note, "info")


with page("compare"):
    with st.sidebar:
        hans = (
            link.choice(st.segmented_control, "Compare", "pair", list(PAIRS), format_func=PAIRS.get, width="stretch")
            == "hans"
        )
        pair = pick_twins() if hans else pick_any_two()
    if hans:
        clever_hans.introduce()
    if pair:
        show_pair(*pair, introduce=not hans)
    else:
        headline("Upload or record a clip on the left.")
    if hans:
        clever_hans.show_results()
