"""One explanation's figures, each with a line of help."""

from html import escape

import streamlit as st

from earmark.for_pages import (
    FF_METRICS,
    SHARE,
    STEADINESS,
    Assessed,
    Assessment,
    Control,
    Explanation,
    format_metric,
    metric_help,
    metric_name,
    short_name,
    steadiness_word,
)
from pages.parts import link
from pages.parts.computing import Choice
from pages.parts.text import headline, plain, remark

CONTROL_HELP = {
    "loudness": "The AUC of plain loudness, which never asks the model. Matching it says little about the model.",
    "random": "The mean AUC of a random ranking, and its standard deviation: how far chance strays on this clip.",
}
WHOLE_SOUNDS_HELP = (
    "The AUC once each segment has the mean importance of its sound. Labels cover a sound from start to end, and a "
    "model may use only its attack."
)
SHARE_CONTROLS = {
    "loudness": (
        "Energy control",
        "The share of the sound's energy that lies on those tiles. It never asks the model.",
    ),
    "random": ("Boxes' area", "The share of all tiles that the boxes touch, which is what chance would give."),
}


def show_scores(assessment: Assessment, controls: dict[str, Control] | None, steadiness: float | None) -> None:
    truth, beside = st.columns([1, 1] if SHARE in assessment.values else [3, 1])
    with truth.container(border=True, horizontal=True):
        st.metric("AUC", format_metric("auc", assessment.values["auc"]), help=metric_help("auc"))
        if SHARE not in assessment.values:
            st.metric("Over whole sounds", format_metric("auc", assessment.whole_sounds_auc), help=WHOLE_SOUNDS_HELP)
        for name, help in CONTROL_HELP.items():
            st.metric(f"{name.title()} control", _control_text(controls, name, "auc"), help=help)
    if SHARE in assessment.values:
        with beside.container(border=True, horizontal=True):
            st.metric(metric_name(SHARE), format_metric(SHARE, assessment.values[SHARE]), help=metric_help(SHARE))
            for name, (title, help) in SHARE_CONTROLS.items():
                value = controls[name].values.get(SHARE) if controls else None
                st.metric(title, format_metric(SHARE, value), help=help)
    if assessment.result.method.is_default:  # a repeat would double the thousands of queries of the others
        with (st if SHARE in assessment.values else beside).container(border=True, horizontal=True):
            _show_steadiness(steadiness)
    with st.container(border=True):
        for metric, column in zip(FF_METRICS, st.columns(len(FF_METRICS)), strict=True):
            with column.container(gap=None):
                _show_ff(assessment, controls, metric)
        remark(
            "Under each FF: the same for the loudest segments and for random ones, which it should beat; and what the "
            "model says with the top segments hidden."
        )


def _control_text(controls: dict[str, Control] | None, name: str, metric: str) -> str:
    control = controls[name] if controls else Control()
    mean = format_metric(metric, control.values.get(metric), brief=name == "random" or metric != "auc")
    if metric not in control.spreads:
        return mean
    return f"{mean} ± {format_metric(metric, control.spreads[metric], brief=True)}"


def _show_steadiness(value: float | None) -> None:
    text = "–" if value is None else f"{value:.2f} {steadiness_word(value)}"
    st.metric(metric_name(STEADINESS), text, help=metric_help(STEADINESS))


def _show_ff(assessment: Assessment, controls: dict[str, Control] | None, metric: str) -> None:
    st.metric(metric_name(metric), format_metric(metric, assessment.values[metric]), help=metric_help(metric))
    if assessment.values[metric] is None:
        return
    lines = [f"{name} {_control_text(controls, name, metric)}" for name in CONTROL_HELP]
    lines.append(f"says “{short_name(str(assessment.class_after(metric)))}”")
    st.html(f'<p class="remark beside-ff">{"<br>".join(map(escape, lines))}</p>')


def show_table(shown: list[Assessed]) -> None:
    """Several methods' scores, with the highest of each column marked; all of them, where they tie as shown."""
    metrics = list(shown[0].assessment.values)
    texts = {metric: [format_metric(metric, each.assessment.values[metric]) for each in shown] for metric in metrics}
    rows = ["<tr><th></th>" + "".join(f"<th>{metric_name(metric)}</th>" for metric in metrics) + "</tr>"]
    for row, each in enumerate(shown):
        cells = []
        for metric, column in texts.items():
            best = format_metric(metric, max(_known(shown, metric), default=None))
            marked = column[row] == best and len(set(column)) > 1
            cells.append(f'<td class="{"best" * marked}">{column[row]}</td>')
        rows.append(f"<tr><th>{escape(each.assessment.result.method.name)}</th>{''.join(cells)}</tr>")
    st.html(f'<table class="figures">{"".join(rows)}</table>')
    remark("The highest score of each column is marked. One clip cannot say which method is better: see Rankings.")


def _known(shown: list[Assessed], metric: str) -> list[float]:
    return [value for each in shown if (value := each.assessment.values[metric]) is not None]


def show_verdict(choice: Choice, assessment: Assessment) -> None:
    """The model's answer and its proof, and then what the colours mean."""
    proof = assessment.proof.sentence if assessment.proof else "The proof follows."  # so that the picture stays put
    headline(f"{_models_answer(choice, assessment.result)}.", proof)
    remark(_colours_meaning(assessment))


def _colours_meaning(assessment: Assessment) -> str:
    result = assessment.result
    if result.flat:
        return f"{result.method.name} gives every part the same importance."
    marks = "Orange marks the evidence for" if result.signed else "Purple marks what matters for"
    meanings = [f"{marks} {result.explained_name}"]
    if result.signed and -result.importance.min() > 0.3 * result.importance.max():
        meanings.append("blue the evidence against")
    if assessment.truth:
        meanings.append("green the labelled events")
    return f"{', '.join(meanings)}."


def _models_answer(choice: Choice, result: Explanation) -> str:
    if len(result.classes) > 1 and not result.picks_one_class:
        sure = result.probabilities[result.target]
        return f"The model gives “{short_name(result.target_name)}” a probability of {sure:.1%}"
    sure, true = result.probabilities[result.predicted], choice.recording.true_index(choice.queries)
    if result.predicted_name not in result.classes:
        sure = 1 - sure
    answer = f"The model says “{result.predicted_name}” with {sure:.1%} probability"
    if true is None:
        return answer
    if result.classes[true] == result.predicted_name:
        return f"{answer}, which is right"
    return f"{answer} (the true class is “{result.classes[true]}”)"


def offer_contrast(choice: Choice, result: Explanation) -> None:
    """For a misclassified clip."""
    true = choice.recording.true_index(choice.queries)
    if true in (None, result.predicted) or not result.picks_one_class or choice.view.method.is_own:
        return
    said, right = result.predicted_name, result.classes[true or 0]
    if result.explained != (result.predicted, true):
        label = plain(f"Why “{said}” and not “{right}”?")
        st.button(label, on_click=link.change, args=({"target": said, "rather_than": right},))
