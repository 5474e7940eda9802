import numpy as np
import pytest
from scipy.special import logit, softmax

import earmark
from tests.helpers import RATE, kept, noise


def constant(row, outputs):
    return earmark.Model(lambda batch: np.tile(row, (len(batch), 1)), RATE, outputs)(np.ones((1, 9)))[0]


def test_three_kinds_of_output_give_the_same_log_odds():
    logits = np.array([1.0, -2.0, 0.5])
    expected = logit(softmax(logits))
    np.testing.assert_allclose(constant(logits, "logits"), expected)
    np.testing.assert_allclose(constant(softmax(logits), "probabilities"), expected)
    np.testing.assert_allclose(constant(expected, "log-odds"), expected)
    assert constant([1.5], "logits") == [1.5]


def test_huge_logits_stay_finite():
    np.testing.assert_allclose(constant([1000, -1000, 0], "logits"), [1000, -2000, -1000])


def test_saturated_probabilities_are_clipped_and_counted():
    model = earmark.Model(lambda batch: np.where(kept(batch)[:, 0], 0.7, 0.0), RATE, "probabilities")
    result = earmark.explain(model, noise(2), mask="zeros", surrogate="lr")
    assert result.clipped_share == pytest.approx(1 - result.evidence.patterns[:, 0].mean())
    assert "clipped by 1e-12" in result.notes[0]


def level(batch):
    return np.abs(batch).mean(axis=1, keepdims=True) * np.array([30, -20, 5])


@pytest.mark.parametrize(
    ("fn", "outputs", "cause"),
    [
        (lambda b: level(b) * np.nan, "logits", "NaN"),
        (lambda b: level(b)[:, :, None] * [1, 2], "logits", r"shape \(2, 3, 2\).*--pool"),
        (lambda b: level(b)[0], "logits", "one clip at a time"),
        (lambda b: level(b)[0, :2], "logits", "one clip at a time"),
        (lambda b: float(b.std()), "logits", "one clip at a time"),
        (lambda b: "scores", "logits", "array of numbers"),
        (lambda b: level(b) + np.random.default_rng().random((len(b), 3)), "logits", "training mode"),
        (lambda b: level(b) - level(b).mean(axis=0), "logits", "rest of the batch"),
        (lambda b: softmax(level(b), axis=1), "logits", "'probabilities'"),
        (lambda b: np.log(softmax(level(b), axis=1)), "log-odds", "log-softmax"),
        (level, "probabilities", "declared to return probabilities"),
        (lambda b: 1 / 0, "logits", "raised ZeroDivisionError"),
    ],
)
def test_the_probe_names_the_mistake(fn, outputs, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(earmark.Model(fn, RATE, outputs), noise(1))


@pytest.mark.parametrize(("given", "cause"), [({"sample_rate": RATE}, "outputs"), ({"outputs": "logits"}, "rate")])
def test_what_the_model_does_not_say_is_asked_for(given, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.Model(level, **given)
