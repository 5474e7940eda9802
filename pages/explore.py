"""One clip, explained live."""

from dataclasses import replace
from functools import partial

import streamlit as st

from earmark.for_pages import PAPER_SYSTEMS, Assessment, Floats, Recording, Trust, recording_scene
from pages.parts import computing, link, marking, what_if
from pages.parts.clip_picker import pick_clip
from pages.parts.computing import Choice
from pages.parts.downloads import export_scene
from pages.parts.frame import page
from pages.parts.method_picker import pick_method
from pages.parts.player import player
from pages.parts.scoreboard import show_scores, verdict
from pages.parts.starring import star_menu
from pages.parts.text import alert, headline, remark


def show_explanation(choice: Choice, original: Recording, assessment: Assessment, final: bool) -> None:
    result, hidden = assessment.result, what_if.hidden_spans()
    headline(verdict(choice, assessment))
    stage, outcome, controls = st.container(), st.empty(), st.container(horizontal=True, vertical_alignment="center")
    with controls:
        sound = what_if.pick_sound(choice, result, hidden)
    measured = computing.trust(choice, result) if final and result.evidence else None
    trust = measured if isinstance(measured, Trust) else None
    scene = recording_scene(choice.recording, [assessment])
    scene = replace(scene, tracks=[replace(scene.tracks[0], trust=trust)])
    with stage:
        modes = {
            "Hide": partial(what_if.toggle, hidden),
            "Mark": partial(marking.mark, original, choice.recording, assessment),
        }
        player(
            replace(scene, tracks=[replace(scene.tracks[0], values={})]),
            "player",
            sound=sound,
            hidden=hidden,
            on_span=modes,
        )
    if (altered := what_if.probabilities(choice, hidden)) is not None:
        with outcome:
            what_if.show_outcome(result, altered)
    if not final:
        remark(f"A first draft, from {result.method.samples} samples.")
        return
    with controls:
        st.space("stretch")
        star_menu(choice)
        export_scene(scene, choice)
    show_scores(assessment, computing.controls(choice, assessment), trust)
    for note in [*assessment.notes, *([measured] if isinstance(measured, str) else [])]:
        alert(note, "info")
    show_charts(choice, assessment, altered)


def show_charts(choice: Choice, assessment: Assessment, altered: Floats | None) -> None:
    from earmark.for_pages import (  # after the overlay is sent: plotly takes a moment to load
        curves_chart,
        probability_chart,
    )

    result, (left, right) = assessment.result, st.columns(2)
    with left:
        st.markdown("**Class probabilities**", help="The model's answer. Choose Hide in the player to change it.")
        st.plotly_chart(probability_chart(result.classes, result.probabilities, altered), key="classes")
    with right:
        help = "A good explanation makes deletion fall early and insertion rise early."
        st.markdown("**Deletion and insertion**", help=help)
        if not result.flat and (curves := computing.curves(choice, result)):
            st.plotly_chart(curves_chart(*curves), key="curves")


def show_all_six(choice: Choice) -> None:
    help = "The paper's systems for this clip: three surrogates, each with both masks."
    if link.switch("All six", "six", help=help) and (assessments := computing.six_assessments(choice)):
        scene = recording_scene(choice.recording, assessments)
        player(scene, "six_player")
        if len(assessments) == len(PAPER_SYSTEMS):
            export_scene(scene, choice, all_six=True, label="Export all six")


with page("explore"):
    with st.sidebar:
        picked = pick_clip()
        choice = picked and pick_method(picked[0], marking.with_marks(picked[1]))
    if picked and choice:
        assessment, final = computing.assessment(choice)
        if assessment:
            show_explanation(choice, picked[1], assessment, final)
        if final:
            show_all_six(choice)
            if link.switch("Mark and correct events", "edit"):
                marking.edit_events(picked[1])
    else:
        headline("Upload or record a clip on the left, and choose the model to explain. Links cannot carry uploads.")
