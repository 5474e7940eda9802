"""A probability of 0 or 1 stands for half of the model's smallest step."""

import numpy as np
import pytest
from scipy.special import expit, logit

import earmark
from earmark.models.margins import Margins
from tests.helpers import RATE, SEGMENT, noise

AUDIO = noise(2, level=0.001) * np.repeat(np.where(np.arange(20) // 4 == 2, 200, 1), SEGMENT).astype(np.float32)


def smooth(batch):
    return expit(2 * np.log(batch.std(axis=1, dtype=float) + 1e-9) + 7)


def stepped(steps):
    return earmark.Model(lambda batch: (smooth(batch) * steps).round() / steps, RATE, "probabilities")


@pytest.mark.parametrize("steps", [10, 100, 255, 256, 1000])
def test_zero_and_one_are_half_a_step_from_the_ends(steps):
    extremes = np.stack([0 * AUDIO, 30 * np.sign(AUDIO)])
    np.testing.assert_allclose(stepped(steps)(extremes)[:, 0], logit([0.5 / steps, 1 - 0.5 / steps]))


def test_earlier_calls_do_not_change_a_score():
    fresh, used = stepped(256), stepped(256)
    used(np.stack([noise(2, seed, 0.01 * seed) for seed in range(1, 9)]))
    assert fresh(0 * AUDIO[None]) == used(0 * AUDIO[None])


@pytest.mark.parametrize(("kind", "high"), [(np.float16, 2.0**-12), (np.float32, 2.0**-25), (np.float64, 1e-12)])
def test_floats_are_coarse_only_near_one(kind, high):
    values = expit(np.random.default_rng(0).normal(-3, 3, 16)).astype(kind).astype(float)
    margins = Margins.shown_by(values)
    assert margins.high == high and margins.low < 1e-7


def test_the_last_step_to_zero_does_not_outweigh_the_evidence():
    model = stepped(256)
    result = earmark.explain(model, AUDIO)
    drop = earmark.faithfulness(model, AUDIO, result, top=0.5)
    assert drop == pytest.approx(model(AUDIO[None])[0, 0] - logit(1 / 512))
    assert "half of the model's smallest step" in " ".join(result.notes)
    assert earmark.auc(result, [(0.8, 1.2)]) == 1
