"""Asking the browser for what Streamlit cannot do."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _script() -> str:
    return Path(__file__).with_suffix(".js").read_text("utf-8")


def _ask(key: str, data: dict[str, object], **callbacks: Any) -> None:
    st.components.v2.component("earmark_browser", js=_script())(key=key, data=data, **callbacks)


def complete_address(given: dict[str, str], complete: dict[str, str]) -> None:
    _ask("address", {"address": {"given": given, "complete": complete}})


def save_file(identity: str, name: str, content: bytes, on_saved: Callable[[], None]) -> None:
    """A file with the same identity is saved only once."""
    file = {"id": identity, "name": name, "content": base64.b64encode(content).decode()}
    _ask("saved_file", {"file": file}, on_saved_change=on_saved)
