"""The default method must be true to the model."""

import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

import earmark
from earmark import Event
from earmark.explaining import drafts
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT
from earmark.reading.clip import Clip
from earmark.scoring import truth
from earmark.scoring.listening import what_if_audio
from earmark.tasks.known.cases import KINDS, make_case, make_hard_case
from earmark.tasks.known.hard_rules import HARD_RULES
from earmark.tasks.known.scores import known_scores
from earmark.tasks.known.sounds import SOUNDS
from tests.helpers import DRUM_CLIP, DRUM_LABELS, RATE, ROOT, additive, explain_with, game, kept, noise


def case_of(kind, sound, seed=7):
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    return make_case(kind, SOUNDS[sound](rng), rng)


def counted(fn, outputs="log-odds", rate=RATE):
    asked = []
    return earmark.Model(lambda batch: asked.append(len(batch)) or fn(batch), rate, outputs), asked


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "texture"])
def test_known_evidence_is_found_with_its_sign(kind):
    cases = [case_of(kind, sound) for sound in SOUNDS]
    scores = [known_scores(case, earmark.explain(case.model(), case.audio)) for case in cases]
    means = {key: np.mean([each[key] for each in scores]) for key in scores[0]}
    assert means["auc"] > 0.9 and means["share"] > 0.8 and means["right_signs"] == means["signs"]


def test_the_yardstick_can_tell_a_bad_explainer():
    case = case_of("too many", "babble")
    inside = truth.touched(np.arange(61) / 10, case.events) * 1.0
    perfect, upside_down, blurred = (
        known_scores(
            case,
            earmark.explain(case.model(), case.audio, explainer=earmark.Explainer(lambda *_, v=values: v, signed=True)),
        )
        for values in (-inside, inside, -inside - 1)
    )
    assert perfect == {"auc": 1, "share": 1, "signs": 4, "right_signs": 4}
    assert upside_down["right_signs"] == 0 and blurred["share"] < 0.5


@pytest.mark.parametrize("sound", SOUNDS)
def test_a_steady_texture_is_called_spread_and_has_no_high_peaks(sound):
    case = case_of("texture", sound)
    result = earmark.explain(case.model(), case.audio)
    assert "spread over the whole clip" in result.notes[0] and known_scores(case, result)["peak"] < 1.7


def test_kicks_speak_against_a_count_that_is_too_low(drums):
    audio, kicks = earmark.load_audio(DRUM_CLIP), earmark.load_events(DRUM_LABELS, clip=DRUM_CLIP, label="kick")
    for target, sign in (("3 kicks", 1), ("2 kicks", -1)):
        result = earmark.explain(drums, audio, target=target)
        assert all(sign * result.importance[truth.touched(result.clip.edges, [kick])].sum() > 2 for kick in kicks)
        assert not result.spread


@pytest.mark.parametrize("variant", range(3))
@pytest.mark.parametrize("kind", [kind for kind in HARD_RULES if kind != "no evidence"])
def test_hard_rules_have_their_evidence_found(kind, variant):
    rng = np.random.default_rng(variant)
    case = make_hard_case(kind, variant, SOUNDS["babble"](rng), rng)
    scores = known_scores(case, earmark.explain(case.model(), case.audio))
    assert scores["auc"] > 0.98 and scores["share"] > 0.8 and scores["right_signs"] == scores["signs"]


def test_a_sum_of_parts_gets_its_weights_back():
    weights = np.zeros(30)
    weights[[2, 3, 11, 19, 27]] = 3, 1, -1.5, 2, 0.5
    np.testing.assert_allclose(earmark.explain(additive(weights), noise(3)).importance, weights, atol=0.05)


def test_parts_that_replace_each_other_share_what_the_clip_gains():
    result = earmark.explain(game(lambda flags: 7.0 * flags[:, [4, 25]].any(axis=1) - 3), noise(3))
    np.testing.assert_allclose(result.importance, 3.5 * np.isin(np.arange(30), [4, 25]), atol=1e-6)


def test_a_long_song_is_evidence_though_hiding_any_one_note_raises_its_score():
    def song(flags):
        notes = flags[:, 10:].sum(axis=1)
        return np.where(notes == 20, 1.4, np.minimum(notes - 5, 3.0))

    result = earmark.explain(game(song), noise(3))
    assert result.importance.min() >= 0 and earmark.auc(result, [(1, 3)]) > 0.95


def test_a_firmer_no_is_no_more_evidence():
    # Once the word at 12 is gone, the one at 4 takes the score from -10 to -40.
    model = game(lambda flags: np.where(flags[:, 12], 6.0, np.where(flags[:, 4], -10, -40)))
    np.testing.assert_allclose(earmark.explain(model, noise(2)).importance, 11 * np.eye(20)[12], atol=1e-6)


def test_a_result_that_hides_with_another_mask_says_so_and_is_scored_with_it():
    rng = np.random.default_rng(0)
    case = make_hard_case("dropout", 0, SOUNDS["tune"](rng), rng)
    result = earmark.explain(case.model(), case.audio)
    assert result.method.name == f"Default ({result.method.mask})" and "does not hide" in result.notes[0]
    assert earmark.faithfulness(case.model(), case.audio, result, top=case.events) > 4
    again = earmark.explain(case.model(), case.audio, **result.method.settings())
    np.testing.assert_array_equal(again.importance, result.importance)


def test_its_earlier_names_still_ask_for_it():
    model, audio = additive(np.eye(20)[7]), noise(2)
    for names in ({}, {"surrogate": "search"}, {"sampling": "adaptive"}, {"explainer": "halving"}):
        method = earmark.explain(model, audio, **names).method
        assert (method.name, method.id, method.surrogate) == ("Default", "search-soft-adaptive", None)
    with pytest.raises(earmark.EarmarkError, match="nothing to refit"):
        earmark.explain(model, audio).refit("lr")


@given(st.integers(2, 100), st.integers(8, 300), st.integers(0, 99))
def test_any_model_and_budget_give_finite_values_within_the_budget(segments, budget, seed):
    rng = np.random.default_rng(seed)
    weights, audio = rng.normal(size=(segments, 3)), noise(segments / 10, seed)
    audio *= np.repeat(rng.choice([0.01, 1], segments), 1600).astype(np.float32)
    model, asked = counted(lambda batch: np.sin(kept(batch) @ weights).sum(axis=1))
    result = earmark.explain(model, audio, samples=budget)
    assert np.isfinite(result.importance).all() and sum(asked) <= budget + 5


def test_a_long_excerpt_costs_few_more_queries_and_is_located_as_finely():
    places = [50.2, 122.5, 200.0, 277.7]
    spans = (np.array(places) * RATE).round().astype(int)[:, None] + np.arange(4800)
    model, asked = counted(lambda batch: 100 * np.abs(batch[:, spans]).mean(axis=(1, 2)))
    result = earmark.explain(model, noise(300))
    assert sum(asked) < 450 and earmark.auc(result, [(place, place + 0.3) for place in places]) > 0.999
    assert set(result.ranking()[:8]) <= {round(10 * place) + step for place in places for step in range(3)}


def test_a_model_with_no_score_for_pure_silence():
    model = game(lambda flags: np.where(flags.any(axis=1), 5.0 * flags[:, 7], np.nan))
    assert earmark.explain(model, noise(2)).ranking()[0] == 7


def test_one_class_rather_than_another():
    weights = np.zeros((20, 3))
    weights[3], weights[10], weights[16] = (4, 4, 0), (3, 0, 0), (0, 2, 0)  # the first is shared by both
    model = earmark.Model(lambda batch: log_softmax(kept(batch) @ weights, axis=1), RATE, "logits", classes="abc")
    result = earmark.explain(model, noise(2), target="a", rather_than="b", surrogate="lr", mask="zeros")
    np.testing.assert_allclose(result.importance, weights[:, 0] - weights[:, 1], atol=1e-6)
    result = earmark.explain(model, noise(2), target="a", rather_than="b")
    assert (result.ranking()[0], result.ranking()[-1]) == (10, 16) and abs(result.importance[3]) < 1e-6
    assert earmark.faithfulness(model, noise(2), result, top=0.05) == pytest.approx(3)
    with pytest.raises(earmark.EarmarkError, match="two different"):
        earmark.explain(model, noise(2), target="a", rather_than=0)


def test_more_classes_of_one_clip_reuse_queries_unless_the_model_has_changed():
    weights = np.random.default_rng(0).normal(size=(20, 3))
    model, asked = counted(lambda batch: kept(batch) @ weights)
    for target, most in ((0, 205), (1, 1), (2, 1)):
        asked.clear()
        result = earmark.explain(model, noise(2), target=target, surrogate="lr", mask="zeros", samples=200)
        assert sum(asked) <= most
        np.testing.assert_allclose(result.importance, weights[:, target], atol=1e-6)
    weights *= 2
    changed = earmark.explain(model, noise(2), target=0, rather_than=1, surrogate="lr", mask="zeros", samples=200)
    np.testing.assert_allclose(changed.importance, weights[:, 0] - weights[:, 1], atol=1e-6)


def test_drafts_come_early_and_change_nothing(monkeypatch):
    monkeypatch.setattr(drafts, "FIRST_SECONDS", 1e-9)
    monkeypatch.setattr(drafts, "PAUSE_SECONDS", 1e-9)
    model, shown = additive(np.eye(20)[7]), []
    queries = Queries(model, Clip.heard_by(model, noise(2)), batch_size=1)
    result = explain_with(queries, DEFAULT, watch=lambda *_: time.sleep(0.002), on_draft=shown.append)
    assert shown[0].importance[7] == shown[0].importance.max() > 0 and shown[0].method.samples < len(
        result.evidence.scores
    )
    np.testing.assert_array_equal(result.importance, earmark.explain(model, noise(2)).importance)


def test_the_onset_effect_method_gives_the_numbers_of_a_format_1_study():
    stored = earmark.load_study(ROOT / "tests/fixtures/study-format-1")
    audio = noise(2, 0, 0.003)
    audio[3 * 1600 : 7 * 1600] *= 60
    level = earmark.Model(lambda b: 2 * np.log((b[:, ::4] ** 2).mean(axis=1) + 1e-6), RATE, "log-odds")
    result = earmark.explain(level, np.round(audio * 32767) / 32768, surrogate="effect")
    expected = stored.details(stored.systems["Onset-effect"], ["importance"])["importance"]["a"]
    np.testing.assert_allclose(result.importance, expected, atol=1e-3)


@pytest.mark.parametrize("mask", ["soft", "background"])
def test_soft_masks_hide_a_stretch_whole_and_without_a_click(mask):
    tone = (0.5 * np.cos(2 * np.pi * 100 * np.arange(3 * RATE) / RATE)).astype(np.float32) * (
        np.arange(3 * RATE) < 2 * RATE
    )
    room, model = noise(3, level=0.002), additive(np.ones(30))
    queries = Queries(model, Clip.heard_by(model, tone + room))
    [masked] = queries.masked_audio(mask, ~np.isin(np.arange(30), [5, 6, 7])[None])
    np.testing.assert_array_equal(masked[:7520], (tone + room)[:7520])
    assert np.abs(np.diff(masked[:RATE])).max() < 0.04
    assert masked[8000:12800].std() == pytest.approx(0.002 * (mask == "background"), rel=0.15)
    np.testing.assert_allclose(what_if_audio(queries, mask, [Event(0.5, 0.8)]), masked, atol=1e-6)
