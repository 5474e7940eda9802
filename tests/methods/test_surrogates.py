import itertools
import math

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import earmark
from earmark.methods.evidence import Evidence
from earmark.methods.surrogates import fit_surrogate
from tests.helpers import DRUM_CLIP, additive, game, noise

WEIGHTS = np.random.default_rng(0).normal(size=20)


def tangled(flags):
    flags = np.atleast_2d(flags).astype(float)
    return np.tanh(flags @ np.resize(WEIGHTS, flags.shape[1])) + 2 * flags[:, 0] * flags[:, 3] - flags[:, 1:4].prod(1)


@pytest.mark.parametrize("surrogate", ["lr", "shap"])
@pytest.mark.parametrize("sampling", ["pooled", "p20w1", "p40w5", "p55w2"])
def test_an_additive_model_gives_its_weights_back(surrogate, sampling):
    result = earmark.explain(additive(WEIGHTS), noise(2), mask="zeros", sampling=sampling, surrogate=surrogate)
    np.testing.assert_allclose(result.importance, WEIGHTS, atol=1e-7)


def test_shap_over_all_coalitions_is_shapley_up_to_one_constant():
    import shap

    n = 7
    coalitions = np.array(list(itertools.product([False, True], repeat=n)))
    ours = fit_surrogate("shap", Evidence(coalitions, tangled(coalitions), tangled(np.ones(n))[0])).importance
    exact = np.zeros(n)
    for player, coalition in itertools.product(range(n), coalitions):
        if not coalition[player]:
            gain = tangled(coalition | (np.arange(n) == player)) - tangled(coalition)
            exact[player] += gain[0] / (n * math.comb(n - 1, coalition.sum()))
    peer = shap.KernelExplainer(tangled, np.zeros((1, n))).shap_values(np.ones(n), nsamples=2**n, l1_reg=False)
    assert np.ptp(exact) > 0.5
    assert np.ptp(ours - exact) < 1e-8
    assert np.ptp(ours - peer) < 1e-8


def test_lr_and_shap_rank_alike_in_a_cell_and_differ_when_pooled(drums):
    audio = earmark.load_audio(DRUM_CLIP)
    cell, pooled = (earmark.explain(drums, audio, sampling=s, surrogate="lr", samples=600) for s in ("p30w3", "pooled"))
    np.testing.assert_array_equal(cell.ranking(), cell.refit("shap").ranking())
    assert (pooled.ranking() != pooled.refit("shap").ranking()).any()


def test_lr_and_rf_equal_scikit_learn_with_the_unmasked_row():
    result = earmark.explain(game(tangled), noise(2), mask="zeros", surrogate="rf", samples=300, seed=5)
    patterns = np.vstack([result.evidence.patterns, np.ones(20, bool)])
    forest = RandomForestRegressor(100, random_state=5).fit(patterns, tangled(patterns))
    np.testing.assert_allclose(result.importance, forest.feature_importances_, atol=1e-3)
    line = LinearRegression().fit(patterns.astype(float), tangled(patterns))
    np.testing.assert_allclose(result.refit("lr").importance, line.coef_, atol=1e-8)


def test_tree_shap_is_signed_where_rf_is_not():
    weights = np.r_[3.0, -3.0, np.zeros(18)]
    forest = earmark.explain(additive(weights), noise(2), mask="zeros", surrogate="rf", samples=300)
    signed = forest.refit("tree-shap")
    assert forest.importance[:2].min() > 0.3
    assert signed.importance[0] > 0.5 and signed.importance[1] < -0.5
    assert signed.signed and not forest.signed


def test_the_shapley_kernel_survives_a_long_clip():
    weights = np.random.default_rng(1).normal(size=1500)
    patterns = np.random.default_rng(2).random((6000, 1500)).argsort(axis=1) >= 600  # C(1500, 600) overflows a float
    fit = fit_surrogate("shap", Evidence(patterns, patterns @ weights, weights.sum()))
    np.testing.assert_allclose(fit.importance, weights, atol=1e-6)


def test_too_few_samples_go_by_the_effective_number():
    model, audio = additive(np.resize(WEIGHTS, 60)), noise(6)
    enough_for_lr = earmark.explain(model, audio, mask="zeros", surrogate="lr", samples=120)
    with pytest.raises(earmark.EarmarkError, match=r"Too few samples.*effective"):
        enough_for_lr.refit("shap")


@pytest.mark.parametrize("surrogate", ["lr", "shap", "rf", "effect"])
def test_three_samples_are_too_few(surrogate):
    with pytest.raises(earmark.EarmarkError, match="Too few samples"):
        earmark.explain(additive(WEIGHTS), noise(2), surrogate=surrogate, samples=3)
