"""A proof must be true: each claim is checked here by asking the model directly."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import earmark
from earmark.methods.pruning import smallest_part
from earmark.scoring import truth
from tests.helpers import DRUM_CLIP, DRUM_LABELS, RATE, noise, run, soundscape


def levels(batch):
    """(queries, segments), each about 1 where it is kept."""
    return batch.reshape(len(batch), -1, 1600).std(axis=2) / 0.1


def model_of(rule):
    return earmark.Model(lambda batch: rule(levels(batch).clip(max=0.7) / 0.7), RATE, "log-odds")


def proved(model, audio, **options):
    return earmark.prove(model, audio, earmark.explain(model, audio, **options))


@pytest.mark.parametrize(
    "options", [{}, {"surrogate": "rf", "samples": 300}, {"explainer": lambda model, audio, target: np.arange(30.0)}]
)
def test_any_method_s_ranking_is_pruned_to_the_parts_that_count(options):
    model, audio = model_of(lambda heard: 12 * heard[:, [17, 18, 26]].prod(axis=1) - 6), noise(3)
    proof = proved(model, audio, **options)
    assert np.flatnonzero(proof.kept).tolist() == [17, 18, 26]
    assert (proof.alone, proof.without) == pytest.approx((expit(6), expit(-6)), abs=1e-4)
    assert proof.sentence == "0.3 s carries it: alone, 100 %; without it, 0 %. Confirmed on fresh copies."


def test_a_part_that_is_enough_is_no_proof_while_another_could_replace_it():
    proof = proved(model_of(lambda heard: 12 * heard[:, [4, 21]].max(axis=1) - 6), noise(3))
    assert np.flatnonzero(proof.kept).tolist() == [4, 21] and proof.verdict == "confirmed"


def test_over_tiles_it_names_the_pitch():
    def call(batch):
        return np.log((np.abs(np.fft.rfft(batch)[:, 2 * 4900 : 2 * 5100]) ** 2).sum(axis=1) + 1) - 13

    model, audio = earmark.Model(call, RATE, "log-odds"), soundscape(2, [(1.1, 5000, 0.4)])
    result = earmark.explain(model, audio, over="time-frequency")
    proof = earmark.prove(model, audio, result)
    rows, segments = np.nonzero(proof.kept)
    assert set(segments) == {11, 12, 13} and result.hertz[rows.min()] < 5000 < result.hertz[rows.max() + 1] < 6000
    assert proof.sentence.startswith(f"0.3 s at {result.hertz[rows.min()] / 1000:.1f} to 5.")


@pytest.mark.parametrize(("clip", "target"), [("drums-001", "2 kicks"), ("drums-012", "3 kicks")])
def test_a_class_that_is_not_given_has_the_part_without_which_it_is(drums, clip, target):
    audio = earmark.load_audio(DRUM_CLIP.with_stem(clip))
    kicks = earmark.load_events(DRUM_LABELS, clip=clip, label="kick")
    result = earmark.explain(drums, audio, target=target)
    assert all(result.importance[truth.touched(result.clip.edges, [kick])].sum() < -2 for kick in kicks)
    proof = earmark.prove(drums, audio, result)
    assert sum(proof.kept[truth.touched(result.clip.edges, [kick])].any() for kick in kicks) == 1
    assert proof.opposes and proof.without > 0.5 and f"stands against “{target}”" in proof.sentence


def test_a_class_that_an_empty_clip_gets_too_has_no_proof():
    proof = proved(model_of(lambda heard: 8 - 3 * heard[:, 5]), noise(2))
    assert proof.verdict == "no evidence" and not proof.kept.any() and "an empty clip gets 100 %" in proof.sentence


def test_a_class_that_is_not_heard_has_no_evidence_and_is_faint():
    model, audio = model_of(lambda heard: 30 * heard[:, 5] - 40), noise(2)
    result = earmark.explain(model, audio)
    assert earmark.prove(model, audio, result).verdict == "no evidence" and result.negligible
    assert result.trust.verdict == "flat"


def test_spread_evidence_and_evidence_in_silence_get_true_sentences():
    spread = proved(model_of(lambda heard: 6 + 2 * np.log((heard**2).mean(axis=1) + 1e-4)), noise(3))
    assert spread.sentence.startswith("The evidence is spread") and spread.kept.mean() > 0.9
    audio = noise(3)
    audio[16000:20800] *= 0.001
    quiet = proved(model_of(lambda heard: 3.0 * (heard < 0.3).sum(axis=1) - 3), audio)
    assert quiet.sentence.startswith("0.3 s of quiet carries it") and "is filled with" in quiet.sentence
    assert np.flatnonzero(quiet.kept).tolist() == [10, 11, 12]


def test_a_lucky_mask_is_not_confirmed_and_a_repeat_does_not_agree():
    hashed = earmark.Model(
        lambda batch: 6 * np.cos(7919 * np.abs(batch).sum(axis=1, dtype=float) + 3), RATE, "log-odds"
    )
    clips = [noise(2, seed) for seed in range(30)]
    results = [earmark.explain(hashed, audio) for audio in clips]
    proofs = [earmark.prove(hashed, audio, result) for audio, result in zip(clips, results, strict=True)]
    assert sum(proof.kept.any() for proof in proofs) > 15  # the search is fooled
    assert sum(proof.verdict == "confirmed" for proof in proofs) <= 1
    assert not any(result.trust.verdict == "stable" for result in results)


def test_stability_is_that_of_a_repeat_on_the_later_clip():
    audio = noise(3, level=0.01)
    audio[16000:19200] *= 10
    by_sound = model_of(lambda heard: 6 * (heard > 0.5).sum(axis=1) - 6)
    by_place = model_of(lambda heard: 12 * (heard[:, 11] > 0.5) - 6)
    for options in ({}, {"surrogate": "lr", "mask": "zeros", "samples": 200}):
        assert earmark.explain(by_sound, audio, **options).trust.verdict == "stable"
        assert earmark.explain(by_place, audio, **options).trust.verdict == "unstable"


def test_a_result_can_be_pickled_without_its_model():
    result = pickle.loads(pickle.dumps(earmark.explain(model_of(lambda heard: 9 * heard[:, 3] - 5), noise(2))))
    assert result.ranking()[0] == 3 and result.trust.low[3] > 8
    with pytest.raises(earmark.UndefinedMetric, match="cannot be repeated"):
        result.trust.stability  # noqa: B018


def test_other_audio_is_refused():
    model = model_of(lambda heard: heard[:, 3])
    with pytest.raises(earmark.EarmarkError, match="not the audio"):
        earmark.prove(model, noise(2, 1), earmark.explain(model, noise(2)))


@given(st.sets(st.integers(0, 11), min_size=1), st.booleans(), st.integers(0, 99))
def test_pruning_finds_the_very_set_that_a_test_needs(needed, tiled, seed):
    importance = np.random.default_rng(seed).normal(size=(3, 4) if tiled else 12)
    part = smallest_part(importance, seed, lambda part: part.ravel()[list(needed)].all())
    assert set(np.flatnonzero(part)) == needed


def test_the_command_leads_with_it(drums):
    audio = earmark.load_audio(DRUM_CLIP)
    proof = proved(drums, audio)
    assert run("explain", DRUM_CLIP, "--model", "drums").stdout.splitlines()[2] == proof.sentence
    assert json.loads(run("explain", DRUM_CLIP, "--model", "drums", "--json").stdout)["proof"] == proof.plain()
