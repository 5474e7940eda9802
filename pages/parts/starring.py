"""Starring the example that Explore shows."""

import streamlit as st

from earmark.for_pages import TIME, View, limits, read_stars, remove_star, save_star
from pages.parts import link, notices, served
from pages.parts.computing import Choice


def star_menu(choice: Choice) -> None:
    if choice.uploaded:
        help = "Uploads are not stored, so they cannot be starred."
        st.button("Star", icon=":material/star:", disabled=True, help=help)
        return
    with notices.errors_in_place():  # a damaged file of stars must not take the page with it
        stars = read_stars()
        view = choice.view if choice.view in stars else choice.plainest_view
        key, began_with = f"note_{hash(view)}", st.session_state.setdefault("notes_began_with", {})
        if key not in st.session_state:
            st.session_state[key] = began_with[view] = stars.get(view, "")

        def save() -> None:
            notices.attempt(save_star, view, st.session_state[key], began_with.get(view, ""))
            if notices.succeeded():
                st.session_state[key] = began_with[view] = read_stars()[view]

        with st.popover("Starred" if view in stars else "Star", icon=":material/star:", key="star_menu"):
            with st.form(f"star_{hash(view)}", border=False):
                st.text_area("Note", key=key, max_chars=max(limits.NOTE_CHARACTERS, len(stars.get(view, ""))))
                st.form_submit_button("Save star", type="primary", on_click=save)
            if view in stars:  # the note stays in the box, so saving again undoes this
                st.button("Remove star", on_click=notices.attempt, args=(remove_star, view))


def open_button(view: View, key: str, label: str = "Open in Explore") -> None:
    if st.button(label, key=key):
        recording = served.catalog().recording(view)
        if recording.outlasts(served.model(view.model or view.task)):
            view = view.changed(start=recording.start)  # or Explore would move to the best window
        settings = view.model_dump() | {"over": view.over or TIME}
        link.go("explore", {**dict.fromkeys(link.OF_THE_TASK), "source": None, "study": link.get("study"), **settings})
