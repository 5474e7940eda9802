"""The default on real models: its masks on development clips, its signs, and its FF on BirdNET.

BirdNET needs the `tflite` extra, and the folder of its makers' files in EARMARK_BIRDNET.
"""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd

import earmark
from benchmarks.known import cases
from benchmarks.real_models import birdnet
from benchmarks.tables import print_table
from earmark.explaining.queries import Queries
from earmark.explaining.searching import built_in_explainer
from earmark.methods.masks import MASKS
from earmark.methods.method import DEFAULT, ONSET_EFFECT, Method
from earmark.reading.clip import Clip
from earmark.scoring import truth
from earmark.scoring.deletion import Deletion, percent_counts
from earmark.scoring.listening import what_if_audio
from earmark.tasks.drums.folders import counting_clips
from earmark.tasks.known.scores import known_scores
from training.splits import recordings

DEVELOPMENT_SEED, CLEAR_LOG_ODDS = 901, 2.0


def mask_rows() -> Iterator[list[object]]:
    model = earmark.load_model("drums")
    clips = [
        (Queries(model, Clip.heard_by(model, audio)), hits) for audio, hits in counting_clips(200, DEVELOPMENT_SEED)
    ]
    known = list(cases("choose"))
    for mask in MASKS:
        wrong: dict[bool, list[bool]] = {True: [], False: []}
        aucs = []
        for queries, hits in clips:
            count = int(queries.unmasked.argmax())
            counts = model(np.stack([what_if_audio(queries, mask, [hit]) for hit in hits])).argmax(axis=1)
            for hit, after in zip(hits, counts, strict=True):
                wrong[hit.label == "kick"].append(after >= count if hit.label == "kick" else after != count)
        for queries, hits in clips[:50]:
            result = earmark.explain(model, queries.clip.audio, mask=mask)
            aucs.append(earmark.auc(result, [hit for hit in hits if hit.label == "kick"]))
        scores = pd.DataFrame(
            known_scores(case, earmark.explain(case.model(), case.audio, mask=mask)) for case in known
        )
        faults = (f"{sum(wrong[kick])} of {len(wrong[kick])}" for kick in (True, False))
        yield [mask, *faults, *(f"{mean:.3f}" for mean in (np.mean(aucs), *scores[["auc", "share"]].mean()))]


def sign_rows() -> Iterator[list[object]]:
    """Each labelled event is hidden alone, with the method's own mask."""
    for name, offset, title in (("drums", 0, "the true count"), ("drums", -1, "one kick fewer"), ("cough", 0, "cough")):
        task, cells = earmark.load_task(name), []
        model = task.model.load()
        for method in (DEFAULT, ONSET_EFFECT):
            right = []
            for recording in map(task.recording, task.clips):
                queries, events = Queries(model, recording.clip(model)), recording.truth("") or []
                target = recording.class_to_explain(queries) + offset
                importance = built_in_explainer(method).run(queries, target).importance
                hidden = model(np.stack([what_if_audio(queries, method.mask, [event]) for event in events]))[:, target]
                for event, move in zip(events, queries.unmasked[target] - hidden, strict=True):
                    if abs(move) >= CLEAR_LOG_ODDS:
                        right.append(importance[truth.touched(queries.clip.edges, [event])].sum() * move > 0)
            cells.append(f"{sum(right)} of {len(right)}")
        yield [name, title, *cells]


def birdnet_rows(model: earmark.Model, samples: int) -> Iterator[list[object]]:
    """The leading class of four windows. Every method's FF hides with zeros."""
    file = recordings() / "birds/chorus_10s.flac"
    windows = [earmark.load_audio(file, sample_rate=48000, start=start, end=start + 3) for start in (0, 2.3, 4.6, 6.9)]
    clips = [Queries(model, Clip.heard_by(model, audio)) for audio in windows]
    for method in (DEFAULT, ONSET_EFFECT, *(Method("zeros", "pooled", name, samples) for name in ("lr", "rf", "shap"))):
        figures = []
        for queries in clips:
            result, cost = built_in_explainer(method).run_with_cost(queries, queries.target_index(None))
            figures.append(
                [*Deletion.of(queries, result, "zeros").drops(percent_counts(queries.clip, [5, 10])), cost.queries]
            )
        top5, top10, asked = np.mean(figures, axis=0)
        yield [method.name, f"{top5:.2f}", f"{top10:.2f}", f"{asked:.0f}"]


if __name__ == "__main__":
    header = [
        "mask",
        "a hidden kick fails to lower the count",
        "another hidden hit changes it",
        "AUC on drums",
        "AUC on known",
        "share",
    ]
    print_table("Masks, on development clips", header, mask_rows())
    print_table("Right signs", ["task", "explained class", DEFAULT.name, ONSET_EFFECT.name], sign_rows())
    if "EARMARK_BIRDNET" in os.environ:
        rows = birdnet_rows(birdnet(), samples=600)
        print_table("BirdNET", ["method", "FF-top5", "FF-top10", "queries"], rows)
