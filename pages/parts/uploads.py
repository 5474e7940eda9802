"""The visitor's own audio and labels. They stay in this tab's memory, and are never written to the server's disk."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import within_limit
from earmark.reading.audio import READERS, recording_seconds
from earmark.reading.labels import Labels
from earmark.reading.labels.files import SUFFIXES, events_for, parse_labels
from earmark.reading.labels.tiers import SeveralTiers
from earmark.tasks.recording import Recording
from pages.parts import link
from pages.parts.text import remark


def pick_upload(resets: tuple[str, ...]) -> Recording | None:
    _keep(st.file_uploader, "Recording", "audio", resets, type=list(READERS))
    _keep(st.audio_input, "Or record one", "audio", resets, sample_rate=48000)
    audio: UploadedFile | None = st.session_state.get("own_audio")
    if audio is None:
        return None
    megabytes = limits.LABEL_BYTES // 2**20
    _keep(st.file_uploader, "Labels (optional)", "labels", (), type=list(SUFFIXES), max_upload_size=megabytes)
    recording, file = Recording(audio.name, audio), st.session_state.get("own_labels")
    if file is None:
        help = "Without labels, FF-adapt hides this much of the clip."
        seconds = st.number_input("Typical event duration (s)", 0.01, float(limits.CLIP_SECONDS), None, help=help)
        return replace(recording, event_seconds=seconds)
    remark(f"Labels: {file.name}")
    if st.button("Drop the labels"):
        del st.session_state.own_labels
        st.rerun()
    events = events_for(_labels(file), file.name, audio.name, recording_seconds(audio))
    names = list(dict.fromkeys(event.label for event in events))
    label = st.selectbox("Ground truth", names, key="own_label", persist_state="session") if len(names) > 1 else None
    return replace(recording, events=events, label=label)


def _keep(widget: Callable[..., Any], label: str, what: str, resets: tuple[str, ...], **extra: Any) -> None:
    """Streamlit forgets an upload when its widget leaves the page, so hold on to it."""

    def keep() -> None:
        st.session_state[f"own_{what}"] = st.session_state[label]
        link.change(dict.fromkeys(resets))

    widget(label, key=label, on_change=keep, **extra)


def _labels(file: UploadedFile) -> Labels:
    if isinstance(labels := _parsed(file, None), SeveralTiers):
        labels = _parsed(file, st.selectbox("Tier", labels.tiers, key="own_tier", persist_state="session"))
    if isinstance(labels, EarmarkError):
        raise labels
    return labels


def _parsed(file: UploadedFile, tier: str | None) -> Labels | EarmarkError:
    if st.session_state.get("own_parsed", (None,))[0] != file.file_id:
        st.session_state.own_parsed = (file.file_id, {})
    if tier not in (parsed := st.session_state.own_parsed[1]):
        try:
            parsed[tier] = parse_labels(
                within_limit(file.getvalue(), file.name, limits.LABEL_BYTES), file.name, tier=tier
            )
        except EarmarkError as error:
            parsed[tier] = error
    return parsed[tier]
