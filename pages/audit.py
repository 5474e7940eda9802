"""A model over a whole data set: its shortcuts, how it does, and what it depends on."""

import streamlit as st

from earmark.for_pages import PART_FORMATS, Audit, audit_bytes
from pages.parts import audit_evidence, audits, link
from pages.parts.downloads import export_menu
from pages.parts.frame import page
from pages.parts.text import alert, headline, remark

PARTS = {"suspects": "Suspects", "answers": "How it does", "effects": "What it depends on"}
MOST_FAILURES_NAMED = 5


def show_verdict(audit: Audit) -> None:
    remark(audits.title_of(audit))
    headline(audit.verdict)
    remark(*audit.notes)


with page("audit"):
    audit, beside = audits.pick_audits()
    shown = [audit, *filter(None, [beside])]
    for column, each in zip(st.columns(len(shown), gap="large"), shown, strict=True):
        with column:
            show_verdict(each)
    for clip, reason in list(audit.failed.items())[:MOST_FAILURES_NAMED]:
        alert(f"{clip} failed: {reason}", "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        part = "answers"
        if audit.file.finished:
            part = link.choice(
                st.segmented_control,
                "Evidence",
                "part",
                list(PARTS),
                resets=["cell", "heard"],
                format_func=PARTS.get,
                label_visibility="collapsed",
            )
            st.space("stretch")
            task = audits.task_of(audit)
            export_menu(part, PART_FORMATS[part], lambda name, width, _: audit_bytes(audit, task, name, width, part))
    if part == "suspects":
        for place, (column, each) in enumerate(zip(st.columns(len(shown), gap="large"), shown, strict=True)):
            with column:
                audit_evidence.show_suspects(each, f"side_{place}")
    else:
        remark("This is of the audit on the left." if beside else "")
        (audit_evidence.show_answers if part == "answers" else audit_evidence.show_effects)(audit)
