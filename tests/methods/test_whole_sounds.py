import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.methods.whole_sounds import sounds_of
from earmark.reading.clip import Clip
from tests.helpers import RATE, SEGMENT, additive, noise

MODEL = additive(np.ones(20))
DECAY = np.exp(-np.arange(5 * SEGMENT) / 2000, dtype=np.float32)
FOUR_HITS = noise(2) * np.tile(DECAY, 4)


def test_each_sound_gets_its_mean_and_the_model_is_not_asked():
    asked = []
    model = earmark.Model(lambda batch: asked.append(len(batch)) or batch.std(axis=1), RATE, "log-odds")
    values = np.random.default_rng(0).normal(size=20)
    result = earmark.explain(model, FOUR_HITS, explainer=lambda model, audio, target: values)
    asked.clear()
    whole = result.over_whole_sounds()
    np.testing.assert_allclose(whole.importance, np.repeat(values.reshape(4, 5).mean(axis=1), 5))
    np.testing.assert_allclose(whole.over_whole_sounds().importance, whole.importance)
    np.testing.assert_array_equal(result.importance, values)
    assert not asked and "whole sounds" in whole.method.name


def test_a_method_that_marks_only_the_attack_gains_its_auc():
    attack = np.eye(20)[5] + np.random.default_rng(0).normal(0, 0.01, 20)
    result = earmark.explain(MODEL, FOUR_HITS, explainer=lambda model, audio, target: attack)
    assert earmark.auc(result, [(0.5, 1)]) < 0.9 < earmark.auc(result.over_whole_sounds(), [(0.5, 1)]) == 1


def test_rows_of_frequency_stay_apart():
    values = np.random.default_rng(0).normal(size=(16, 20))
    result = earmark.explain(MODEL, FOUR_HITS, explainer=lambda model, audio, target: values, over="time-frequency")
    expected = np.repeat(values.reshape(16, 4, 5).mean(axis=2), 5, axis=1)
    np.testing.assert_allclose(result.over_whole_sounds().importance, expected)


@given(st.integers(0, 1000), st.floats(0.2, 8), st.sampled_from([0, 1, 4]))
def test_the_sounds_cover_any_clip_once(seed, seconds, roughness):
    audio = noise(seconds, seed, 0.001)
    gains = np.exp(roughness * np.random.default_rng(seed).random(len(audio) // SEGMENT + 1))
    clip = Clip.heard_by(MODEL, audio * np.repeat(gains, SEGMENT)[: len(audio)])
    sounds = sounds_of(clip)
    assert [segment for sound in sounds for segment in sound] == list(range(clip.segments))
    assert max(map(len, sounds)) <= 12


def test_an_averaged_result_borrows_no_band():
    with pytest.raises(earmark.UndefinedMetric):
        earmark.explain(additive(np.arange(20.0)), FOUR_HITS).over_whole_sounds().trust  # noqa: B018
