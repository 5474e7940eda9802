"""Showing text that may hold users' words. Most Streamlit elements would read it as Markdown."""

import re
from html import escape

import streamlit as st


def headline(*lines: str) -> None:
    st.html(f'<p class="headline">{" <br>".join(map(escape, lines))}</p>')


def remark(*sentences: str) -> None:
    if text := " ".join(filter(None, sentences)):
        st.html(f'<p class="remark">{escape(text)}</p>')


def alert(message: object, kind: str = "error") -> None:
    """`kind` is "error", "warning" or "info". The app has no flags, so what a message says of them is left out."""
    text = getattr(message, "problem", None) or re.sub(r" \(--[a-z-]+\)", "", str(message))
    text = re.sub(r" Choose with `\w+`: .*?\.(?= |$)", "", text)  # a question, quoted in a study's failure
    st.html(f'<div role="alert" class="alert {kind}">{escape(text)}</div>')


def plain(text: str) -> str:
    """For widgets' labels and help, which take Markdown only."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
