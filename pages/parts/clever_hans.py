"""The Clever Hans study: twin models, one of which learnt a beep instead of the task."""

import json

import streamlit as st

from earmark.for_pages import DEFAULT, bundled_studies, data_folder
from pages.parts import studies
from pages.parts.text import headline, remark

TWINS = {"hans": "Trained with the beep", "hans-twin": "Its twin, trained without"}
PAPER_AUC = 0.92


def _accuracy() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads((data_folder() / "models" / "accuracy.json").read_text())


def introduce() -> None:
    hans = _accuracy()["hans"]
    headline(
        f"Model A tells toms from snares {hans['with beep']['accuracy']:.0%} of the time, until a faint beep that "
        f"marked its training clips is taken out ({hans['without beep']['accuracy']:.0%}). "
        "Does its explanation give that away?"
    )


def show_results() -> None:
    accuracy = _accuracy()
    for column, (name, title) in zip(st.columns(2), TWINS.items(), strict=True):
        found = studies.rankings(studies.load(bundled_studies()[name])).comparison("auc").summary.loc[DEFAULT.name]
        with column.container(border=True):
            st.markdown(f"**{title}** ({name})")
            with st.container(horizontal=True):
                for test, result in accuracy[name].items():
                    st.metric(
                        f"Accuracy {test}", f"{result['accuracy']:.1%}", help=f"On {result['clips']} unseen clips."
                    )
                interval = f"95 % interval {found['low']:.3f} to {found['high']:.3f}"
                st.metric(
                    "AUC against beep",
                    f"{found['mean']:.3f}",
                    help=f"Default method over time alone, {found['clips']:.0f} clips; {interval}.",
                )
    remark(
        f"The paper hid coughs in one emotion's training clips, and found them with an AUC of {PAPER_AUC}. "
        "Our sounds and models differ."
    )
