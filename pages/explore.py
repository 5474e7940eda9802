"""One clip, explained live."""

from dataclasses import replace
from functools import partial

import streamlit as st

from earmark.for_pages import (
    PAPER_SYSTEMS,
    Assessment,
    Band,
    Floats,
    OverlayRequest,
    Scene,
    listened_scene,
    views_scene,
    what_if_sentence,
)
from pages.parts import computing, jobs, link, marks, notices, overview, what_if
from pages.parts.clip_picker import ask_for_a_clip, pick_clip
from pages.parts.computing import Choice
from pages.parts.downloads import export_overlay
from pages.parts.events_table import edit_events
from pages.parts.frame import page
from pages.parts.player import Handlers, player
from pages.parts.scoreboard import offer_contrast, show_scores, show_table, show_verdict
from pages.parts.starring import star_menu
from pages.parts.text import alert, headline, remark


def new_label(choice: Choice) -> str:
    classes = choice.queries.classes
    return marks.label_for_new_events(choice.recording, classes[choice.target], classes)


def show_explanation(choice: Choice, assessment: Assessment, final: bool) -> None:
    """The picture comes first, then the proof, and only then whatever else asks the model."""
    result, opening = assessment.result, st.container(gap=None)
    stage, outcome, controls = st.container(), st.empty(), st.container(horizontal=True, vertical_alignment="center")
    with controls:
        listening = what_if.pick_listening()
    with st.container():
        proof = computing.proof(choice, result) if final else None
        is_free = not jobs.is_waiting()
        band = computing.band(choice, result) if final and result.has_trust else None
    assessment = replace(assessment, proof=proof)
    with opening:
        show_verdict(choice, assessment)
    shown = choice.shown(assessment)
    with stage:
        show_player(choice, listened_scene(views_scene([shown]), shown, listening), band)
    altered = what_if.probabilities(choice, result.method.mask, listening.hidden)
    if altered is not None:
        with outcome:
            headline(what_if_sentence(result, altered))
    if not final:
        is_draft = result.has_trust and (result.method.samples or 0) < choice.view.method.samples_for(result.clip)
        remark(f"A first draft, from {result.method.samples} samples." if is_draft else "The scores follow.")
        return
    as_starred = st.container()
    with controls:
        offer_contrast(choice, result)
        st.space("stretch")
        star_menu(choice, shown, as_starred)
        export_overlay([shown], OverlayRequest(choice.view, band=result.has_trust, listening=listening))
    with st.container():
        control_scores = computing.controls(choice, assessment) if is_free else None
        steadiness = computing.steadiness(choice, result) if is_free and result.method.is_default else None
    show_scores(assessment, control_scores, steadiness)
    for note in [*assessment.notes, *([band] if isinstance(band, str) else [])]:
        alert(note, "info")
    if marks.marks_of(choice.recording).outlasted_labels:
        alert("Your own marks were kept beside the new labels. To drop them, undo your changes below.", "info")
    show_charts(choice, assessment, altered, with_curves=is_free)


def show_player(choice: Choice, scene: Scene, band: Band | str | None) -> None:
    """Without the figures and the proof's sentence, which the page has elsewhere."""
    [track] = scene.tracks
    proof = replace(track.proof, sentence="") if track.proof else None
    track = replace(track, values={}, proof=proof, band=band if isinstance(band, Band) else None)
    modes: Handlers = {"Hide": what_if.toggle, "Mark": partial(marks.add_mark, choice.recording, new_label(choice))}
    player(replace(scene, tracks=[track]), "player", on_span=modes)


def show_charts(choice: Choice, assessment: Assessment, altered: Floats | None, *, with_curves: bool) -> None:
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
        if with_curves and not result.flat and (curves := computing.curves(choice, result)):
            st.plotly_chart(curves_chart(*curves), key="curves")


def show_all_six(choice: Choice) -> None:
    help = "The paper's systems for this clip: three surrogates, each with both masks."
    if not link.switch("All six", "six", help=help):
        return
    shown = computing.six_systems(choice)
    if shown:
        scene = views_scene(shown)
        player(replace(scene, tracks=[replace(track, values={}) for track in scene.tracks]), "six_player")
    if len(shown) == len(PAPER_SYSTEMS):
        show_table(shown)
        export_overlay(shown, OverlayRequest(choice.view, all_six=True), "Export all six")


with page("explore"):
    # The events have a place of their own, so that no error and no wait above takes the table away.
    explanation, six, events = st.container(), st.container(), st.container()
    with st.sidebar:
        picked = pick_clip()
    label = ""
    with explanation, notices.errors_in_place():
        if picked is None:
            ask_for_a_clip()
        elif choice := overview.choose(*picked):
            label = new_label(choice)
            assessment, final = computing.assessment(choice)
            if assessment:
                show_explanation(choice, assessment, final)
            if final:
                with six, notices.errors_in_place():
                    show_all_six(choice)
    with events:
        if picked and link.switch("Mark and correct events", "edit"):
            edit_events(picked[1], label, boxes=bool(picked[0].over))
