"""The proof size, steadiness and the sign test, on models whose answers are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import earmark
from earmark.explaining.queries import Queries
from earmark.explaining.trust import steadiness
from earmark.reading.clip import Clip
from earmark.scoring.label_free import delayed_queries, proof_size, sign_test
from tests.helpers import RATE, SEGMENT, game, noise

AUDIO, IN_ORDER = noise(2), np.arange(20)


def queries_of(value, audio=AUDIO):
    return Queries(model := game(value), Clip.heard_by(model, audio))


def signs_hold(value, importance):
    queries = queries_of(value)
    explainer = earmark.Explainer(lambda model, audio, target: importance, signed=True)
    return sign_test(queries, earmark.explain(queries.model, AUDIO, explainer=explainer))


@pytest.mark.parametrize("together", [np.all, np.any], ids=["both are needed", "either is enough"])
def test_a_proof_must_be_both_enough_and_needed(together):
    queries = queries_of(lambda flags: 12.0 * together(flags[:, [2, 6]], axis=1) - 6)
    assert proof_size(queries, 0, IN_ORDER) == 7 / 20
    assert proof_size(queries, 0, np.r_[6, 2, np.delete(IN_ORDER, [2, 6])]) == 2 / 20
    assert proof_size(queries, 0, np.r_[np.delete(IN_ORDER, 2), 2]) == 1


@given(st.integers(0, 1000))
def test_the_proof_size_is_the_first_count_that_meets_the_definition(seed):
    rng = np.random.default_rng(seed)
    weights, order = rng.normal(0.4, 2, 20), rng.permutation(20)
    top = np.arange(1, 20)[:, None] > np.argsort(order)
    whole, alone, without = (expit(flags @ weights - 3) for flags in (np.ones(20), top, ~top))
    proofs = np.flatnonzero((alone >= 0.8 * whole) & (without <= 0.2 * whole))
    expected = (proofs[0] + 1) / 20 if len(proofs) else 1
    assert proof_size(queries_of(lambda flags: flags @ weights - 3), 0, order) == expected


def test_a_proof_is_exact_among_many_segments():
    queries = queries_of(lambda flags: 12.0 * flags[:, 136] - 6, noise(25))
    assert proof_size(queries, 0, np.arange(250)) == 137 / 250


def test_a_class_that_an_empty_clip_has_too_has_no_proof():
    assert proof_size(queries_of(lambda flags: 3.0 + flags[:, 2]), 0, IN_ORDER) is None


def test_the_delayed_clip_is_the_same_sound_one_segment_later():
    queries = queries_of(lambda flags: flags.sum(axis=1))
    later = delayed_queries(queries)
    np.testing.assert_array_equal(later.clip.audio[SEGMENT:], AUDIO[:-SEGMENT])
    assert later.seed != queries.seed and later.clip.audio[:SEGMENT].std() == pytest.approx(AUDIO.std(), rel=0.3)


def test_steadiness_is_the_correlation_after_shifting_back():
    first, second = np.random.default_rng(0).normal(size=(2, 4, 20))
    assert steadiness(first, np.roll(first, 1, axis=1)) == pytest.approx(1)
    assert steadiness(first, second) == pytest.approx(np.corrcoef(first[:, :-1].ravel(), second[:, 1:].ravel())[0, 1])
    assert steadiness(first, 0 * first) == 0 and steadiness(0 * first, first) is None


def test_what_is_drawn_as_opposing_a_given_class_must_not_carry_it():
    def value(flags):
        return 8.0 * flags[:, 4] - 2 * flags[:, 12] - 3

    truth = 8 * np.eye(20)[4] - 2 * np.eye(20)[12]
    assert signs_hold(value, truth) is True and signs_hold(value, -truth) is False


def test_what_opposes_a_missing_class_most_must_raise_it_when_hidden():
    def value(flags):
        return 2.0 * flags[:, 4] - 8 * flags[:, 12]

    truth = 2 * np.eye(20)[4] - 8 * np.eye(20)[12]
    assert signs_hold(value, truth) is True and signs_hold(value, -truth) is False
    assert signs_hold(value, np.abs(truth)) is None


def test_an_unsigned_map_has_no_sign_test():
    model = earmark.Model(lambda batch: 100 * batch.std(axis=1), RATE, "log-odds")
    result = earmark.explain(model, AUDIO, explainer=lambda model, audio, target: audio**2)
    assert sign_test(Queries(model, result.clip), result) is None
