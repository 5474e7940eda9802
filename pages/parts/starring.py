"""Starring an example, and the starred set."""

import streamlit as st

from earmark.for_pages import (
    STAR_FORMATS,
    EarmarkError,
    View,
    add_stars,
    dump_stars,
    limits,
    parse_stars,
    read_stars,
    remove_star,
    save_star,
    stars_bytes,
)
from pages.parts import link, served
from pages.parts.clip_picker import OF_THE_TASK
from pages.parts.computing import Choice
from pages.parts.downloads import export_menu
from pages.parts.text import alert, remark

SHOWN_AT_ONCE = 25


def star_menu(choice: Choice) -> None:
    if choice.uploaded:
        st.button(
            "Star", icon=":material/star:", disabled=True, help="Uploads are not stored, so they cannot be starred."
        )
        return
    view = choice.view
    try:
        note = read_stars().get(view)
        with st.popover("Star" if note is None else "Starred", icon=":material/star:", key="star_menu"):
            with st.form(f"star_{hash(view)}", border=False):
                text = st.text_area("Note", note or "", max_chars=limits.NOTE_CHARACTERS)
                saved = st.form_submit_button("Save star", type="primary")
            removed = note is not None and st.button("Remove star")
        if saved or removed:
            save_star(view, text) if saved else remove_star(view)
            st.rerun()
    except EarmarkError as error:  # a damaged file of stars must not take the page with it
        alert(error)


def open_button(view: View, key: str) -> None:
    if st.button("Open in Explore", key=key):
        link.go(
            "explore", {**dict.fromkeys(OF_THE_TASK), "source": None, "study": link.get("study"), **view.model_dump()}
        )


def starred_set() -> None:
    starred, catalog = read_stars(), served.catalog()
    with st.container(horizontal=True):
        if starred:
            here = {view: note for view, note in starred.items() if catalog.offers(view)}
            if here:
                export_menu("starred", STAR_FORMATS, lambda name, width: stars_bytes(catalog, here, name, width))
            st.download_button("Save the stars as a file", dump_stars(starred), "stars.json", on_click="ignore")
        with st.popover("Import stars"):
            file = st.file_uploader("A file of stars", type="json", max_upload_size=limits.SMALL_FILE_BYTES // 2**20)
    if file and st.session_state.get("imported_stars") != file.file_id:
        add_stars(parse_stars(file.getvalue(), file.name))
        st.session_state.imported_stars = file.file_id
        st.rerun()
    if not starred:
        remark("Nothing is starred yet. Star a clip in Explore, or a whole preset under From the study.")
    pages = -(-len(starred) // SHOWN_AT_ONCE)
    first = SHOWN_AT_ONCE * (st.number_input("Page", 1, pages) - 1) if pages > 1 else 0
    for view, note in list(starred.items())[first : first + SHOWN_AT_ONCE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{view.task} / {view.clip} · {view.method.name}\n{note}".strip(), width="stretch")
            if catalog.offers(view):
                open_button(view, f"open_{hash(view)}")
            else:
                remark("Its task or clip is not loaded, so exports leave it out.")
            if st.button("Remove", key=f"remove_{hash(view)}"):
                remove_star(view)
                st.rerun()
