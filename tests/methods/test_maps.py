"""Maps of frequencies and times, as other people's explainers return them."""

import librosa
import numpy as np
import pytest

import earmark
from tests.helpers import RATE, additive, noise

MODEL, TIME = additive(np.ones(20)), np.arange(2 * RATE) / RATE
TONE = noise(2, level=1e-4) + (np.sin(2 * np.pi * 1000 * TIME) * (TIME > 1)).astype(np.float32)
MEL_MAP = librosa.feature.melspectrogram(y=TONE, sr=RATE, n_fft=512, hop_length=160, n_mels=64)
MIDDLES = librosa.mel_frequencies(66, fmax=RATE / 2)[1:-1]
BOUNDS = np.concatenate([[0], (MIDDLES[1:] + MIDDLES[:-1]) / 2, [RATE / 2]])


def explained(returned, over="time-frequency"):
    return earmark.explain(MODEL, TONE, explainer=lambda model, audio, target: returned, over=over)


@pytest.mark.parametrize(
    "returned",
    [(MEL_MAP, MIDDLES), (MEL_MAP, BOUNDS), (MEL_MAP[::-1], MIDDLES[::-1]), (MEL_MAP[None, None], list(MIDDLES))],
    ids=["middles", "bounds", "highest first", "with axes for batch and channel"],
)
def test_a_mel_map_of_a_tone_lands_at_its_pitch(returned):
    result = explained(returned)
    row = result.importance.sum(axis=1).argmax()
    assert result.hertz[row] <= 1000 <= result.hertz[row + 1]
    assert earmark.share_inside(result, [earmark.Event(0.95, 2, low=900, high=1100)]) > 0.99


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (MEL_MAP, "64 rows, and it is unclear at which frequencies.*return values, hertz"),
        ((MEL_MAP, MIDDLES / 1000), "must be in Hz"),
        ((MEL_MAP, MIDDLES * 3), "half of the model's rate"),
        ((MEL_MAP.T, MIDDLES), r"read as \(frequencies, times\), but 64 frequencies"),
        ((MEL_MAP, np.random.default_rng(0).permutation(MIDDLES)), "in order"),
    ],
)
def test_unclear_frequencies_are_asked_for(returned, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        explained(returned)


def test_rows_beyond_a_map_get_nothing():
    result = explained((np.ones((2, 20)), [2000, 3000, 4000]))
    assert not result.importance[(result.hertz[1:] <= 2000) | (result.hertz[:-1] >= 4000)].any()
    assert result.importance.max() == 1


@pytest.mark.parametrize("with_hertz", [False, True])
def test_over_time_a_map_is_summed(with_hertz):
    values = np.random.default_rng(0).normal(size=(64, 40))
    result = explained((values, MIDDLES) if with_hertz else values, "time")
    np.testing.assert_allclose(result.importance, values.sum(axis=0).reshape(20, 2).mean(axis=1))
