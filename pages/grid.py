"""A study's means over percentage, window and mask."""

import streamlit as st

from earmark.for_pages import (
    METRICS,
    STUDY_FORMATS,
    Method,
    grid_bytes,
    grid_chart,
    grid_headline,
    grid_means,
    metric_name,
)
from pages.parts import link, studies
from pages.parts.downloads import export_menu
from pages.parts.frame import page
from pages.parts.text import headline, remark

with page("grid"):
    study = studies.pick_study()
    opening, controls = st.empty(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        usual = "auc" if study.scores["auc"].notna().any() else "ff_20"
        metric = link.choice(st.segmented_control, "Metric", "metric", METRICS, usual, format_func=metric_name)
    grid = grid_means(study, metric)
    with opening:
        headline(grid_headline(study, metric))
    if grid.notna().any(axis=None):
        with controls:
            st.space("stretch")
            export_menu("grid", STUDY_FORMATS, lambda name, width, _: grid_bytes(study, name, width, metric))
        remark(
            "Each column is one way to hide: that share of the clip, in windows of so many segments. “Pooled” mixes "
            "all nine. Click a cell for its clips."
        )
        for surrogate in grid.index.unique("surrogate"):
            st.markdown(f"**{surrogate.upper()}**")
            chart = grid_chart(grid.loc[surrogate], metric, grid.min(axis=None), grid.max(axis=None))
            event = st.plotly_chart(
                chart,
                key=f"grid_{surrogate}",
                on_select="rerun",
                selection_mode="points",
                config={"displayModeBar": False},
            )
            for point in event["selection"]["points"]:
                mask, sampling = point["customdata"]
                ff = {} if metric == "auc" else {"ff": metric}
                link.go("examples", {"system": Method(mask, sampling, surrogate).name, "tab": None, **ff})
