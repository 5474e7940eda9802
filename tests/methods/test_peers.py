"""Partition SHAP and plain occlusion, against known answers and against shap on the waveform's own features."""

import json

import numpy as np
import pytest
import shap
from scipy.cluster.hierarchy import is_valid_linkage

import earmark
from earmark.methods.peers import tree_of_halves
from tests.helpers import DRUM_CLIP, RATE, additive, game, noise, run

AUDIO, WEIGHTS = noise(2), np.random.default_rng(0).normal(size=20)
IN_FULL = [{"explainer": "shap-partition", "samples": 2000}, {"explainer": "plain-occlusion"}]


def both_of_two(flags):
    return 6.0 * flags[:, 3] * flags[:, 15] + flags @ WEIGHTS / 10


@pytest.mark.parametrize("peer", IN_FULL)
def test_evidence_that_adds_up_is_found_exactly(peer):
    result = earmark.explain(additive(WEIGHTS), AUDIO, mask="zeros", **peer)
    np.testing.assert_allclose(result.importance, WEIGHTS, atol=1e-6)
    assert result.signed and not result.method.is_own


def test_joint_evidence_is_shared_by_partition_and_counted_twice_by_occlusion():
    for peer, each in zip(IN_FULL, (3, 6), strict=True):
        found = earmark.explain(game(both_of_two), AUDIO, mask="zeros", **peer).importance
        np.testing.assert_allclose((found - WEIGHTS / 10)[[3, 15]], each, atol=1e-6)


@pytest.mark.parametrize("budget", [20, 50])
def test_it_is_shaps_own_result_within_its_budget(budget):
    masker = shap.maskers.Partition(np.zeros((1, 20)), clustering=tree_of_halves(1, 20))
    expected = shap.PartitionExplainer(both_of_two, masker)(np.ones((1, 20)), max_evals=budget, batch_size=10)
    result = earmark.explain(game(both_of_two), AUDIO, explainer="shap-partition", mask="zeros", samples=budget)
    np.testing.assert_allclose(result.importance, expected.values[0], atol=1e-6)
    assert len(result.evidence.patterns) <= budget


def test_it_leaves_the_users_random_numbers_alone():
    np.random.seed(5)
    earmark.explain(additive(WEIGHTS), AUDIO, explainer="shap-partition")
    assert np.random.random() == np.random.RandomState(5).random()


@pytest.mark.parametrize("shape", [(1, 2), (1, 37), (16, 5), (3, 30)])
def test_the_tree_holds_each_feature_once(shape):
    tree = tree_of_halves(*shape)
    assert is_valid_linkage(tree) and tree[-1, 3] == shape[0] * shape[1]


@pytest.mark.parametrize("peer", ["shap-partition", "plain-occlusion"])
def test_a_tone_is_found_among_tiles(peer):
    time = np.arange(RATE) / RATE
    tone = np.sin(2 * np.pi * 2000 * time) * ((time >= 0.3) & (time < 0.5))
    model = earmark.Model(lambda batch: batch @ tone / 50, RATE, "log-odds")
    result = earmark.explain(model, noise(1, level=0.01) + 0.2 * tone, explainer=peer, over="time-frequency")
    assert earmark.share_inside(result, [earmark.Event(0.3, 0.5, low=1800, high=2200)]) > 0.9


def test_a_model_that_hears_nothing_gives_a_flat_result():
    assert earmark.explain(additive(np.zeros(20)), AUDIO, explainer="shap-partition").flat


def test_the_command_line_runs_and_exports_a_peer(drums, tmp_path):
    options = ("--explainer", "shap-partition", "--samples", 40)
    found = json.loads(run("explain", DRUM_CLIP, "--model", "drums", *options, "--whole-sounds", "--json").stdout)
    expected = earmark.explain(drums, earmark.load_audio(DRUM_CLIP), explainer="shap-partition", samples=40)
    np.testing.assert_allclose(found["importance"], expected.over_whole_sounds().importance, atol=1e-5)
    assert found["whole_sounds"]
    run("export", "overlay", "drums", "drums-001", *options, "--out", tmp_path / "a.csv", check=True)
    table = (tmp_path / "a.csv").read_text("utf-8")
    assert "Partition SHAP" in table and "--explainer shap-partition" in table and "--samples 40" in table
