"""The visitor's own audio and labels. They stay in this tab's memory, and are never written to the server's disk."""

import contextlib
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from earmark.for_pages import (
    READERS,
    SUFFIXES,
    EarmarkError,
    Event,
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
from pages.parts import link, memory
from pages.parts.text import alert, remark

QUESTIONS = {
    "tier": "Tier",
    "encoding": "Encoding",
    "label_column": "Label column",
    "clip_column": "Clip column",
    "present_column": "Column that says an event is there",
}


@dataclass
class Companions:
    """What belongs to one recording. It is kept when another is uploaded, for when this one comes back."""

    labels: UploadedFile | None = None
    parsed: dict[LabelOptions, Labels | EarmarkError] = field(default_factory=dict)
    dropped: int = 0  # an uploader can be emptied only by making a new one

    def take(self, labels: UploadedFile | None) -> None:
        self.labels, self.parsed = labels, {}

    def drop(self) -> None:
        self.take(None)
        self.dropped += 1


def pick_upload(resets: tuple[str, ...]) -> Recording | None:
    _audio_widget(st.file_uploader, "Recording", resets, type=list(READERS))
    _audio_widget(st.audio_input, "Or record one", resets, sample_rate=48000)
    audio: Any = st.session_state.get("own_audio")
    if audio is None:
        return None
    recording = Recording(audio.name, audio)
    channel, companions = _pick_channel(audio), _companions(audio)
    events, seconds = _pick_labels(audio, companions, seconds_of(recording)), None
    if events is None:
        seconds = st.number_input(
            "Typical event duration (s)",
            0.01,
            float(limits.CLIP_SECONDS),
            None,
            key=f"own_seconds_{audio.digest}",
            help="Without labels, FF-adapt hides this much of the clip.",
            persist_state="session",
        )
    return Recording(audio.name, audio, events, channel=channel, event_seconds=seconds, asks=False)


def seconds_of(recording: Recording) -> float:
    """The whole recording's length. The library remembers that of a file, but not of an upload."""
    source = recording.source
    if not isinstance(source, UploadedFile):
        return recording_seconds(source)
    return memory.remembered(("seconds", source.file_id), lambda: recording_seconds(source))


def _audio_widget(widget: Callable[..., Any], label: str, resets: tuple[str, ...], **extra: Any) -> None:
    """Streamlit forgets an upload when its widget leaves the page, so hold on to it."""

    def keep() -> None:
        state, audio = st.session_state, st.session_state[label]
        if audio is None and state.get("own_audio_from") != label:
            return  # the other widget's recording is the one in use
        if audio is not None:
            audio.digest = hashlib.sha256(audio.getbuffer()).hexdigest()
            _pass_on_a_table_of_many(state.get("last_companions"), audio)
            state.last_companions = _companions(audio)
        state.own_audio, state.own_audio_from = audio, label
        link.change(dict.fromkeys(resets))

    widget(label, key=label, on_change=keep, **extra)


def _companions(audio: Any) -> Companions:
    return st.session_state.setdefault("companions", {}).setdefault((audio.digest, audio.name), Companions())


def _pass_on_a_table_of_many(companions: Companions | None, new: Any) -> None:
    """Labels stay with their own recording, unless their table has rows for the new one by name."""
    if companions is None or _companions(new).labels is not None:
        return
    for labels in companions.parsed.values():
        if not isinstance(labels, EarmarkError) and "" not in labels:
            with contextlib.suppress(EarmarkError):
                events_for(labels, "", new.name, None)
                _companions(new).take(companions.labels)


def _pick_channel(audio: Any) -> str | None:
    channels = memory.remembered(("channels", audio.file_id), lambda: recording_channels(audio))
    if channels == 1:
        return None
    choices = [*map(str, range(channels)), "mean"]
    help = "0 is the left one. Unless you choose, the channels are averaged, provided that they do not cancel."
    key = f"own_channel_{audio.digest}"
    return st.selectbox("Channel", choices, None, key=key, placeholder="All", help=help, persist_state="session")


def _pick_labels(audio: Any, companions: Companions, seconds: float) -> list[Event] | None:
    """Labels that cannot be read are left out, so that the recording is explained all the same."""
    key = f"own_labels_{id(companions)}_{companions.dropped}"
    st.file_uploader(
        "Labels (optional)",
        list(SUFFIXES),
        key=key,
        on_change=lambda: companions.take(st.session_state[key]),
        max_upload_size=limits.LABEL_BYTES // 2**20,
    )
    file = companions.labels
    if file is None:
        return None
    remark(f"Labels: {file.name}")
    st.button("Drop the labels", on_click=companions.drop)
    try:
        return events_for(_answered(file, companions, audio.name), file.name, audio.name, seconds)
    except EarmarkError as error:
        alert(error)
        return None


def _answered(file: UploadedFile, companions: Companions, recording: str) -> Labels:
    """Each question that the file raises gets a list to answer it with."""
    answers: dict[str, str] = {}
    while True:
        options = LabelOptions(**answers)
        if options not in companions.parsed:
            companions.parsed[options] = _parsed(file, options, recording)
        labels = companions.parsed[options]
        if not isinstance(labels, EarmarkError):
            return labels
        if not isinstance(labels, Question) or labels.option in answers:
            raise labels
        title, key = QUESTIONS[labels.option], f"own_{labels.option}_{file.file_id}"
        answer = st.selectbox(title, labels.choices, None, labels.choices.__getitem__, key, persist_state="session")
        if answer is None:
            raise EarmarkError(f"{labels.problem} Choose under “{title}”.")
        answers[labels.option] = answer


def _parsed(file: UploadedFile, options: LabelOptions, recording: str) -> Labels | EarmarkError:
    try:
        data = within_limit(file.getvalue(), file.name, limits.LABEL_BYTES)
        return parse_labels(data, file.name, options, [recording])
    except EarmarkError as error:
        return error
