import os

import numpy as np
import pytest

from earmark.base import disk_cache
from earmark.base.folders import cache_folder
from earmark.explaining import keeping
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT
from earmark.reading.clip import Clip
from earmark.study.cost import queries_for
from earmark.study.plan import make_plan
from earmark.study.rows import ClipRows
from tests.helpers import additive, explain_with, noise


def fresh_queries(weights, seed=0):
    model = additive(weights)
    return keeping.recall_answers(Queries(model, Clip.heard_by(model, noise(2)), seed=seed))


def test_answers_outlast_the_process_for_the_same_model_clip_and_seed_alone(monkeypatch):
    monkeypatch.setattr(keeping, "WORTH_KEEPING_SECONDS", 0)
    weights = np.arange(20.0) % 7
    first = fresh_queries(weights)
    with keeping.keeping_answers(first):
        expected = explain_with(first, DEFAULT).importance
    again = fresh_queries(weights)
    np.testing.assert_array_equal(explain_with(again, DEFAULT).importance, expected)
    assert again.asked == 0 < first.asked
    for other in (fresh_queries(weights + 1), fresh_queries(weights, seed=1)):
        assert other.answers.nbytes == 0


def test_the_cache_is_bounded_and_a_damaged_file_is_a_miss(monkeypatch):
    monkeypatch.setattr(disk_cache, "BUDGET_BYTES", 30_000)
    for number in range(5):
        disk_cache.store({"values": np.full(1000, float(number))}, number)
        os.utime(disk_cache._path((number,)), (number, number))
    assert [disk_cache.recall(number) is not None for number in range(5)] == [False, False, True, True, True]
    for path in cache_folder().iterdir():
        path.write_bytes(path.read_bytes()[:500])
    assert disk_cache.recall(4) is None


@pytest.mark.parametrize(
    "options",
    [
        {"paper": False},
        {"samplings": ["pooled"], "surrogates": ["lr"], "samples": 900},
        {"surrogates": ["lr"], "samples": 300},
    ],
)
def test_a_studys_cost_is_foretold_within_a_third(drums, drum_task, options):
    plan, recording = make_plan(**options), drum_task.recording("drums-003")
    queries = Queries(drums, recording.clip(drums))
    rows = ClipRows(queries, recording)
    for method in plan.methods:
        rows.method_row(built_in_explainer(method), plan.masks, in_full=method in plan.systems)
    for mask in plan.masks:
        rows.control_rows(mask, every_percent=False)
    assert queries_for(plan.methods, queries.clip) == pytest.approx(queries.asked + rows._delayed.asked, rel=0.35)
