"""The signs of labelled events on our own models: python -m benchmarks.signs"""

from collections.abc import Iterator

import numpy as np

import earmark
from benchmarks.tables import print_table
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT, ONSET_EFFECT
from earmark.scoring import truth
from earmark.scoring.listening import what_if_audio

CLEAR_LOG_ODDS = 2.0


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


if __name__ == "__main__":
    print_table("Right signs", ["task", "explained class", DEFAULT.name, ONSET_EFFECT.name], sign_rows())
