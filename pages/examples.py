"""Picking examples: from a study by AUC and FF, or from the stars."""

import streamlit as st

from earmark.for_pages import (
    FF_METRICS,
    PAPER_BEST,
    PRESETS,
    add_stars,
    clips_chart,
    examples_headline,
    metric_name,
    pick_clips,
    preset_remark,
    presets_for,
)
from pages.parts import link, studies
from pages.parts.frame import page
from pages.parts.starred_set import starred_set
from pages.parts.study_examples import clip_table, show_overlays
from pages.parts.text import headline, remark

TABS = {"study": "From the study", "starred": "Starred"}
FILTERS = {"all": "All clips", "recognised": "Recognised only", "misclassified": "Misclassified only"}


def from_study() -> None:
    study = studies.pick_study()
    methods = study.systems | {method.name: method for method in study.methods}
    with st.sidebar:
        system = link.choice(
            st.selectbox, "Method", "system", list(methods), PAPER_BEST.name if PAPER_BEST.name in methods else None
        )
        ff = link.choice(st.selectbox, "Faithfulness", "ff", FF_METRICS, "ff_20", format_func=metric_name)
        shown = link.choice(st.radio, "Clips", "show", list(FILTERS), format_func=FILTERS.get)
    table = study.metrics(methods[system]).join(study.clip_facts)
    table = table if shown == "all" else table[table["recognised"] == (shown == "recognised")]
    if table.empty:
        headline("No clip of this study passes the filter.")
        return
    headline(examples_headline(table, system, ff))
    presets = presets_for(table)
    if link.get("preset") in PRESETS.keys() - set(presets):
        link.put("preset", None)
    controls = st.container(horizontal=True, vertical_alignment="center")
    with controls:
        preset = link.choice(st.pills, "Preset", "preset", presets, label_visibility="collapsed")
    figure = st.container()

    st.markdown(
        "**Every clip**",
        help="Click points (with Shift for several), or tick rows, to draw them in place of the preset.",
    )
    scope = f"{hash((study.folder.path, system, ff, shown, preset))}"  # a new scope starts with nothing chosen
    chart_place, table_place = st.container(), st.container()
    points = st.session_state.get(f"points_{scope}", {}).get("selection", {}).get("points", [])
    boxed = table.iloc[sorted({point["customdata"][0] for point in points})]
    with table_place:
        ticked = clip_table(boxed if len(boxed) else table, key=f"rows_{scope}_{hash(tuple(boxed.index))}")
    picked = pick_clips(table, preset, ff)
    chosen = ticked or list(boxed.index) or picked
    with chart_place:
        up = "auc" if table["auc"].notna().any() else "ff_50"
        chart = clips_chart(table, ff, up, ticked or picked)
        st.plotly_chart(chart, key=f"points_{scope}", on_select="rerun", selection_mode=("points", "box"))
    with figure:
        remark("" if ticked or len(boxed) else preset_remark(preset, len(picked)))
        stars = show_overlays(study, methods[system], table.loc[chosen], ff) if chosen else {}
        clip_table(table.loc[chosen])
    if stars and controls.button("Star these", icon=":material/star:", help="Then export them under Starred."):
        add_stars(stars)
        st.toast(f"Starred {len(stars)} examples.")


with page("examples"):
    with st.sidebar:
        tab = link.choice(
            st.segmented_control,
            "Examples",
            "tab",
            list(TABS),
            format_func=TABS.get,
            label_visibility="collapsed",
            width="stretch",
        )
    if tab == "starred":
        headline("Your starred examples, each with its settings. Tick and order those to export.")
        starred_set()
    else:
        from_study()
