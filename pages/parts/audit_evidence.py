"""The evidence behind an audit's verdict."""

import re

import streamlit as st

from earmark.for_pages import (
    EFFECTS_LEGEND,
    Audit,
    Cells,
    ClipResult,
    Example,
    View,
    answer_cells,
    classes_remark,
    counted,
    effect_cells,
    effect_examples,
    example_captions,
    example_scenes,
    frequency_profiles,
    short_name,
    suspect_examples,
)
from pages.parts import audits, link, notices, served
from pages.parts.player import player
from pages.parts.starring import open_button
from pages.parts.text import plain, remark

CLIPS_LISTED = 12
NO_SOUND = "Sound and Explore need the app to be started with the audit's own task."


def show_suspects(audit: Audit, key: str) -> None:
    for place, judgement in enumerate(audit.judgements):
        with st.container(border=judgement.is_suspect):
            (st.text if judgement.is_suspect else remark)(judgement.sentence)
            if judgement.is_suspect:
                hearing = st.expander("Hear it", key=f"{key}_{audit.folder.name}_{place}", on_change="rerun")
                for number, example in enumerate(suspect_examples(judgement) if hearing.open else []):
                    with hearing:
                        _play(audit, example, f"{key}_{place}_{number}", abreast=False)
    if audit.file.finished and not audit.judgements:
        remark(audit.suspects_sentence)


def show_answers(audit: Audit) -> None:
    if audit.accuracy.empty:
        remark(audit.accuracy_sentence, "Give the task a `target_from`.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        cells = answer_cells(audit)
        row, column = _pick_cell(cells, "answers")
        remark("Each row is a true class. Click a cell for its clips.", classes_remark(audit.accuracy.index))
        st.dataframe(audit.accuracy, column_config={"accuracy": st.column_config.NumberColumn(format="percent")})
    target, said = audit.index_of(cells.values.index[row]), cells.values.columns[column]
    clips = audit.cell(target, audit.index_of(said) if audit.file.picks_one_class else said)
    with right:
        name = f"“{short_name(audit.names[target])}”"
        heading = f"{name}, taken for “{short_name(said)}”" if audit.file.picks_one_class else f"{name}, {said}"
        st.text(f"{heading}: {counted(len(clips), 'clip')}, the surest first.")
        pages = -(-len(clips) // CLIPS_LISTED)
        first = CLIPS_LISTED * (st.number_input("Page", 1, pages) - 1) if pages > 1 else 0
        for place, clip in enumerate(clips[first : first + CLIPS_LISTED]):
            with st.container(border=True, gap="xsmall"):
                remark(f"{clip.name}: {audit.answer_text(clip.answer, target)}")
                _offer_explanation(audit, clip, target, f"explain_{place}")
        remark("" if audits.task_of(audit) else NO_SOUND)


def _offer_explanation(audit: Audit, clip: ClipResult, target: int, key: str) -> None:
    start, end = clip.window or (None, None)
    view = View(task=audit.file.task, clip=clip.name, target=audit.names[target], start=start, end=end)
    if not served.catalog().offers(view):
        return
    said = audit.names[clip.answer.leading]
    if audit.file.picks_one_class and clip.answer.leading != target:
        label = f"Why “{short_name(said)}” and not “{short_name(audit.names[target])}”?"
        open_button(view.changed(target=said, rather_than=view.target), key, plain(label))
    else:
        open_button(view, key)


def show_effects(audit: Audit) -> None:
    from earmark.for_pages import profile_chart

    if audit.effects["mean"].isna().all():
        remark("The model has no answer for any changed clip.")
        return
    cells = effect_cells(audit)
    row, column = _pick_cell(cells, "effects")
    remark(EFFECTS_LEGEND, "Click a cell to hear it.", classes_remark(audit.effects.index.unique("class")))
    name = cells.values.index[row]
    examples = {example.clip: example for example in effect_examples(audit, audit.index_of(name), column)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"“{short_name(name)}”, {cells.values.columns[column]}: {cells.details.iat[row, column]}")
        heard = link.choice(st.selectbox, "Clip", "heard", list(examples), label_visibility="collapsed", width=320)
    _play(audit, examples[heard], "effect", abreast=True)
    st.plotly_chart(profile_chart(name, frequency_profiles(audit)[name]), config={"displayModeBar": False})


def _pick_cell(cells: Cells, key: str) -> tuple[int, int]:
    from earmark.for_pages import cells_chart

    linked = re.fullmatch(r"(\d{1,4})-(\d{1,4})", link.get("cell") or "")
    chosen = cells.chosen((int(linked[1]), int(linked[2])) if linked else None)
    name = f"cells_{key}_{link.get('audit')}_{chosen}"  # a new chart has nothing selected, so any cell can be clicked

    def take_click() -> None:
        for point in st.session_state[name]["selection"]["points"]:
            link.change({"cell": "{}-{}".format(*point["customdata"]), "heard": None})

    st.plotly_chart(
        cells_chart(cells, chosen),
        key=name,
        on_select=take_click,
        selection_mode="points",
        config={"displayModeBar": False},
    )
    return chosen


def _play(audit: Audit, example: Example, key: str, *, abreast: bool) -> None:
    task = audits.task_of(audit)
    if task is None:
        remark(f"{example.clip}.", *(f"{caption}." for caption in example_captions(audit, example)), NO_SOUND)
        return
    with notices.errors_in_place():
        places = st.columns(2) if abreast else [st.container(), st.container()]
        for side, (place, scene) in enumerate(zip(places, example_scenes(audit, task, example), strict=True)):
            with place:
                player(scene, f"heard_{key}_{side}")
