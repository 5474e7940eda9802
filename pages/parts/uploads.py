"""The visitor's own audio and labels. They stay in this tab's memory, and are never written to the server's disk."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from earmark.for_pages import (
    READERS,
    SUFFIXES,
    EarmarkError,
    LabelOptions,
    Labels,
    Question,
    Recording,
    events_for,
    limits,
    parse_labels,
    recording_channels,
    recording_seconds,
    within_limit,
)
from pages.parts import link
from pages.parts.text import remark

QUESTIONS = {
    "tier": "Tier",
    "encoding": "Encoding",
    "label_column": "Label column",
    "clip_column": "Clip column",
    "present_column": "Column that says an event is there",
}


def pick_upload(resets: tuple[str, ...]) -> Recording | None:
    _keep(st.file_uploader, "Recording", "audio", resets, type=list(READERS))
    _keep(st.audio_input, "Or record one", "audio", resets, sample_rate=48000)
    audio: UploadedFile | None = st.session_state.get("own_audio")
    if audio is None:
        return None
    megabytes = limits.LABEL_BYTES // 2**20
    _keep(st.file_uploader, "Labels (optional)", "labels", (), type=list(SUFFIXES), max_upload_size=megabytes)
    recording, file = Recording(audio.name, audio, channel=_pick_channel(audio)), st.session_state.get("own_labels")
    if file is None:
        help = "Without labels, FF-adapt hides this much of the clip."
        seconds = st.number_input("Typical event duration (s)", 0.01, float(limits.CLIP_SECONDS), None, help=help)
        return replace(recording, event_seconds=seconds)
    remark(f"Labels: {file.name}")
    if st.button("Drop the labels"):
        del st.session_state.own_labels
        st.rerun()
    events = events_for(_labels(file, audio.name), file.name, audio.name, recording_seconds(audio))
    names = list(dict.fromkeys(event.label for event in events))
    label = st.selectbox("Ground truth", names, key="own_label", persist_state="session") if len(names) > 1 else None
    return replace(recording, events=events, label=label)


def _keep(widget: Callable[..., Any], label: str, what: str, resets: tuple[str, ...], **extra: Any) -> None:
    """Streamlit forgets an upload when its widget leaves the page, so hold on to it."""

    def keep() -> None:
        st.session_state[f"own_{what}"] = st.session_state[label]
        link.change(dict.fromkeys(resets))

    widget(label, key=label, on_change=keep, **extra)


def _pick_channel(audio: UploadedFile) -> str | None:
    channels = recording_channels(audio)
    if channels == 1:
        return None
    choices = [*map(str, range(channels)), "mean"]
    help = "0 is the left one. Unless you choose, the channels are averaged, provided that they do not cancel."
    key = f"own_channel_{audio.file_id}"
    return st.selectbox("Channel", choices, None, key=key, placeholder="All", help=help, persist_state="session")


def _labels(file: UploadedFile, recording: str) -> Labels:
    """Each question that the file raises gets a list to answer it with."""
    answers: dict[str, str] = {}
    while isinstance(labels := _parsed(file, recording, LabelOptions(**answers)), Question):
        key = f"own_{labels.option}_{file.file_id}"
        show = labels.choices.__getitem__
        answer = st.selectbox(QUESTIONS[labels.option], labels.choices, None, show, key, persist_state="session")
        if answer is None or labels.option in answers:
            raise EarmarkError(f"{labels.problem} Choose under “{QUESTIONS[labels.option]}”, on the left.")
        answers[labels.option] = answer
    st.session_state.own_answers = answers
    if isinstance(labels, EarmarkError):
        raise labels
    return labels


def _parsed(file: UploadedFile, recording: str, options: LabelOptions) -> Labels | EarmarkError:
    if st.session_state.get("own_parsed", (None,))[0] != (file.file_id, recording):
        st.session_state.own_parsed = ((file.file_id, recording), {})
    parsed = st.session_state.own_parsed[1]
    if options not in parsed:
        try:
            data = within_limit(file.getvalue(), file.name, limits.LABEL_BYTES)
            parsed[options] = parse_labels(data, file.name, options, [recording])
        except EarmarkError as error:
            parsed[options] = error
    return parsed[options]
