"""The hard known models must listen where their truth says, or they would be no yardstick."""

import numpy as np
import pytest

from earmark.tasks.known.cases import RATE, make_hard_case
from earmark.tasks.known.hard_rules import HARD_RULES
from earmark.tasks.known.sounds import babble

PLACED = [kind for kind in HARD_RULES if kind != "no evidence"]


def case_of(kind, variant):
    rng = np.random.default_rng(variant)
    return make_hard_case(kind, variant, babble(rng), rng)


@pytest.mark.parametrize("variant", range(3))
@pytest.mark.parametrize("kind", PLACED)
def test_the_score_goes_with_the_true_stretches_and_follows_them_in_time(kind, variant):
    case = case_of(kind, variant)
    time = np.arange(len(case.audio)) / RATE
    inside = np.any([(event.start <= time) & (time < event.end) for event in case.events], axis=0)
    other_sound = np.resize(case.audio[~inside], len(time))
    copies = [case.audio, np.where(inside, other_sound, case.audio), np.where(inside, case.audio, other_sound[::-1])]
    whole, without, in_other_sound, later = case.log_odds(np.stack([*copies, np.roll(case.audio, 1600)]))
    assert without < 0 < whole and in_other_sound == pytest.approx(whole, abs=1) and later == pytest.approx(whole)


@pytest.mark.parametrize("variant", range(3))
def test_a_model_without_evidence_has_no_truth(variant):
    assert case_of("no evidence", variant).events == []
