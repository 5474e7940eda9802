"""How often proofs are confirmed: python -m benchmarks.proofs [STUDY | null | tiles]...

A study's clips are proved from the default's stored explanations. `null` is for models without evidence, and `tiles`
compares the default with Partition SHAP over time and frequency.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from scipy.special import expit

import earmark
from benchmarks.fetched import as_if_fetched
from benchmarks.tables import print_table
from earmark.base.arrays import random_stream
from earmark.explaining.default import built_in_explainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.proof import CONFIRMED, NO_EVIDENCE, proof_of
from earmark.explaining.queries import Queries
from earmark.explaining.trust import steadiness
from earmark.methods.method import DEFAULT, Method
from earmark.scoring.label_free import delayed_queries, proof_size
from earmark.scoring.localisation import share_on
from earmark.tasks.known.cases import make_hard_case
from earmark.tasks.known.sounds import SOUNDS

STUDIES = ("sounds", "birds", "speech", "keyword", "drums", "cough")
CONFIDENT, NULL_CLIPS = 0.8, 50


def proved(queries: Queries, result: Explanation) -> dict[str, Any]:
    """The queries are counted at the model, so those about the copies are among them."""
    batches, ask = list[int](), earmark.Model.__call__

    def counted(model: earmark.Model, batch: Any) -> Any:
        batches.append(len(batch))
        return ask(model, batch)

    with mock.patch.object(earmark.Model, "__call__", counted):
        proof = proof_of(queries, result)
    return {
        "confirmed": proof.verdict == CONFIRMED,
        "no evidence": proof.verdict == NO_EVIDENCE,
        "size": proof.kept.mean() if proof.kept.any() and not proof.opposes else None,
        "proof queries": sum(batches),
    }


def study_row(name: str) -> list[object]:
    study, task = earmark.load_study(name), earmark.load_task(name)
    stored, model, rows = study.details(DEFAULT, ["importance", "target", "log_odds", "queries"]), task.model.load(), []
    for clip, row in stored.iterrows():
        recording = task.recording(str(clip))
        queries, importance = Queries(model, recording.clip(model)), row["importance"].astype(float)
        events = recording.truth(queries.classes[row["target"]], queries.classes)
        found = {"probability": expit(row["log_odds"]), "queries": row["queries"]}
        if events and importance.any():
            found["share"] = share_on(importance, queries.clip, events)
        rows.append(found | proved(queries, Explanation.of(queries, DEFAULT, row["target"], importance)))
    table = pd.DataFrame(rows)
    verdicts = (table["confirmed"][table["probability"] >= least] for least in (CONFIDENT, 0.5, 0))
    counts = (f"{each.sum()} of {len(each)}" for each in verdicts)
    means = table.astype(float).mean()
    asked = f"{means['queries']:.0f} + {means['proof queries']:.0f}"
    return [name, *counts, f"{means['size']:.2f}", asked, f"{means['share']:.2f}"]


def null_rows() -> Iterator[list[object]]:
    """The last answers anything from 0 to 100 %, so the search can always find a lucky mask."""
    wild = earmark.Model(lambda batch: 6 * np.cos(7919 * np.abs(batch).sum(axis=1, dtype=float)), 16000, "log-odds")
    for variant, name in enumerate(("a hash", "a constant", "untrained", "a hash of wide range")):
        rng, rows = random_stream(0, "null", name), []
        for number in range(NULL_CLIPS):
            case = make_hard_case("no evidence", variant, list(SOUNDS.values())[number % len(SOUNDS)](rng), rng)
            model = wild if "wide" in name else case.model()
            result = earmark.explain(model, case.audio)
            found = {"faint": result.negligible, "stable": result.trust.verdict == "stable"}
            rows.append(found | proved(result.queries_for(model, case.audio), result))
        yield [name, *pd.DataFrame(rows)[["confirmed", "no evidence", "faint", "stable"]].sum()]


def tile_rows() -> Iterator[list[object]]:
    """On the detections of `birds` that reach 50 %."""
    task, stored = earmark.load_task("birds"), earmark.load_study("birds").details(DEFAULT, ["log_odds"])
    model, recordings = (
        task.model.load(),
        [task.recording(clip, "time-frequency") for clip in stored.query("log_odds > 0").index],
    )
    for method in (DEFAULT, Method.built_in("shap-partition")):
        explainer, rows = built_in_explainer(method), []
        for recording in recordings:
            queries = Queries(model, recording.clip(model))
            result, cost = explainer.run_with_cost(queries, target := recording.class_to_explain(queries))
            again = explainer.run(delayed_queries(queries), target)
            found = proved(queries, result) | {"steady": steadiness(result.importance, again.importance)}
            rows.append(found | {"ranking": proof_size(queries, target, result.ranking()), "queries": cost.queries})
        means = pd.DataFrame(rows, dtype=float).mean()
        yield [
            method.name,
            f"{means['ranking']:.3f}",
            f"{means['size']:.3f}",
            f"{means['confirmed'] * len(rows):.0f} of {len(rows)}",
            f"{means['steady']:.2f}",
            f"{means['queries']:.0f} + {means['proof queries']:.0f}",
        ]


def main() -> None:
    names = sys.argv[1:] or [*STUDIES, "null", "tiles"]
    header = ["study", "confirmed, from 80 %", "from 50 %", "of all", "mean size", "queries", "share inside"]
    print_table("The default's proofs", header, (study_row(name) for name in names if name in STUDIES))
    if "null" in names:
        print_table(f"Of {NULL_CLIPS} clips", ["model", "confirmed", "no evidence", "faint", "stable"], null_rows())
    if "tiles" in names:
        header = ["method", "proof size", "after pruning", "confirmed", "steadiness", "queries"]
        print_table("BirdNET over tiles", header, tile_rows())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_HOME"] = scratch
        as_if_fetched("sounds", "birds")
        main()
