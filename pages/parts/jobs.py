"""Long work, in threads: any click stops a page's script, but not these."""

import itertools
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from earmark.for_pages import Stopped
from pages.parts import link, memory

REDRAW_SECONDS, POLL_SECONDS = 0.7, 0.1


class Job:
    def __init__(self, value: Any = None) -> None:
        self.value: Any = value
        self.draft: Any = None
        self.error: Exception | None = None
        self.stage, self.share, self.seconds_left = "", 0.0, 0.0
        self.stopping, self.done = False, threading.Event()
        self._first: tuple[float, float] | None = None

    def watch(self, answered: int, wanted: int) -> None:
        if self.stopping:
            raise Stopped
        now, share = time.monotonic(), answered / wanted
        if self._first is None or share <= self.share:
            self._first = (now, share)
        elif share > self._first[1]:
            self.seconds_left = (now - self._first[0]) * (1 - share) / (share - self._first[1])
        self.share = share

    def stop(self) -> None:
        self.stopping = True

    def run(self, key: Hashable, work: Callable[[Job], Any], size: int | None) -> None:
        try:
            self.value = work(self)
            if size is not None:
                memory.store(key, self.value, size)
        except Stopped:
            pass
        except Exception as error:  # raised again in the page
            self.error = error
        self.done.set()


def begin_run() -> None:
    st.session_state.setdefault("jobs", {})
    st.session_state.update(wanted_jobs=set(), awaited_jobs=[], draftless_jobs=[])


def ask(
    key: Hashable,
    work: Callable[[Job], Any],
    what: str,
    *,
    patience: float = 0.5,
    size: int | None = 0,
    on_stop: Callable[[], None] | None = None,
) -> tuple[Any, Any]:
    """(value, draft). While the value is None, this shows progress and the page will run again.

    A job with `on_stop` belongs to this tab alone: it is not resumed, and its value is not shared. Nor is the value
    of one whose `size` is None.
    """
    jobs: dict[Hashable, Job] = st.session_state.jobs
    st.session_state.wanted_jobs.add(key)
    place = st.empty()  # always there, so that what follows keeps its place and its state
    if key not in jobs:
        if (value := memory.recall(key)) is not None:
            return value, None
        jobs[key] = Job()
        threading.Thread(target=jobs[key].run, args=(key, work, None if on_stop else size), daemon=True).start()
        jobs[key].done.wait(patience)
    job = jobs[key]
    if job.error:
        del jobs[key]  # the next click tries again
        raise job.error
    if (value := job.value) is None:
        with place.container(horizontal=True, vertical_alignment="center"):
            _show_progress(key, job, what, on_stop)
    if not (draft := job.draft) and value is None:
        st.session_state.draftless_jobs.append(job)
    return value, draft


def is_waiting() -> bool:
    """Whether work that this run has asked for so far is still going on."""
    return bool(st.session_state.awaited_jobs)


def is_known(key: Hashable) -> bool:
    return key in st.session_state.jobs


def drop(key: Hashable) -> None:
    if is_known(key):
        st.session_state.jobs.pop(key).stop()


def _show_progress(key: Hashable, job: Job, what: str, on_stop: Callable[[], None] | None) -> None:
    jobs, name = st.session_state.jobs, f"job_{hash(key)}"
    if job.stopping:
        st.progress(job.share, f"{what}: stopped at {job.share:.0%}. Its queries are kept.")
        st.button("Resume", key=f"{name}_resume", on_click=lambda: jobs.pop(key, None))
        return
    left = f", about {job.seconds_left:.0f} s left" if job.seconds_left >= 1 else ""
    st.progress(job.share, f"{what}{job.stage}: {job.share:.0%}{left}")
    st.button("Stop", key=f"{name}_stop", on_click=on_stop or job.stop)
    st.session_state.awaited_jobs.append(job)


def end_run() -> None:
    """Stop what the page no longer shows, and have it run again while it waits for something.

    The run must end first: only then does Streamlit clear away what the run before it drew.
    """
    jobs, awaited, drawn = st.session_state.jobs, st.session_state.awaited_jobs, time.monotonic()
    for key in jobs.keys() - st.session_state.wanted_jobs:
        jobs.pop(key).stop()
    polls, draftless = itertools.count(), st.session_state.draftless_jobs

    def poll() -> None:
        st.html('<span class="waiting"></span>')
        has_news = any(job.done.is_set() for job in awaited) or any(job.draft for job in draftless)
        if next(polls) and (has_news or time.monotonic() - drawn > REDRAW_SECONDS):
            link.rerun_from_timer()

    if awaited:
        st.fragment(poll, run_every=POLL_SECONDS)()
