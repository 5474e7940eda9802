"""Starring the example that Explore shows."""

import streamlit as st

from earmark.for_pages import (
    TIME,
    Assessed,
    View,
    limits,
    live_snapshot,
    read_stars,
    remove_star,
    save_star,
    snapshot_scene,
    update_star,
)
from pages.parts import link, notices, served
from pages.parts.computing import Choice
from pages.parts.player import player
from pages.parts.text import remark


def star_menu(choice: Choice, shown: Assessed, below: st.delta_generator.DeltaGenerator) -> None:
    """`below` is where a star's numbers are shown, if they are not today's."""
    if choice.uploaded:
        help = "Uploads are not stored, so they cannot be starred."
        st.button("Star", icon=":material/star:", disabled=True, help=help)
        return
    with notices.errors_in_place():  # a damaged file of stars must not take the page with it
        stars = read_stars()
        view = choice.view if choice.view in stars else choice.plainest_view
        note, snapshot = stars[view].note if view in stars else "", live_snapshot(shown._replace(view=view))
        key, began_with = f"note_{hash(view)}", st.session_state.setdefault("notes_began_with", {})
        if key not in st.session_state:
            st.session_state[key] = began_with[view] = note

        def save() -> None:
            notices.attempt(save_star, view, st.session_state[key], began_with.get(view, ""), snapshot)
            if notices.succeeded():
                st.session_state[key] = began_with[view] = read_stars()[view].note

        with st.popover("Starred" if view in stars else "Star", icon=":material/star:", key="star_menu"):
            with st.form(f"star_{hash(view)}", border=False):
                st.text_area("Note", key=key, max_chars=max(limits.NOTE_CHARACTERS, len(note)))
                st.form_submit_button("Save star", type="primary", on_click=save)
            if view in stars:  # the note stays in the box, so saving again undoes this
                st.button("Remove star", on_click=notices.attempt, args=(remove_star, view))
        starred = stars[view].snapshot if view in stars else None
        if starred and not starred.shows_the_same(snapshot):
            with below.container(border=True), notices.errors_in_place():
                remark("The method, the model or the labels have changed. The star keeps this picture, and exports it.")
                st.button("Update the star", on_click=notices.attempt, args=(update_star, view, snapshot))
                player(snapshot_scene(served.catalog(), view, starred), "starred_player", compact=True)


def open_button(view: View, key: str, label: str = "Open in Explore") -> None:
    if st.button(label, key=key):
        recording = served.catalog().recording(view)
        if recording.outlasts(served.model(view.model or view.task)):
            view = view.changed(start=recording.start)  # or Explore would move to the best window
        settings = view.model_dump() | {"over": view.over or TIME}
        link.go("explore", {**dict.fromkeys(link.OF_THE_TASK), "source": None, "study": link.get("study"), **settings})
