"""Widgets whose values the page sets itself."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def showing(key: str, value: object, on_choice: Callable[[Any], object]) -> Any:
    """Keywords for a widget that shows `value`. `on_choice` gets what the visitor chooses in its place."""
    st.session_state[key] = value

    def on_change() -> None:
        context = get_script_run_ctx()
        if context and context.fragment_ids_this_run:
            # A timer's request, which left the browser before `value` reached it. It would undo the last click.
            st.session_state[key] = value
        else:
            on_choice(st.session_state[key])

    return {"key": key, "on_change": on_change}
