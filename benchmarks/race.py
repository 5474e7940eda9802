"""How soon shap and Captum reach the default's AUC, with real models, in the processor's time."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import earmark
from benchmarks import peers
from benchmarks.real_models import birds_task
from benchmarks.tables import print_table
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT
from earmark.tasks.task import Task

BUDGETS, AUC_SLACK, CLIPS = (3000, 1000, 300, 100, 50), 0.01, 3


def _race(task: Task, budgets: tuple[int, ...]) -> list[str]:
    """The peers are lent Earmark's model and masker, and get fewer queries until their mean AUC falls short."""
    model = task.model.load()
    recordings = [task.recording(name, "time") for name in task.clips[-CLIPS:]]

    def attempt(explain: Callable[[Queries, int], Any]) -> tuple[float, float]:
        began, aucs = time.process_time(), []
        for recording in recordings:
            queries = Queries(model, recording.clip(model))
            values = explain(queries, recording.class_to_explain(queries))
            aucs.append(earmark.auc(values, recording.truth("") or [], start=queries.clip.start))
        return float(np.mean(aucs)), (time.process_time() - began) / len(recordings)

    def by_peer(peer: str, budget: int, queries: Queries, target: int) -> Any:
        return peers.on_patterns(
            peer, lambda kept: queries.scores(DEFAULT.mask, kept, target), queries.clip.shape, budget
        )

    goal, ours = attempt(lambda queries, target: earmark.explain(model, queries.clip.audio, target=target).importance)
    cells = [f"{goal:.3f} in {ours:.1f} s"]
    for peer in ("shap", "Captum KernelShap"):
        cell = ""
        for budget in budgets:
            auc, theirs = attempt(partial(by_peer, peer, budget))
            if auc < goal - AUC_SLACK:
                break
            cell = f"{auc:.3f} at {budget} queries: {theirs / ours:.1f}×"
        cells.append(cell or f"only {auc:.3f} at {budget} queries: over {theirs / ours:.1f}×")
    return cells


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        races = {
            "BirdNET": (birds_task("bird-calls", Path(folder)), BUDGETS),
            "wav2vec2": (earmark.load_task("keyword"), BUDGETS[1:]),  # 3000 would take an hour for each peer
        }
        rows = ([name, *_race(*race)] for name, race in races.items())
        print_table("Time to the default's AUC (aim 10×)", ["model", "default", "shap", "Captum KernelShap"], rows)
