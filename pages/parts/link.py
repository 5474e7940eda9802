"""Widgets whose values live in the URL, so that a copied link opens the same view and pages share their choices.

Streamlit's own binding matches display labels, leaves defaults out, and drops an unknown value without a word.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from pages.parts import browser, widgets

Changes = Mapping[str, object]  # None removes a key

# What each choice belongs to. It ends when that does.
OF_THE_CLIP = ("hide", "start", "end", "listen", "zoom")
OF_THE_SOURCE = ("model", "b_model", "target", "b_target", "rather_than", "b_rather_than", *OF_THE_CLIP)
OF_THE_STUDY = ("system", "common", "preset", "first", "second")
OF_THE_AUDIT = ("beside", "cell", "heard")
OF_THE_TASK = ("clip", "study", "over", *OF_THE_STUDY, *OF_THE_SOURCE)


def begin_run(page: str) -> None:
    st.session_state.link = st.query_params.to_dict()
    st.session_state.pages_shown = (st.session_state.get("pages_shown", ("", ""))[1], page)


def just_arrived() -> bool:
    """Whether the last run was of another page."""
    return st.session_state.pages_shown[0] != st.session_state.pages_shown[1]


def end_run() -> dict[str, str]:
    """Complete the URL with the defaults, so that a copied link still means the same when a default changes."""
    st.session_state.addresses = st.query_params.to_dict(), st.session_state.link
    browser.complete_address(*st.session_state.addresses)
    return dict(st.session_state.link)


def rerun_from_timer() -> None:
    """A timer's request may have left the browser before the last choice reached its address."""
    if st.query_params.to_dict() not in st.session_state.get("addresses", ()):
        st.query_params.from_dict(st.session_state.link)
    st.rerun()


def get(key: str) -> str | None:
    return st.session_state.link.get(key)


def put(key: str, value: object) -> None:
    st.session_state.link = _changed(st.session_state.link, {key: value})


def change(changes: Changes) -> None:
    """For callbacks, which run before the page does."""
    st.session_state.link_problems = {}
    st.session_state.link = _changed(st.session_state.link, changes)
    st.query_params.from_dict(st.session_state.link)


def go(page: str, changes: Changes) -> None:
    st.switch_page(f"pages/{page}.py", query_params=_changed(st.session_state.link, changes))


def problems() -> list[str]:
    """What the link asked for in vain. These stay until the user next chooses something."""
    return list(st.session_state.get("link_problems", {}).values())


def refuse(key: str, why: str, shown: object) -> None:
    instead = "It was left out." if shown is None else f"Showing {str(shown)!r} instead."
    asked = f"The link asks for the {key.replace('_', ' ')} {str(get(key))[:80]!r}, {why}. {instead}"
    st.session_state.setdefault("link_problems", {})[key] = asked


def chosen(key: str, options: Sequence[str], default: str | None) -> str | None:
    value = get(key) or default
    if value != default and value not in options:
        refuse(key, "which was not found here", default)
        value = default
    put(key, value)
    return value


def choice(
    widget: Callable[..., Any], label: str, key: str, options: Sequence[str], default: str | None = None,
    *, resets: Sequence[str] = (), **extra: Any,
) -> str:  # fmt: skip
    value = str(chosen(key, options, default or options[0]))
    required = {"required": True} if widget in (st.pills, st.segmented_control) else {}
    widget(label, options, **bound(key, value, resets), **required, **extra)
    return value


def optional_choice(
    label: str, key: str, options: Sequence[str], placeholder: str, resets: Sequence[str] = (), **extra: Any
) -> str | None:
    value = chosen(key, options, None)
    st.selectbox(label, options, index=None, placeholder=placeholder, **bound(key, value, resets), **extra)
    return value


def number(
    label: str, key: str, low: Any, high: Any, default: Any, *, widget: Callable[..., Any] = st.number_input,
    resets: Sequence[str] = (), to_link: Callable[[Any], Changes] | None = None, **extra: Any,
) -> Any:  # fmt: skip
    """Of the type of `low`. With a `default` of None, it may be left empty."""
    try:
        value = default if get(key) is None else type(low)(get(key))
        if value is not None and not low <= value <= high:
            raise ValueError(value)
    except ValueError:
        refuse(key, f"but it must be a number from {low} to {high}", default)
        value = default
    put(key, value)
    empty = {"value": None} if default is None else {}
    widget(label, low, high, **bound(key, value, resets, to_link), **empty, **extra)
    return value


def switch(label: str, key: str, **extra: Any) -> bool:
    value = chosen(key, ["True", "False"], None) == "True"
    st.toggle(label, **bound(key, value), **extra)
    return value


def bound(key: str, value: object, resets: Sequence[str] = (), to_link: Callable[[Any], Changes] | None = None) -> Any:
    """Keywords for a widget that shows `value` and writes changes to the URL."""

    def write(new: object) -> None:
        change({**dict.fromkeys(resets), **(to_link(new) if to_link else {key: new})})

    return widgets.showing(f"widget_{key}", value, write)


def _changed(link: dict[str, str], changes: Changes) -> dict[str, str]:
    return {key: str(value) for key, value in {**link, **changes}.items() if value is not None}
