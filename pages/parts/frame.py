"""What surrounds every page: its set-up, the navigation, and plain messages for users' mistakes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.parts import downloads, jobs, link, notices, player, served, warming
from pages.parts.text import alert

PAGES = ("explore", "rankings", "grid", "examples", "compare", "audit")


@contextmanager
def page(name: str) -> Iterator[None]:
    st.set_page_config(f"{name.title()} · Earmark", page_icon="👂", layout="wide")
    st.html(Path(__file__).with_name("page.css"))
    link.begin_run(name)
    player.deliver_spans()
    jobs.begin_run()
    navigation = st.container(horizontal=True, vertical_alignment="center", key="navigation")
    top, body = st.container(), st.container()
    corner, unseen = st.container(key="corner"), st.container(key="unseen")
    with body, notices.errors_in_place():
        served.catalog().look_for_recordings()
        yield
    # Drawn last, when the choices that the links carry are known.
    with unseen:
        choices = link.end_run()
    with navigation:
        st.html('<p class="brand">Earmark</p>', width="content")
        for other in PAGES:
            st.page_link(f"pages/{other}.py", label=other.title(), query_params=choices)
    with top:
        for problem in link.problems():
            alert(problem, "warning")
    with corner:
        downloads.deliver(unseen)
        notices.show_failure()
    with unseen:
        jobs.end_run()
    if not st.session_state.awaited_jobs:
        warming.warm_up()
