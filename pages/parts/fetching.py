"""The button that downloads a task's public recordings. Nothing is downloaded until it is pressed."""

import streamlit as st

from earmark.for_pages import find_source
from pages.parts import jobs, notices, served
from pages.parts.text import remark


def offer(task: str) -> None:
    source = find_source(served.catalog().unfetched[task])
    key = ("fetch", source.name)

    def work(job: jobs.Job) -> bool:
        from earmark.for_pages import fetch_source

        fetch_source(source, job.watch)
        return True

    def press() -> None:
        st.session_state.pressed_fetch = source.name

    with st.container(border=True):
        for sentence in source.notice():
            remark(sentence)
        if jobs.is_known(key) or st.session_state.pop("pressed_fetch", None) == source.name:
            with notices.errors_in_place():
                if jobs.ask(key, work, "Downloading", on_stop=lambda: jobs.drop(key))[0]:
                    st.rerun()
                return
        st.button("Download the recordings", type="primary", on_click=press)
