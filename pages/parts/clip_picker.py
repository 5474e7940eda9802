"""Choosing a clip: from a task, or the visitor's own."""

import random
from dataclasses import replace

import streamlit as st

from earmark.for_pages import TIME, TIME_FREQUENCY, Recording, View, limits
from pages.parts import fetching, link, marks, overview, served, uploads
from pages.parts.text import alert, headline, remark

SOURCES = {"task": "A task's clip", "own": "Your audio"}
LONG_SECONDS, FIRST_EXCERPT_SECONDS = 60.0, 20.0
SHORTEST_SECONDS = 0.2


def pick_clip() -> tuple[View, Recording] | None:
    """The view's method is still to be chosen, and so is the window of a long recording. None while there is none."""
    source = link.choice(
        st.segmented_control,
        "Source",
        "source",
        list(SOURCES),
        resets=link.OF_THE_SOURCE,
        format_func=SOURCES.get,
        label_visibility="collapsed",
        width="stretch",
    )
    catalog = served.catalog()
    if source == "own":
        recording = uploads.pick_upload(link.OF_THE_CLIP)
        if recording is None:
            return None
        name = link.get("task")
        view = View(task=name if name in catalog.tasks else next(iter(catalog.tasks)), clip=recording.name)
        view, recording = _excerpt(view, marks.with_marks(recording), LONG_SECONDS)
        return view.changed(over=pick_over("over", TIME)), recording
    name = link.choice(st.selectbox, "Task", "task", catalog.task_names, resets=link.OF_THE_TASK)
    if catalog.unfetched.get(name):
        return None
    task = catalog.task(name)
    remark(task.file.about)
    for sentence in [] if task.file.source else task.unmatched:  # a publisher's gaps are not the visitor's to mend
        alert(sentence, "warning")
    view = View(task=task.name, clip=step_through("clip", task.names))
    view, recording = _excerpt(view, catalog.recording(view), limits.CLIP_SECONDS)
    return view.changed(over=pick_over("over", task.file.over)), marks.with_marks(recording)


def ask_for_a_clip() -> None:
    """In place of the explanation, where `pick_clip` has given none."""
    if link.get("source") == "own":
        headline("Upload or record a clip on the left, and choose the model to explain. Links cannot carry uploads.")
    else:
        headline("This task's recordings belong to others, so they are not a part of Earmark.")
        fetching.offer(str(link.get("task")))


def pick_over(key: str, usual: str) -> str:
    over = str(link.chosen(key, [TIME, TIME_FREQUENCY], usual))
    bound = link.bound(key, over != TIME, to_link=lambda on: {key: TIME_FREQUENCY if on else TIME})
    st.toggle("Frequency too", help="Show at which pitch the evidence is, as well as when.", **bound)
    return over


def step_through(key: str, clips: list[str]) -> str:
    clip = link.choice(st.selectbox, "Clip", key, clips, resets=link.OF_THE_CLIP)

    def step(places: int) -> None:
        link.change({**dict.fromkeys(link.OF_THE_CLIP), key: clips[(clips.index(clip) + places) % len(clips)]})

    with st.container(horizontal=True, gap="xsmall"):
        st.button("Previous", on_click=step, args=(-1,), width="stretch")
        st.button("Next", on_click=step, args=(1,), width="stretch")
        st.button("Random", on_click=lambda: step(random.randrange(1, max(len(clips), 2))), width="stretch")
    return clip


def _excerpt(view: View, recording: Recording, longest_whole: float) -> tuple[View, Recording]:
    """Moving one end past the other takes the other along."""
    if overview.model_for_windows(view, recording):
        return view, recording
    seconds = uploads.seconds_of(recording)
    if seconds <= FIRST_EXCERPT_SECONDS / 2 and not (link.get("start") or link.get("end")):
        return view, recording
    too_long = recording.end is None and seconds > longest_whole
    span = [recording.start, recording.end or seconds]  # as shown, for the callbacks

    def move_start(start: float | None) -> link.Changes:
        if start is not None and not SHORTEST_SECONDS <= span[1] - start <= limits.CLIP_SECONDS:
            return {"start": start, "end": min(round(start + span[1] - span[0], 4), seconds)}
        return {"start": start}

    def move_end(end: float | None) -> link.Changes:
        if end is not None and not SHORTEST_SECONDS <= end - span[0] <= limits.CLIP_SECONDS:
            return {"start": max(round(end - span[1] + span[0], 4), 0.0), "end": end}
        return {"end": end}

    with st.container(horizontal=True):
        latest, usual = max(seconds - SHORTEST_SECONDS, 0.0), f"{recording.start:g}"
        start = link.number(
            "From (s)", "start", 0.0, latest, None, resets=["hide"], to_link=move_start, placeholder=usual
        )
        if start is not None:
            span[:] = start, seconds
        if too_long:
            span[1] = min(span[0] + FIRST_EXCERPT_SECONDS, seconds)
        earliest, usual = min(SHORTEST_SECONDS, seconds), f"{span[1]:g}"
        end = link.number(
            "To (s)", "end", earliest, seconds, None, resets=["hide"], to_link=move_end, placeholder=usual
        )
    if end is not None and end <= span[0]:
        link.refuse("end", "but it must come after the start", None)
        link.put("end", end := None)
    span[1] = end or span[1]
    if start is None and end is None and not too_long:
        return view, recording
    end = span[1] if end or too_long else None
    return view.changed(start=span[0] or start, end=end), replace(recording, start=span[0], end=end)
