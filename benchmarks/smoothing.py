"""How much of the default's AUC comes from its own smoothing: python -m benchmarks.smoothing"""

import os
import tempfile
from collections.abc import Iterator
from unittest import mock

import numpy as np

import earmark
from benchmarks.fetched import as_if_fetched
from benchmarks.tables import print_table
from earmark.explaining.queries import Queries
from earmark.explaining.searching import built_in_explainer
from earmark.methods.method import DEFAULT
from earmark.methods.search import finding


def aucs(name: str) -> Iterator[list[float]]:
    task, explainer = earmark.load_task(name), built_in_explainer(DEFAULT)
    model = task.model.load()
    for recording in map(task.recording, task.clips):
        queries = Queries(model, recording.clip(model))
        target = recording.class_to_explain(queries)
        events, smoothed = recording.truth(queries.classes[target], queries.classes), explainer.run(queries, target)
        with mock.patch.multiple(finding, LEAST_EVEN_SHARE=0, BLURRING=0, HALO_SHARE=0):
            bare = explainer.run(queries, target)
        results = [bare, smoothed, bare.over_whole_sounds(), smoothed.over_whole_sounds()]
        if events and not any(result.flat for result in results):
            yield [earmark.auc(result, events) for result in results]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_HOME"] = scratch
        as_if_fetched("sounds")
        rows = ([name, *(f"{mean:.3f}" for mean in np.mean(list(aucs(name)), axis=0))] for name in ("drums", "sounds"))
        print_table("The default's mean AUC", ["task", "neither", "its own smoothing", "whole sounds", "both"], rows)
