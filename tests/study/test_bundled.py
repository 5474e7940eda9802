import numpy as np
import pytest

import earmark
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import ONSET_EFFECT
from earmark.study.manifest import recording_digest
from earmark.study.plan import make_plan
from earmark.study.rows import ClipRows
from tests.helpers import ROOT


def test_the_drums_study_is_whole():
    study = earmark.load_study("drums")
    assert study.scores.groupby("clip").size().tolist() == [64] * 50
    assert set(study.scores.query("sampling == 'pooled'")["samples"]) == {3000} and not study.failed


@pytest.mark.parametrize(
    ("name", "clip", "sampling"),
    [("drums", 0, "pooled"), ("drums", 37, "p40w3"), ("hans", 5, "pooled"), ("hans-twin", 9, "pooled")],
)
def test_bundled_rows_can_be_recomputed(name, clip, sampling):
    study, task = earmark.load_study(name), earmark.load_task(name)
    model, recording = task.model.load(), task.recording(task.clips[clip])
    assert (model.digest, recording_digest(recording)) == (
        study.manifest.model_digest,
        study.manifest.clips[recording.name],
    )
    plan = make_plan(samplings=[sampling])
    rows = ClipRows(Queries(model, recording.clip(model)), recording)
    for method in (*plan.methods, ONSET_EFFECT):
        row = rows.method_row(built_in_explainer(method), [])
        stored = study.details(method, ["importance", "auc", "ff_20"]).loc[recording.name]
        # Another processor rounds scores differently, and a forest then breaks a few ties differently.
        forest = method.surrogate == "rf"
        np.testing.assert_allclose(row["importance"], stored["importance"], atol=0.005 if forest else 0.002)
        assert row["auc"] == pytest.approx(stored["auc"], abs=0.05 if forest else 0.005)
        assert forest or row["ff_20"] == pytest.approx(stored["ff_20"], abs=0.01)


def test_format_1_opens():
    study = earmark.load_study(ROOT / "tests/fixtures/study-format-1")
    assert study.clips == ["a", "b"] and list(study.systems) == ["LR-noise", "LR-zeros", "Onset-effect"]
    assert study.metrics(study.systems["Onset-effect"], "noise")["auc"].tolist() == [1, 1]
    assert study.ff_curves(study.systems["LR-zeros"]).shape == (2, 101)
