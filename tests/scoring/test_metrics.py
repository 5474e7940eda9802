from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import earmark
from earmark import Event
from earmark.explaining.queries import Queries
from earmark.reading.clip import Clip
from earmark.reading.events import toggled
from earmark.scoring import truth
from earmark.scoring.agreement import agreement
from earmark.scoring.assessment import assess
from earmark.scoring.deletion import Deletion, percent_counts
from earmark.scoring.listening import top_audio, what_if_audio
from tests.helpers import RATE, additive, kept, noise

WEIGHTS, AUDIO = np.arange(1.0, 21), noise(2)
MODEL = additive(WEIGHTS)
RESULT = earmark.explain(MODEL, AUDIO, mask="zeros", surrogate="lr", samples=200)
EDGES = np.arange(11) * 0.1


@given(st.lists(st.integers(0, 4), min_size=20, max_size=20), st.lists(st.booleans(), min_size=20, max_size=20))
def test_auc_agrees_with_scikit_learn_ties_included(values, inside):
    assume(len(set(values)) > 1 and len(set(inside)) > 1)
    events = [(index / 10, (index + 1) / 10) for index in np.flatnonzero(inside)]
    ours = earmark.auc(replace(RESULT, importance=np.array(values, float)), events)
    assert ours == pytest.approx(roc_auc_score(inside, values))


@pytest.mark.parametrize(
    ("spans", "positive", "touched"),
    [
        ([(0.3, 0.6)], [3, 4, 5], [3, 4, 5]),
        ([(0.305, 0.65)], [3, 4, 5], [3, 4, 5, 6]),
        ([(0.31, 0.5)], [4], [3, 4]),  # exactly 90 % is not more than 90 %
        ([(0.2, 0.25), (0.25, 0.3)], [2], [2]),
        ([(0.2, 0.26), (0.2, 0.26)], [], [2]),
        ([(0.45, 0.45)], [], [4]),
        ([(0.9, 7)], [9], [9]),
        ([(1, 2)], [], []),
    ],
)
def test_which_segments_count(spans, positive, touched):
    events = [Event(*span) for span in spans]
    assert np.flatnonzero(truth.positives(EDGES, events)).tolist() == positive
    assert np.flatnonzero(truth.touched(EDGES, events)).tolist() == touched


def test_events_are_cut_to_their_first_seconds_before_merging():
    events = [Event(0.05, 0.5), Event(0.5, 0.9)]
    assert np.flatnonzero(truth.positives(EDGES, events, 0.15)).tolist() == [0, 1, 5, 6]


@pytest.mark.parametrize(("events", "why"), [([], "No event"), ([(0, 2)], "every segment"), ([(0.1, 0.15)], "90 %")])
def test_an_undefined_auc_says_why(events, why):
    with pytest.raises(earmark.UndefinedMetric, match=why):
        earmark.auc(RESULT, events)


@pytest.mark.parametrize(("top", "count"), [(0.01, 1), (0.05, 1), (0.11, 3), (0.35, 7), ([(0.05, 0.25), (1, 1.1)], 4)])
def test_ff_is_the_sum_of_the_top_weights(top, count):
    assert earmark.faithfulness(MODEL, AUDIO, RESULT, top=top) == pytest.approx(WEIGHTS[-count:].sum())


def test_curves_of_an_additive_model():
    gains = np.r_[0, np.cumsum(WEIGHTS[::-1])]
    np.testing.assert_allclose(earmark.insertion_curve(MODEL, AUDIO, RESULT), 0.5 + gains)
    np.testing.assert_allclose(earmark.deletion_curve(MODEL, AUDIO, RESULT), 210.5 - gains)


def test_ff_hides_with_the_explanations_own_mask_unless_told():
    assert earmark.faithfulness(MODEL, AUDIO, RESULT, mask="noise") == 0  # this model takes noise for sound


def test_ties_are_broken_by_the_seed_not_by_position():
    tied = replace(RESULT, importance=np.r_[np.ones(19), 0])
    firsts = {replace(tied, seed=seed).ranking()[0] for seed in range(40)}
    assert len(firsts) > 10 and 19 not in firsts


@pytest.mark.parametrize(("audio", "top", "cause"), [(AUDIO, 20, "share"), (noise(2, 1), 0.2, "not the audio")])
def test_ff_refuses_mistakes(audio, top, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.faithfulness(MODEL, audio, RESULT, top=top)


def test_a_typical_duration_stands_in_for_the_events():
    found = assess(Queries(MODEL, RESULT.clip), RESULT, None, event_seconds=0.3)
    assert found.values["auc"] is None and found.values["ff_adapt"] == pytest.approx(57)


def test_a_model_with_no_score_for_silence_leaves_one_gap_in_the_curve():
    model = earmark.Model(lambda b: np.where(b.any(axis=1), kept(b) @ WEIGHTS, np.nan), RATE, "log-odds")
    result = earmark.explain(model, AUDIO)
    curve = Deletion.of(Queries(model, result.clip), result).scores_or_nan(percent_counts(result.clip), keep=True)
    assert np.isnan(curve).tolist() == [True] + [False] * 100


def test_top_and_rest_add_up_to_the_original():
    top, rest = (top_audio(Queries(MODEL, RESULT.clip), RESULT, 0.2, keep=keep) for keep in (True, False))
    apart = np.flatnonzero(top + rest != AUDIO)  # only by the fades where they meet
    assert apart.min() >= 16 * 1600 - 480 and apart.max() < 16 * 1600 + 80
    assert np.flatnonzero(kept(top[None])[0]).tolist() == [16, 17, 18, 19]


def test_hiding_one_kick_lowers_the_count_by_one(drums, drum_task):
    outcomes = []
    for recording in map(drum_task.recording, drum_task.clips):
        queries = Queries(drums, Clip.heard_by(drums, earmark.load_audio(recording.source)))
        altered = np.stack([what_if_audio(queries, "soft", [kick]) for kick in recording.truth("")])
        outcomes += list(drums(altered).argmax(axis=1) == recording.true_class - 1)
    assert sum(outcomes) >= 149


def test_agreement_of_equal_and_opposite_explanations():
    same, opposite = (agreement(RESULT, replace(RESULT, importance=scale * WEIGHTS)) for scale in (5, -1))
    assert (same.rank_correlation, same.top_overlap) == pytest.approx((1, 1))
    assert (opposite.rank_correlation, opposite.top_overlap) == pytest.approx((-1, 0))
    np.testing.assert_allclose(same.difference, 0, atol=1e-8)


def test_agreement_in_words():
    def sentence(first, second, signed=True):
        other = replace(RESULT, importance=second, method=replace(RESULT.method, signed=signed))
        return agreement(replace(RESULT, importance=first), other).sentence

    rng, peak = np.random.default_rng(0), np.eye(20)[7]
    assert "largely agree" in sentence(-peak + 0.02 * rng.normal(size=20), peak + 0.02 * rng.random(20), signed=False)
    assert "opposites" in sentence(peak, -peak) and "different moments" in sentence(peak, np.roll(peak, 3))


def test_touching_stretches_are_hidden_and_brought_back_one_by_one():
    both = toggled(toggled([], Event(1, 2)), Event(2, 3))
    assert both == [Event(1, 3)] and toggled(both, Event(1, 2.0001)) == [Event(2.0001, 3)]
    assert toggled(toggled(both, Event(2, 3)), Event(1, 2)) == []
