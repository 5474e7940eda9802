"""Where a mistake is shown: in place of the part that it stopped, or in the corner if it stopped an action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from earmark.for_pages import EarmarkError
from pages.parts.text import alert


@contextmanager
def errors_in_place() -> Iterator[None]:
    """The rest of the page goes on, so that the mistake can be put right."""
    try:
        yield
    except EarmarkError as error:
        alert(error)


def attempt(action: Callable[..., object], *arguments: Any) -> None:
    """For callbacks."""
    st.session_state.pop("failure", None)
    try:
        action(*arguments)
    except EarmarkError as error:
        st.session_state.failure = error


def succeeded() -> bool:
    """Whether the last attempt did."""
    return "failure" not in st.session_state


def show_failure() -> None:
    if "failure" in st.session_state:
        alert(st.session_state.failure)
        st.button("Dismiss", on_click=st.session_state.pop, args=("failure", None))
