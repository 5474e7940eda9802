import numpy as np
import pytest
from scipy import stats

import earmark
from earmark.methods.masks import MASKS, Mask, Masker
from earmark.methods.windows import pooled_patterns
from earmark.reading.clip import Clip
from tests.helpers import RATE, SEGMENT, noise


@pytest.mark.parametrize("mask", ["zeros", "noise"])
@pytest.mark.parametrize("seconds", [2, 2.03])
def test_exactly_the_hidden_samples_change(mask, seconds):
    clip = Clip(noise(seconds), RATE, SEGMENT)
    patterns = pooled_patterns(clip.segments, 30, 0)
    masked = Masker(clip, mask, 0)(patterns)
    keep = np.repeat(patterns, SEGMENT, axis=1)[:, : len(clip.audio)]
    np.testing.assert_array_equal(masked == clip.audio, keep)
    assert masked[~keep].any() == (mask == "noise")


def test_noise_is_gaussian_around_the_mean_with_a_uniform_level():
    clip = Clip(noise(5) + 0.3, RATE, SEGMENT)
    patterns = pooled_patterns(50, 200, 0)
    hidden = Masker(clip, "noise", 0)(patterns).reshape(200, 50, SEGMENT)[~patterns]
    levels = hidden.std(axis=1) / clip.audio.std()
    assert hidden.mean() == pytest.approx(0.3, abs=0.002)
    assert stats.kstest(levels, stats.uniform(0.1, 0.9).cdf).statistic < 0.04
    assert abs(stats.kurtosis(hidden, axis=1).mean()) < 0.1


def test_no_noise_repeats_within_one_query():
    masked = Masker(Clip(noise(60), RATE, SEGMENT), "noise", 0)(np.zeros((1, 600), bool))
    assert len(np.unique(masked.reshape(600, SEGMENT), axis=0)) == 600


def test_a_new_mask_is_one_table_entry(monkeypatch):
    monkeypatch.setitem(MASKS, "halved", Mask(lambda clip, rng: clip.rows()[None] / 2, "Half as loud."))
    audio = noise(1)
    model = earmark.Model(lambda batch: np.abs(batch).sum(axis=1, dtype=float), RATE, "log-odds")
    result = earmark.explain(model, audio, mask="halved", surrogate="lr")
    np.testing.assert_allclose(result.importance, np.abs(audio).reshape(10, -1).sum(axis=1) / 2, rtol=1e-5)
