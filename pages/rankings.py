"""How AUC and FF rank a study's systems."""

import pandas as pd
import streamlit as st

from earmark.for_pages import (
    FEWEST_CLIPS,
    FF_PERCENTS,
    NO_WHOLE_SOUNDS,
    STUDY_FORMATS,
    Rankings,
    Study,
    agreement_with_auc,
    bar_chart,
    caveats,
    cost_chart,
    destination_chart,
    destinations,
    findings,
    forged_evidence,
    is_ff,
    length_chart,
    metric_help,
    metric_name,
    rank_chart,
    rankings_bytes,
    rankings_headline,
)
from pages.parts import link, studies
from pages.parts.difference import show_difference
from pages.parts.downloads import export_menu
from pages.parts.frame import page
from pages.parts.text import alert, headline, remark

FADED_BARS = "Faded bars are behind the best one by more than chance could explain."
WHOLE_SOUNDS_HELP = (
    "Labels cover a sound from start to end, and a model may use only its attack. This gives each segment the mean "
    "importance of its sound, for every method and control alike, with no new queries."
)
COSTS = ("queries", "seconds")
ANY_X, OWN_MASK = "any", "own"
FF_CHOICES = {**{str(percent): f"{percent} %" for percent in FF_PERCENTS}, "adapt": "adaptive", ANY_X: "any X"}


def pick_ff() -> str:
    top = link.choice(
        st.segmented_control, "FF hides the top", "top_x", list(FF_CHOICES), "20", format_func=FF_CHOICES.get
    )
    return f"ff_{link.number('X (%)', 'x', 1, 100, 30, widget=st.slider, width=200) if top == ANY_X else top}"


def pick_whole_sounds(study: Study) -> bool:
    if not study.has_whole_sounds:
        return st.toggle("Over whole sounds", disabled=True, help=NO_WHOLE_SOUNDS)
    return link.switch("Over whole sounds", "whole_sounds", help=WHOLE_SOUNDS_HELP)


def show_bars(rankings: Rankings, metrics: list[str]) -> None:
    if not metrics:
        return
    for column, metric in zip(st.columns(len(metrics)), metrics, strict=True):
        with column:
            help = f"{metric_help(metric)} Whiskers are 95 % intervals over clips. Grey controls never ask the model."
            st.markdown(f"**{metric_name(metric)}**", help=help)
            st.plotly_chart(bar_chart(rankings, metric), key=f"bars_{'ff' if is_ff(metric) else metric}")
            if rankings.controls_are_estimated(metric):
                remark("This study measured the controls at 1, 5, 10, 20, 50 and 100 %. Here they are interpolated.")


def show_destinations_and_costs(rankings: Rankings, ff: str) -> None:
    shares, metric = studies.derived(destinations, rankings, ff), "auc" if rankings.best("auc") else ff
    if shares.empty:
        return
    left, right = st.columns(2)
    with left:
        help = "FF counts any fall in the explained class, whichever class gains. This shows which one does."
        st.markdown(f"**What the model says after {metric_name(ff)}'s hiding**", help=help)
        st.plotly_chart(destination_chart(shares), key="destinations")
        remark(forged_evidence(shares))
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            help = "What one clip costs when the method runs alone. Seconds are those of the machine that ran it."
            st.markdown(f"**{metric_name(metric)} against cost**", help=help)
            cost = link.choice(st.segmented_control, "Cost", "cost", COSTS, label_visibility="collapsed")
        st.plotly_chart(cost_chart(rankings, metric, cost), key="costs")


def show_ranks(rankings: Rankings) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**Each system's rank, metric by metric**")
        st.plotly_chart(rank_chart(rankings))
    with right:
        if rankings.auc_by_length.notna().any(axis=None):
            help = "Only the first part of each event counts as ground truth; the rest of it is left out."
            st.markdown("**AUC against the length of event that counts**", help=help)
            st.plotly_chart(length_chart(rankings))
    if (agreement := agreement_with_auc(rankings.means).dropna()).any():
        st.markdown("**Does each FF order the systems as AUC does?**", help="Rank correlation: 1 is the same order.")
        with st.container(border=True, horizontal=True):
            for metric, value in agreement.items():
                st.metric(metric_name(metric), f"{value:.2f}")
    if len(rankings.study.clips) >= FEWEST_CLIPS:
        st.markdown("**How often each system comes first**", help="Over 1000 paired resamples of the clips.")
        firsts = {metric_name(metric): rankings.comparison(metric).summary["first"] for metric in rankings.defined}
        bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", color="blue", width=120)
        st.dataframe(pd.DataFrame(firsts).loc[rankings.order].round(2), column_config=dict.fromkeys(firsts, bar))


def show_findings(rankings: Rankings) -> None:
    st.subheader("The paper's five findings")
    remark(
        "Bolaños, Pepino, Meza and Ferrer (2025) used another model and other clips, so these test whether each "
        "finding carries over, not whether they were right. Only their six systems count here, "
        "as they defined them, so never over whole sounds."
    )
    tested = studies.derived(findings, rankings)
    rows = [(found.claim, found.published, found.ours, f"**{found.verdict}**") for found in tested]
    st.table(
        pd.DataFrame(rows, columns=["Finding", "Published", "This study", "Verdict"], index=range(1, len(rows) + 1))
    )


with page("rankings"):
    study = studies.pick_study()
    opening = st.empty()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ff = pick_ff()
        help = "A system's FF depends on the mask that it hides with. One common mask compares the rankings alone."
        mask = link.choice(st.segmented_control, "With the mask", "common", [OWN_MASK, *study.masks], help=help)
        rankings = studies.rankings(study, None if mask == OWN_MASK else mask, whole_sounds=pick_whole_sounds(study))
        st.space("stretch")
        if rankings.bars(ff):
            export_menu("rankings", STUDY_FORMATS, lambda name, width, _: rankings_bytes(rankings, name, width, ff))
    with opening:
        headline(rankings_headline(rankings, ff))
    show_bars(rankings, list(rankings.bars(ff)))
    show_bars(rankings, rankings.label_free)
    remark(FADED_BARS if len(study.clips) >= FEWEST_CLIPS and len(rankings.means) > 1 else "", *caveats(rankings))
    for clip, reason in list(study.failed.items())[:5]:
        alert(f"{clip} failed: {reason}", "warning")
    show_difference(rankings, ff)
    show_destinations_and_costs(rankings, ff)
    if rankings.defined and len(rankings.means) > 1:
        show_ranks(rankings)
    show_findings(studies.rankings(study, rankings.mask))
