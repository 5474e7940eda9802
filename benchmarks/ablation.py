"""What each part of the default is worth, on development clips: python -m benchmarks.ablation"""

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from unittest import mock

import pandas as pd
from joblib import Parallel, delayed

import earmark
from benchmarks.fetched import as_if_fetched
from benchmarks.known import cases
from benchmarks.tables import print_table
from earmark.explaining import default
from earmark.explaining.queries import Queries
from earmark.methods import cuts, halving
from earmark.methods.method import DEFAULT
from earmark.scoring.label_free import proof_size, sign_test
from earmark.tasks.known.hard_rules import HARD_RULES
from earmark.tasks.known.scores import known_scores

VARIANTS: dict[str, tuple[object, str, object] | None] = {
    "the default": None,
    "no choice of mask": (default, "mask_that_hides", lambda queries, target: DEFAULT.mask),
    "no floor": (halving, "FLOOR", math.inf),
    "no search for opposing sounds": (halving.Halving, "_hide_what_opposes", lambda run, gain: run._game.unmasked),
    "any half may oppose": (halving, "_may_oppose", lambda first, last: True),
    "one tree may oppose": (halving, "AGREEING_TREES", 0),
    "cuts ignore the level": (cuts, "STEP_DECIBELS", math.inf),
    "agreeing cuts go no deeper": (halving, "SURER", 1),
    "every piece is cut": (halving, "WORTH_CUTTING", 0),
}
BIRDS_STEP = 3  # every third detection, from the last one, which is the long trill


def real_rows(name: str, step: int) -> Iterator[dict[str, float | None]]:
    task = earmark.load_task(name)
    model = task.model.load()
    for recording in map(task.recording, task.clips[::-step]):
        queries = Queries(model, recording.clip(model))
        result = default.DefaultExplainer(DEFAULT).run(queries, target := recording.class_to_explain(queries))
        events = recording.truth(result.target_name, result.classes)
        row: dict[str, float | None] = {"sign": sign_test(queries, result)}
        if name == "birds-dev":
            row["proof"] = proof_size(queries, target, result.ranking())
        if events and not result.flat:
            row |= {"auc": earmark.auc(result, events), "share": earmark.share_inside(result, events)}
        yield row


def variant_row(name: str) -> list[str]:
    change = VARIANTS[name]
    changed: AbstractContextManager[object] = mock.patch.object(*change) if change else nullcontext()
    with changed:
        sounds, birds = (
            pd.DataFrame(real_rows(*task), dtype=float).mean()
            for task in (("sounds-dev", 1), ("birds-dev", BIRDS_STEP))
        )
        plain, hard = (
            pd.DataFrame(
                known_scores(case, earmark.explain(case.model(), case.audio)) | {"kind": case.kind} for case in each
            )
            for each in (cases("choose"), cases("choose", HARD_RULES))
        )
    pairs = [
        (sounds["auc"], sounds["share"], sounds["sign"]),
        (birds["auc"], birds["proof"]),
        (plain["auc"].mean(), plain["share"].mean(), plain["right_signs"].sum() / plain["signs"].sum()),
        (hard.groupby("kind")["share"].mean().min(),),
    ]
    return [name, *(" / ".join(f"{figure:.2f}" for figure in figures) for figures in pairs)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_HOME"] = scratch
        as_if_fetched("sounds", "birds")
        header = [
            "",
            "YAMNet: AUC / share / sign test",
            "BirdNET: the trill's AUC / proof size",
            "known: AUC / share / signs",
            "worst hard rule's share",
        ]
        print_table("Ablation", header, Parallel(-1)(delayed(variant_row)(name) for name in VARIANTS))
