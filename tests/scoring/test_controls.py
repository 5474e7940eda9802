import numpy as np
import pytest

import earmark
from earmark import Event
from earmark.explaining.queries import Queries
from earmark.scoring.assessment import assess
from tests.helpers import RATE, SEGMENT, additive, game, kept, noise

WEIGHTS = np.arange(1.0, 21)
AUDIO = noise(2) * np.repeat(1.5 ** -np.arange(20, dtype=np.float32), SEGMENT)  # the first segments are the loudest
EVENTS = [Event(0, 0.5)]


def assessed(model, events=EVENTS, seed=0):
    result = earmark.explain(model, AUDIO, explainer=lambda *_: WEIGHTS, seed=seed)
    return assess(queries := Queries(model, result.clip, seed=seed), result, events), queries


def controls(model, seed=0):
    assessment, queries = assessed(model, seed=seed)
    return assessment.controls(queries)


def test_loudness_hides_the_loudest_segments():
    found = controls(additive(WEIGHTS))["loudness"].values
    assert (found["auc"], found["ff_20"], found["ff_adapt"]) == (1, 1 + 2 + 3 + 4, 15)


def test_the_random_control_is_a_mean_with_its_spread():
    draws = [controls(additive(WEIGHTS), seed)["random"] for seed in range(40)]
    # Four of twenty weights, drawn without replacement.
    assert np.mean([each.values["ff_20"] for each in draws]) == pytest.approx(4 * WEIGHTS.mean(), rel=0.04)
    variance = 4 * WEIGHTS.var() * 16 / 19
    assert np.mean([each.spreads["ff_20"] ** 2 for each in draws]) == pytest.approx(variance, rel=0.2)
    rng = np.random.default_rng(0)
    aucs = [earmark.auc(rng.random(20), EVENTS, segment=0.1) for _ in range(3000)]
    assert (draws[0].values["auc"], draws[0].spreads["auc"]) == pytest.approx((np.mean(aucs), np.std(aucs)), abs=0.008)


def test_the_class_after_hiding_is_named():
    def scores(batch):
        hidden = (~kept(batch)).sum(axis=1)
        return np.stack([5.0 - hidden, np.full(len(batch), 2.0), hidden - 7.0], axis=1)

    assessment, _ = assessed(earmark.Model(scores, RATE, "logits", classes=["dog", "cat", "fox"]))
    assert [assessment.class_after(metric) for metric in ("ff_5", "ff_20", "ff_50")] == ["dog", "cat", "fox"]
    assert assessed(game(lambda flags: flags.sum(axis=1) - 17.0))[0].class_after("ff_20") == "not 0"


def test_one_undefined_metric_leaves_the_others():
    model = earmark.Model(lambda b: np.where(b.any(axis=1), kept(b) @ WEIGHTS, np.nan), RATE, "log-odds")
    assessment, queries = assessed(model, [Event(0, 2)])
    assert assessment.values["ff_adapt"] is None and assessment.values["ff_5"] == 20
    assert "noise mask" in assessment.notes[-1] and "ff_adapt" not in assessment.controls(queries)["random"].values
