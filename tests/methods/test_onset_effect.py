"""The Onset-effect method must explain the model, not the audio."""

from dataclasses import replace

import numpy as np
import pytest

import earmark
from earmark.methods.surrogates import fit_surrogate
from tests.helpers import DRUM_CLIP, RATE, game, kept, noise


def listening_to(start, end):
    window = slice(round(start * RATE), round(end * RATE))
    return earmark.Model(lambda batch: np.log((batch[:, window] ** 2).mean(axis=1) + 1e-9), RATE, "log-odds")


def bursts(seed, spans):
    audio = noise(5, seed, 0.002)
    for start, end in spans:
        audio[round(start * RATE) : round(end * RATE)] *= 100
    return audio


@pytest.mark.parametrize(("surrogate", "shuffles"), [("effect", 20), ("rf", 2)])
def test_shuffled_scores_give_a_chance_auc(drums, drum_task, surrogate, shuffles):
    rng, means = np.random.default_rng(0), []
    for name in drum_task.clips[:20]:
        recording = drum_task.recording(name)
        result = earmark.explain(drums, recording.clip(drums).audio, surrogate=surrogate, samples=295)
        shuffled = (replace(result.evidence, scores=rng.permutation(result.evidence.scores)) for _ in range(shuffles))
        fits = (fit_surrogate(surrogate, evidence).importance for evidence in shuffled)
        means.append(np.mean([earmark.auc(fit, recording.truth(""), segment=0.1) for fit in fits]))
    error = np.std(means, ddof=1) / np.sqrt(len(means))
    assert abs(np.mean(means) - 0.5) < 3 * error < 0.08


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_quiet_stretch_between_loud_events(seed):
    audio = bursts(seed, [(0.5, 1.5), (3.5, 4.5)])
    result = earmark.explain(listening_to(2.3, 2.8), audio, surrogate="effect", seed=seed)
    assert earmark.auc(result, [(2.3, 2.8)]) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_part_of_one_event(seed):
    result = earmark.explain(listening_to(2.0, 2.3), bursts(seed, [(1, 3)]), surrogate="effect", seed=seed)
    assert set(result.ranking()[:3]) == {20, 21, 22}


def test_it_finds_evidence_that_works_only_together():
    model = game(lambda flags: 8.0 * flags[:, [7, 22, 41]].all(axis=1))
    result = earmark.explain(model, bursts(0, [(0.5, 1), (2, 2.5), (3, 3.3), (4, 4.5)]), surrogate="effect")
    assert earmark.auc(result, [(0.7, 0.8), (2.2, 2.3), (4.1, 4.2)]) > 0.8  # only the lightly hidden eighth sees it


@pytest.mark.parametrize(("seconds", "budget"), [(3, 300), (10, 300), (25, 750)])
def test_it_keeps_to_its_budget_probe_included(seconds, budget):
    asked = []

    def counting(batch):
        asked.append(len(batch))
        return kept(batch).sum(axis=1)

    earmark.explain(earmark.Model(counting, RATE, "log-odds"), noise(seconds), surrogate="effect")
    assert budget / 2 < sum(asked) <= budget  # a pattern drawn twice is asked once


@pytest.mark.parametrize(("surrogate", "samples"), [("search", None), ("effect", None), ("lr", 400)])
def test_the_band_covers_about_nine_seeds_in_ten(drums, surrogate, samples):
    audio = earmark.load_audio(DRUM_CLIP)
    results = [earmark.explain(drums, audio, surrogate=surrogate, samples=samples, seed=seed) for seed in range(20)]
    mean = np.mean([result.importance for result in results], axis=0)
    holds = np.array([(r.trust.low <= mean) & (mean <= r.trust.high) for r in results])
    assert holds.mean() > 0.84 and 0.75 < holds[:, mean > 0.1 * mean.max()].mean() < 0.97


def test_trust_tells_signal_from_noise(drums):
    result = earmark.explain(drums, earmark.load_audio(DRUM_CLIP), surrogate="effect")
    scores = np.random.default_rng(0).permutation(result.evidence.scores)
    shuffled = replace(result, evidence=replace(result.evidence, scores=scores))
    assert result.trust.verdict == "stable" and result.trust.held_out_r2 > 0.5
    assert shuffled.trust.held_out_r2 < 0.1
