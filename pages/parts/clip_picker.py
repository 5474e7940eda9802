"""Choosing a clip: from a task, or the visitor's own."""

import random
from dataclasses import replace

import streamlit as st

from earmark.for_pages import Recording, View, limits, recording_seconds
from pages.parts import link, served, uploads
from pages.parts.text import alert, remark

OF_THE_CLIP = ("target", "b_target", "hide", "start", "end", "listen")  # choices that end with the clip
OF_THE_TASK = ("clip", "model", "b_model", "study", *OF_THE_CLIP)
SOURCES = {"task": "A task's clip", "own": "Your audio"}
LONG_SECONDS, FIRST_EXCERPT_SECONDS = 60.0, 20.0


def pick_clip() -> tuple[View, Recording] | None:
    """The view's method is still to be chosen. None until there is an upload."""
    source = link.choice(
        st.segmented_control, "Source", "source", list(SOURCES), resets=OF_THE_CLIP, format_func=SOURCES.get,
        label_visibility="collapsed", width="stretch",
    )  # fmt: skip
    tasks = served.catalog().tasks
    if source == "own":
        if (recording := uploads.pick_upload(OF_THE_CLIP)) is None:
            return None
        task = link.get("task")
        return _excerpt(
            View(task=task if task in tasks else next(iter(tasks)), clip=recording.name), recording, LONG_SECONDS
        )
    task = link.choice(st.selectbox, "Task", "task", list(tasks), resets=OF_THE_TASK)
    remark(tasks[task].file.about)
    for sentence in tasks[task].unmatched:
        alert(sentence, "warning")
    view = View(task=task, clip=step_through("clip", tasks[task].clips))
    return _excerpt(view, tasks[task].recording(view.clip), limits.CLIP_SECONDS)


def step_through(key: str, clips: list[str]) -> str:
    clip = link.choice(st.selectbox, "Clip", key, clips, resets=OF_THE_CLIP)

    def step(places: int) -> None:
        link.change({**dict.fromkeys(OF_THE_CLIP), key: clips[(clips.index(clip) + places) % len(clips)]})

    with st.container(horizontal=True, gap="xsmall"):
        st.button("Previous", on_click=step, args=(-1,), width="stretch")
        st.button("Next", on_click=step, args=(1,), width="stretch")
        st.button("Random", on_click=lambda: step(random.randrange(1, max(len(clips), 2))), width="stretch")
    return clip


def _excerpt(view: View, recording: Recording, longest_whole: float) -> tuple[View, Recording]:
    seconds = recording_seconds(recording.source)
    too_long = recording.end is None and seconds > longest_whole
    if seconds <= FIRST_EXCERPT_SECONDS / 2 and not (link.get("start") or link.get("end")):
        return view, recording
    with st.container(horizontal=True):
        start = link.number(
            "From (s)", "start", 0.0, seconds, None, resets=["hide"], placeholder=f"{recording.start:g}"
        )
        usual_end = min((start or 0) + FIRST_EXCERPT_SECONDS, seconds) if too_long else None
        shown = usual_end or (recording.end if start is None else None) or seconds
        end = link.number("To (s)", "end", 0.01, seconds, None, resets=["hide"], placeholder=f"{shown:g}") or usual_end
    if start is None and end is None:
        return view, recording
    return view.model_copy(update={"start": start, "end": end}), replace(recording, start=start or 0.0, end=end)
