"""The paired difference between any two of a study's methods."""

from html import escape

import pandas as pd
import streamlit as st

from earmark.for_pages import (
    CONTROL_NAMES,
    TABLE_FORMATS,
    Rankings,
    difference_bytes,
    difference_sentence,
    format_metric,
    metric_name,
)
from pages.parts import link, studies
from pages.parts.downloads import export_menu
from pages.parts.text import plain, remark

HELP = "Over the clips where both have a score. The interval comes from 1000 resamples of those clips."


def show_difference(rankings: Rankings, ff: str) -> None:
    names = [*rankings.order, *CONTROL_NAMES.values()]
    st.markdown("**Two methods, clip by clip**", help=HELP)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = link.choice(st.selectbox, "Method", "first", names, width=260)
        usual = next(name for name in names if name != first)
        second = link.choice(st.selectbox, "Against", "second", names, usual, width=260)
        if first == second:
            remark("Choose two different methods.")
            return
        difference = studies.derived(Rankings.difference, rankings, first, second, ff)
        if difference.empty:
            remark("These two have no score on the same clip.")
            return
        st.space("stretch")
        export_menu(
            "difference",
            TABLE_FORMATS,
            lambda name, width, _: difference_bytes(rankings, first, second, name, width, ff),
            "Export difference",
        )
    st.markdown(plain(difference_sentence(difference, first, second)))
    st.html(_table(difference, first, second))


def _table(difference: pd.DataFrame, first: str, second: str) -> str:
    headings = ["", first, second, "Difference", "95 % interval", "Clips"]
    rows = ["".join(f"<th>{escape(heading)}</th>" for heading in headings)]
    for metric, row in difference.iterrows():
        *figures, low, high = (format_metric(str(metric), value) for value in row.drop("clips"))
        cells = [*figures, "–" if pd.isna(row["low"]) else f"{low} to {high}", f"{row['clips']:.0f}"]
        rows.append(f"<th>{metric_name(str(metric))}</th>" + "".join(f"<td>{cell}</td>" for cell in cells))
    return f'<table class="figures"><tr>{"</tr><tr>".join(rows)}</tr></table>'
