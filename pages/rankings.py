"""How AUC and FF rank a study's systems."""

import pandas as pd
import streamlit as st

from earmark.export.studies import STUDY_FORMATS, rankings_bytes
from earmark.figures import charts
from earmark.scoring.assessment import metric_name
from earmark.scoring.metrics import FF_PERCENTS
from earmark.study.bootstrap import FEWEST_CLIPS
from earmark.study.findings import findings
from earmark.study.rankings import Rankings, agreement_with_auc
from pages.parts import link, studies
from pages.parts.downloads import export_menu
from pages.parts.frame import page
from pages.parts.scoreboard import metric_help
from pages.parts.text import alert, headline, remark

ANY_X, OWN_MASK = "any", "own"
FF_CHOICES = {**{str(percent): f"{percent} %" for percent in FF_PERCENTS}, "adapt": "adaptive", ANY_X: "any X"}


def pick_ff() -> str:
    top = link.choice(
        st.segmented_control, "FF hides the top", "top_x", list(FF_CHOICES), "20", format_func=FF_CHOICES.get
    )
    return f"ff_{link.number('X (%)', 'x', 1, 100, 30, widget=st.slider, width=200) if top == ANY_X else top}"


def show_bars(rankings: Rankings, ff: str) -> None:
    if not (bars := rankings.bars(ff)):
        return
    for column, (metric, table) in zip(st.columns(len(bars)), bars.items(), strict=True):
        with column:
            st.markdown(
                f"**{metric_name(metric)}**", help=f"{metric_help(metric)} Whiskers are 95 % intervals over clips."
            )
            st.plotly_chart(charts.bar_chart(table, metric), key=f"bars_{metric == 'auc'}")
            if len(rankings.study.clips) >= FEWEST_CLIPS and len(rankings.means) > 1:
                pairs = "; ".join(f"{first} ≈ {second}" for first, second in rankings.pairs_within_noise(metric))
                remark(f"Within noise: {pairs}." if pairs else "Every difference is beyond noise.")


def show_ranks(rankings: Rankings) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**Each system's rank, metric by metric**")
        st.plotly_chart(charts.rank_chart(rankings.ranks))
    with right:
        if rankings.auc_by_length.notna().any(axis=None):
            help = "Only the first part of each event counts as ground truth; the rest of it is left out."
            st.markdown("**AUC against the length of event that counts**", help=help)
            st.plotly_chart(charts.length_chart(rankings.auc_by_length))
    if (agreement := agreement_with_auc(rankings.means).dropna()).any():
        st.markdown("**Does each FF order the systems as AUC does?**", help="Rank correlation: 1 is the same order.")
        with st.container(border=True, horizontal=True):
            for metric, value in agreement.items():
                st.metric(metric_name(metric), f"{value:.2f}")
    if len(rankings.study.clips) >= FEWEST_CLIPS:
        st.markdown("**How often each system comes first**", help="Over 1000 paired resamples of the clips.")
        firsts = {metric_name(metric): rankings.comparison(metric).summary["first"] for metric in rankings.defined}
        bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", color="blue", width=120)
        st.dataframe(pd.DataFrame(firsts).round(2), column_config=dict.fromkeys(firsts, bar))


def show_findings(rankings: Rankings) -> None:
    st.subheader("The paper's five findings")
    remark(
        "Bolaños, Pepino, Meza and Ferrer (2025) used another model and other clips, so these test whether each "
        "finding carries over, not whether they were right. Only their six systems count here."
    )
    rows = [(found.claim, found.published, found.ours, f"**{found.verdict}**") for found in findings(rankings)]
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
        rankings = studies.rankings(study, None if mask == OWN_MASK else mask)
        st.space("stretch")
        if rankings.bars(ff):
            export_menu("rankings", STUDY_FORMATS, lambda name, width: rankings_bytes(rankings, name, width, ff))
    with opening:
        headline(rankings.headline(ff))
    show_bars(rankings, ff)
    remark(*rankings.caveats())
    for clip, reason in list(study.failed.items())[:5]:
        alert(f"{clip} failed: {reason}", "warning")
    if rankings.defined and len(rankings.means) > 1:
        show_ranks(rankings)
    show_findings(rankings)
