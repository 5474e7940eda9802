import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import earmark
from earmark.methods.onsets import onset_strength
from earmark.methods.samplings import SAMPLINGS, find_sampling
from earmark.methods.windows import CELLS, cell_patterns, pooled_patterns
from earmark.reading.clip import Clip
from tests.helpers import RATE, SEGMENT, noise


@given(st.integers(2, 300), st.integers(1, 99), st.integers(1, 12), st.integers(0, 99))
def test_patterns_hide_exactly_the_stated_count(segments, percent, window, seed):
    count = math.ceil(Fraction(percent, 100) * segments)
    assume(count < segments)
    assert ((~cell_patterns(segments, 40, seed, percent, window)).sum(axis=1) == count).all()


@pytest.mark.parametrize(("percent", "window"), CELLS)
def test_neither_end_is_neglected(percent, window):
    shares = (~cell_patterns(55, 20000, 0, percent, window)).mean(axis=0)
    assert np.abs(shares - shares.mean()).max() < 0.02


def test_only_the_last_window_is_trimmed():
    for row in ~cell_patterns(200, 200, 0, 20, 5):
        bounds = np.flatnonzero(np.diff(np.r_[0, row, 0])).reshape(-1, 2)
        inner = bounds[(bounds[:, 0] > 0) & (bounds[:, 1] < 200)]
        assert (np.diff(inner) < 5).sum() <= 1


def test_pooled_takes_equal_shares_from_the_cells_own_patterns():
    pooled = pooled_patterns(40, 900, 3)
    for turn, cell in enumerate(CELLS):
        np.testing.assert_array_equal(pooled[turn::9], cell_patterns(40, 3000, 3, *cell)[:100])


@pytest.mark.parametrize("name", [*SAMPLINGS, "p25w4"])
def test_fewer_samples_are_a_prefix_of_more(name):
    clip, draw = Clip(noise(30), RATE, SEGMENT), find_sampling(name).draw
    np.testing.assert_array_equal(draw(clip, 501, 1), draw(clip, 5000, 1)[:501])


def test_onsets_are_found_in_their_own_segments():
    audio = noise(3, level=1e-3)
    for start in (0.55, 2.15):
        audio[round(start * RATE) :][:4000] *= 300
    assert set(np.argsort(onset_strength(Clip(audio, RATE, SEGMENT))[1:])[-2:] + 1) == {5, 21}


@pytest.mark.parametrize("name", ["p0w1", "p100w1", "p20w0", "p20w101", "20", "pool"])
def test_a_bad_sampling_is_named(name):
    with pytest.raises(earmark.EarmarkError, match=name):
        find_sampling(name)
