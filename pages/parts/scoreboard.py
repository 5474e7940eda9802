"""One explanation's figures, each with a line of help."""

import streamlit as st

from earmark.explaining.trust import Trust
from earmark.scoring.assessment import FF_METRICS, format_metric, metric_name
from earmark.views.report import Report

CONTROL_HELP = {
    "loudness": "The AUC of plain loudness, which never asks the model. Matching it says little about the model.",
    "random": "The AUC of one draw of random importance. It averages 0.5, and shows how far chance can stray.",
}


def metric_help(metric: str) -> str:
    if metric == "auc":
        return "The chance that a segment inside an event outranks one outside. 1 is perfect, and 0.5 is chance."
    hidden = (
        "as many top segments as the events touch" if metric == "ff_adapt" else f"the top {metric[3:]} % of segments"
    )
    return f"Faithfulness: how far the class's log-odds fall when {hidden} are hidden. Higher is better."


def show_scores(report: Report, trust: Trust | None) -> None:
    values, controls = report.assessment.values, report.assessment.controls
    truth, steadiness = st.columns([3, 2])
    with truth.container(border=True, horizontal=True):
        st.metric("AUC", format_metric("auc", values["auc"]), help=metric_help("auc"))
        for name, help in CONTROL_HELP.items():
            st.metric(f"{name.title()} control", format_metric("auc", controls.get(name)), help=help)
    with steadiness.container(border=True, horizontal=True):
        stability = f"{trust.stability:.2f} {trust.verdict}" if trust and trust.stability is not None else "–"
        st.metric(
            "Stability", stability, help="Do two halves of the samples agree? The correlation of their importances."
        )
        fit = format_metric("r2", trust.held_out_r2 if trust else None)
        st.metric("Held-out fit", fit, help="R² of the surrogate, fitted on half of the samples, on the other half.")
    with st.container(border=True, horizontal=True):
        for metric in FF_METRICS:
            st.metric(metric_name(metric), format_metric(metric, values[metric]), help=metric_help(metric))


def verdict(report: Report) -> str:
    """One sentence on what the visitor sees."""
    result, true = report.result, report.true_name
    sure = result.probabilities[result.predicted]
    sure = sure if result.predicted_name in result.classes else 1 - sure
    known = (
        ""
        if true is None
        else ", which is right"
        if true == result.predicted_name
        else f" (the true class is “{true}”)"
    )
    opening = f"The model says “{result.predicted_name}” with {sure:.1%} probability{known}"
    if result.flat:
        return f"{opening}, and hiding any part of the clip changes nothing."
    meaning = "orange marks its evidence for" if result.signed else "purple marks what matters for"
    return f"{opening}; {meaning} “{result.target_name}”{', and green the labelled events' if report.truth else ''}."
