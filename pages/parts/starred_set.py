"""The starred examples: choosing, ordering, removing, importing and exporting them."""

from dataclasses import dataclass, field

import streamlit as st

from earmark.for_pages import (
    SET_FORMATS,
    Stars,
    View,
    add_stars,
    dump_stars,
    limits,
    order_stars,
    parse_stars,
    read_stars,
    remove_star,
    stars_bytes,
)
from pages.parts import link, notices, served, widgets
from pages.parts.downloads import export_menu
from pages.parts.starring import open_button
from pages.parts.text import remark

SHOWN_AT_ONCE = 25


@dataclass
class Shelf:
    """A removed star keeps its row, so that it can be brought back and a double click finds no other star there."""

    rows: Stars = field(default_factory=dict)
    removed: dict[View, int] = field(default_factory=dict)  # with their places
    left_out: set[View] = field(default_factory=set)  # of exports

    def update(self, starred: Stars) -> None:
        rows = list(starred.items())
        self.removed = {view: place for view, place in self.removed.items() if view not in starred}
        for view, place in sorted(self.removed.items(), key=lambda entry: entry[1]):
            rows.insert(place, (view, self.rows[view]))
        self.rows = dict(rows)

    def remove(self, view: View) -> None:
        self.rows[view] = read_stars().get(view, self.rows[view])  # as another tab may have left the note
        remove_star(view)
        self.removed[view] = list(self.rows).index(view)

    def restore(self, view: View) -> None:
        add_stars({view: self.rows[view]})
        order_stars(list(self.rows))

    def move_up(self, view: View) -> None:
        order = [each for each in self.rows if each not in self.removed]
        place = order.index(view)
        order.insert(max(place - 1, 0), order.pop(place))
        order_stars(order)

    def toggle(self, view: View) -> None:
        self.left_out ^= {view}


def starred_set() -> None:
    shelf: Shelf = st.session_state.setdefault("shelf", Shelf())
    if link.just_arrived():
        shelf.removed = {}
    starred = read_stars()
    shelf.update(starred)
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_actions(starred, shelf)
    if not shelf.rows:
        remark("Nothing is starred yet. Star a clip in Explore, or a whole preset under From the study.")
    pages = -(-len(shelf.rows) // SHOWN_AT_ONCE)
    first = SHOWN_AT_ONCE * (st.number_input("Page", 1, pages) - 1) if pages > 1 else 0
    for view in list(shelf.rows)[first : first + SHOWN_AT_ONCE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"star_row_{hash(view)}"):
            _show_row(view, shelf)


def _show_actions(starred: Stars, shelf: Shelf) -> None:
    catalog = served.catalog()
    menu = st.container(width="content")
    with_notes = st.toggle("With notes", True, key="with_notes", persist_state="session")
    chosen = {
        view: star if with_notes else star._replace(note="")
        for view, star in starred.items()
        if catalog.offers(view) and view not in shelf.left_out
    }
    if chosen:
        with menu:
            export_menu(
                "starred", SET_FORMATS, lambda name, width, watch: stars_bytes(catalog, chosen, name, width, watch)
            )
    st.space("stretch")
    st.download_button(
        "Save the stars as a file", dump_stars(starred), "stars.json", on_click="ignore", disabled=not starred
    )
    with st.popover("Import stars"):
        st.file_uploader(
            "A file of stars",
            type="json",
            key="imported_stars",
            on_change=notices.attempt,
            args=(_import,),
            max_upload_size=limits.SMALL_FILE_BYTES // 2**20,
        )


def _import() -> None:
    file = st.session_state.imported_stars
    if file is not None:
        add_stars(parse_stars(file.getvalue(), file.name))


def _show_row(view: View, shelf: Shelf) -> None:
    catalog, removed, name = served.catalog(), view in shelf.removed, hash(view)
    offered = catalog.offers(view)
    is_chosen = offered and not removed and view not in shelf.left_out
    st.checkbox(
        "Export this one",
        disabled=removed or not offered,
        label_visibility="collapsed",
        **widgets.showing(f"chosen_{name}", is_chosen, lambda _: shelf.toggle(view)),
    )
    target = [f"for “{view.target}”"] if view.target else []
    target += [f"rather than “{view.rather_than}”"] if view.rather_than else []
    settings = ", ".join(
        [catalog.method_name(view), *target, *["with frequency"] * bool(view.over), *view.particulars()]
    )
    st.text(f"{view.task} / {view.clip} · {settings}\n{shelf.rows[view].note}".strip(), width="stretch")
    if removed:
        st.button(
            "Undo", f"undo_{name}", on_click=notices.attempt, args=(shelf.restore, view), type="primary", width=200
        )
    else:
        st.button("Up", f"up_{name}", on_click=notices.attempt, args=(shelf.move_up, view), help="Export it earlier.")
        if offered:
            open_button(view, f"open_{name}")
            if not shelf.rows[view].snapshot:
                remark("It has no numbers, so exports explain it anew. To keep them, open it and save it.")
        else:
            remark("Its task, clip or explainer is not loaded, so exports leave it out.")
    label = "Removed" if removed else "Remove"
    st.button(label, f"remove_{name}", on_click=notices.attempt, args=(shelf.remove, view), disabled=removed, width=100)
