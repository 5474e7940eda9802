"""A study's clips as overlays and tables."""

import contextlib
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from earmark.for_pages import (
    ALL_METRICS,
    LOCATING,
    METRICS,
    SHARE,
    EarmarkError,
    Method,
    Scene,
    Star,
    Stars,
    Study,
    Track,
    View,
    bundled_studies,
    is_signed,
    metric_digits,
    metric_help,
    metric_name,
    recording_digest,
    short_name,
    snapshot_of,
)
from pages.parts import computing, fetching, memory, notices, served
from pages.parts.player import player
from pages.parts.starring import open_button
from pages.parts.text import plain, remark

MOST_SHOWN = 12


def live_view(study: Study, method: Method, clip: str, start: float) -> View | None:
    """The view that recomputes this row; None unless the very model and clip of the study are loaded."""
    catalog, manifest = served.catalog(), study.manifest
    view = View(task=manifest.task, clip=clip, seed=manifest.plan.seed).changed(over=manifest.over).using(method)
    with contextlib.suppress(EarmarkError):
        if not catalog.offers(view) or catalog.explainer(view).method.key != method.key:
            return None
        task, model, recording = catalog.task(view.task), served.model(view.task), catalog.recording(view)
        versions = {view: recording}
        if recording.outlasts(model):
            window = recording.at(start, model)
            versions[view.changed(start=window.start, end=window.end)] = window
        # The publishers' files, checked as they were fetched, hold the same sound in another format.
        is_fetched = task.file.source and study.folder.path in bundled_studies().values()
        for version, heard in versions.items() if model.digest == manifest.model_digest else ():
            key = ("digest", task.labels_digest(), version)
            if is_fetched or memory.remembered(key, partial(recording_digest, heard)) == manifest.clips[clip]:
                return version
    return None


def _stored_track(title: str, method: Method, stored: pd.Series, values: dict[str, float | None]) -> Track:
    importance, hertz = stored["importance"], stored["hertz"]
    if not isinstance(hertz, np.ndarray):
        return Track(title, importance, is_signed(method, importance), values)
    return Track(title, importance.reshape(len(hertz) - 1, -1), is_signed(method, importance), values, hertz=hertz)


def _star(view: View, scene: Scene, row: pd.Series, log_odds: float) -> Star:
    name, target = served.catalog().method_name(view), short_name(row["target_name"])
    metrics = ALL_METRICS if view.over else METRICS
    track = replace(
        scene.tracks[0],
        title=", ".join([name, f"for “{target}”", *view.particulars()]),
        values={metric: None if pd.isna(row[metric]) else row[metric] for metric in metrics},
    )
    return Star(snapshot=snapshot_of(replace(scene, tracks=[track]), log_odds))


def _title(row: pd.Series) -> str:
    target, predicted = short_name(row["target_name"]), short_name(row["predicted_name"])
    if row["recognised"]:
        return f"For “{target}”"
    if row["predicted_name"] == row["target_name"]:
        return f"For “{target}”, not recognised: it scores under 50 %"
    return f"For “{target}”, not recognised: “{predicted}” scores higher"


def show_overlays(study: Study, method: Method, table: pd.DataFrame, ff: str) -> Stars:
    """The stored explanations of the table's first clips. Returns stars for those whose sound is at hand."""
    clips, stars = list(table.index[:MOST_SHOWN]), Stars()
    stored = study.details(method, ["edges", "hertz", "importance", "why_no_auc", "log_odds"], clips)
    columns = [column for _ in clips[::2] for column in st.columns(2)]
    for place, (clip, column) in enumerate(zip(clips, columns, strict=False)):
        row = table.loc[clip]
        values = {metric: None if pd.isna(row[metric]) else row[metric] for metric in (*LOCATING, ff)}
        track = _stored_track(_title(row), method, stored.loc[clip], values)
        scene = Scene(clip, stored["edges"][clip].astype(float), [track])
        with column.container(border=True):
            if view := live_view(study, method, clip, float(scene.edges[0])):
                recording = served.catalog().recording(view)
                audio = computing.queries_for(recording, view.task, view.seed).clip
                scene = replace(
                    scene,
                    clip=audio,
                    events=recording.events or [],
                    truth=recording.truth(row["target_name"], study.manifest.classes) or [],
                )
                stars[view] = _star(view, scene, row, stored["log_odds"][clip])
            player(scene, f"example_{place}", compact=True)
            remark(stored["why_no_auc"][clip])
            if view:
                with st.container(horizontal=True):
                    open_button(view, f"open_example_{place}")
                    said, right = row["predicted_name"], row["target_name"]
                    if (
                        not (row["recognised"] or view.method.is_own)
                        and said in study.manifest.classes
                        and said != right
                    ):
                        why = view.changed(target=said, rather_than=right)
                        label = plain(f"Why “{short_name(said)}” and not “{short_name(right)}”?")
                        open_button(why, f"why_{place}", label)
    if served.catalog().unfetched.get(study.manifest.task):
        remark("Sound, spectrograms and Explore need this task's recordings.")
        fetching.offer(study.manifest.task)
    elif method.is_earlier_default:
        remark("This method can no longer run. For sound and Explore, run the study again, and choose Default.")
    elif len(stars) < len(clips):
        with notices.errors_in_place():
            if study.manifest.task in served.catalog().tasks:
                served.model(study.manifest.task)  # if that is the cause, this says why
            remark("Sound, spectrograms and Explore need the app to be started with the study's own task, unchanged.")
    if len(table) > MOST_SHOWN:
        remark(f"The first {MOST_SHOWN} of {len(table)} chosen clips are drawn.")
    return stars


def clip_table(table: pd.DataFrame, key: str | None = None) -> list[str]:
    """With `key`, rows can be chosen; returns their clips."""
    metrics = ALL_METRICS if table[SHARE].notna().any() else METRICS
    shown = table[["target_name", "predicted_name", *metrics]].assign(misclassified=~table["recognised"])
    columns: dict[str, Any] = {
        "target_name": "explained class",
        "predicted_name": "predicted",
        **{
            metric: st.column_config.NumberColumn(
                metric_name(metric), help=metric_help(metric), format=f"%.{metric_digits(metric)}f"
            )
            for metric in metrics
        },
    }
    if key is None:
        st.dataframe(shown, column_config=columns)
        return []
    event = st.dataframe(shown, column_config=columns, key=key, on_select="rerun", selection_mode="multi-row")
    return [shown.index[row] for row in event["selection"]["rows"]]
