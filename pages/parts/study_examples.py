"""A study's clips as overlays and tables."""

import contextlib
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from earmark.for_pages import (
    METRICS,
    EarmarkError,
    Method,
    Scene,
    Study,
    Track,
    View,
    is_signed,
    metric_digits,
    metric_help,
    metric_name,
    recording_digest,
)
from pages.parts import computing, memory, served
from pages.parts.player import player
from pages.parts.starring import open_button
from pages.parts.text import plain, remark

MOST_SHOWN = 12


def live_view(study: Study, method: Method, clip: str) -> View | None:
    """The view that recomputes this row; None unless the very model and clip of the study are loaded."""
    catalog, manifest = served.catalog(), study.manifest
    view = View(task=manifest.task, clip=clip, seed=manifest.plan.seed).using(method)
    with contextlib.suppress(EarmarkError):
        if (
            catalog.offers(view)
            and catalog.explainer(view).method.key == method.key
            and served.model(view.task).digest == manifest.model_digest
        ):
            digest = memory.remembered(
                ("digest", catalog.task(view.task).labels_digest(), clip),
                lambda: recording_digest(catalog.recording(view)),
            )
            return view if digest == manifest.clips[clip] else None
    return None


def show_overlays(study: Study, method: Method, table: pd.DataFrame, ff: str) -> list[View]:
    """The stored explanations of the table's first clips. Returns their live views."""
    clips, views = list(table.index[:MOST_SHOWN]), []
    stored = study.details(method, ["edges", "importance", "why_no_auc"], clips)
    columns = [column for _ in clips[::2] for column in st.columns(2)]
    for place, (clip, column) in enumerate(zip(clips, columns, strict=False)):
        row = table.loc[clip]
        title = f"For “{row['target_name']}”" + (
            "" if row["recognised"] else f", misclassified as “{row['predicted_name']}”"
        )
        values = {metric: None if pd.isna(row[metric]) else row[metric] for metric in ("auc", ff)}
        track = Track(title, stored["importance"][clip], is_signed(method, stored["importance"][clip]), values)
        scene = Scene(clip, stored["edges"][clip].astype(float), [track])
        with column.container(border=True):
            if view := live_view(study, method, clip):
                recording = served.catalog().recording(view)
                audio = computing.queries_for(recording, view.task, view.seed).clip
                scene = replace(
                    scene,
                    clip=audio,
                    events=recording.events or [],
                    truth=recording.truth(row["target_name"], study.manifest.classes) or [],
                )
                views.append(view)
            player(scene, f"example_{place}", compact=True)
            remark(stored["why_no_auc"][clip])
            if view:
                with st.container(horizontal=True):
                    open_button(view, f"open_example_{place}")
                    said, right = row["predicted_name"], row["target_name"]
                    if not (row["recognised"] or view.explainer) and said in study.manifest.classes and said != right:
                        why = view.changed(target=said, rather_than=right)
                        open_button(why, f"why_{place}", plain(f"Why “{said}” and not “{right}”?"))
    if len(views) < len(clips):
        remark("Sound, spectrograms and Explore need the app to be started with the study's own task, unchanged.")
    if len(table) > MOST_SHOWN:
        remark(f"The first {MOST_SHOWN} of {len(table)} chosen clips are drawn.")
    return views


def clip_table(table: pd.DataFrame, key: str | None = None) -> list[str]:
    """With `key`, rows can be chosen; returns their clips."""
    shown = table[["target_name", "predicted_name", *METRICS]].assign(misclassified=~table["recognised"])
    columns: dict[str, Any] = {
        "target_name": "explained class",
        "predicted_name": "predicted",
        **{
            metric: st.column_config.NumberColumn(
                metric_name(metric), help=metric_help(metric), format=f"%.{metric_digits(metric)}f"
            )
            for metric in METRICS
        },
    }
    if key is None:
        st.dataframe(shown, column_config=columns)
        return []
    event = st.dataframe(shown, column_config=columns, key=key, on_select="rerun", selection_mode="multi-row")
    return [shown.index[row] for row in event["selection"]["rows"]]
