"""How soon the peers reach the default's AUC with real models, in the processor's time.

All results are averaged over whole sounds, so that no method gains by smoothing.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import earmark
from benchmarks import peers
from benchmarks.fetched import as_if_fetched
from benchmarks.tables import print_table
from earmark.explaining.default import built_in_explainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT, Method

BUDGETS, AUC_SLACK = (25, 50, 100, 300, 1000), 0.01
PEERS = {
    "shap-partition": "shap's Partition",
    "plain-occlusion": "plain occlusion",
    "shap": "shap's Kernel",
    "Captum KernelShap": "Captum's KernelShap",
}


def _by_peer(peer: str, budget: int | None, queries: Queries, target: int) -> Explanation:
    """The peers are lent Earmark's model and masker."""
    if peer in ("shap-partition", "plain-occlusion"):
        return built_in_explainer(Method.built_in(peer, samples=budget)).run(queries, target)
    shape = queries.clip.shape
    values = peers.on_patterns(peer, lambda kept: queries.scores(DEFAULT.mask, kept, target), shape, budget or 0)
    return Explanation.of(queries, replace(DEFAULT, explainer=peer), target, values)


def _race(name: str, clips: int, budgets: tuple[int, ...]) -> Iterator[str]:
    """Each peer gets more queries until its mean AUC is the default's. The clips are spread over the labelled ones."""
    task = earmark.load_task(name)
    model, labelled = task.model.load(), [each for each in map(task.recording, task.clips) if each.events]
    recordings = labelled[:: len(labelled) // clips][:clips]

    def attempt(explain: Callable[[Queries, int], Explanation]) -> tuple[float, float]:
        began, aucs = time.process_time(), []
        for recording in recordings:
            queries = Queries(model, recording.clip(model))
            result = explain(queries, target := recording.class_to_explain(queries)).over_whole_sounds()
            events = recording.truth(queries.classes[target], queries.classes) or []
            aucs.append(0.5 if result.flat else earmark.auc(result, events))
        return float(np.mean(aucs)), (time.process_time() - began) / len(recordings)

    attempt(partial(_by_peer, "shap-partition", 4))  # the model's first call, and shap's compiling, are not timed
    goal, ours = attempt(built_in_explainer(DEFAULT).run)
    yield from (str(clips), f"{goal:.3f} in {ours:.1f} s")
    for peer in PEERS:
        for budget in (None,) if peer == "plain-occlusion" else budgets:
            auc, theirs = attempt(partial(_by_peer, peer, budget))
            if reached := auc >= goal - AUC_SLACK:
                break
        queries = f" at {budget}" if budget else ""
        yield f"{'' if reached else 'only '}{auc:.3f}{queries}: {theirs / ours:.1f}×"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EARMARK_HOME"] = folder
        as_if_fetched("sounds", "birds")
        races = {
            "YAMNet": ("sounds", 10, BUDGETS),
            "BirdNET": ("birds", 8, BUDGETS[:-1]),
            "wav2vec2": ("keyword", 3, BUDGETS[:-2]),
        }
        rows = ([name, *_race(*race)] for name, race in races.items())
        print_table("Time to the default's AUC (aim 10×)", ["model", "clips", "default", *PEERS.values()], rows)
