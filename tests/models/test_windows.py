"""A model with a fixed window, pooled over a clip of any length."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import earmark
from earmark.explaining.queries import Queries
from earmark.reading.clip import Clip
from tests.helpers import RATE, noise, soundscape, write_pitches_model, write_wav

WINDOW = 8000


def levels(batch):
    assert batch.shape[1] == WINDOW
    return np.stack([batch.std(axis=1), np.abs(batch).max(axis=1)], axis=1)


def pooled(fn, pool, outputs="log-odds", classes=("level", "peak")):
    return earmark.Model(fn, RATE, outputs, classes=classes, max_samples=WINDOW, pad=True, pool=pool)


@given(st.integers(100, 40000), st.sampled_from(["mean", "max"]))
def test_windows_overlap_by_half_and_the_last_ends_with_the_clip(samples, pool):
    audio = noise(samples / RATE, samples) * np.linspace(0, 1, samples, dtype=np.float32)
    padded = np.pad(audio, (0, max(WINDOW - samples, 0)))
    starts = {min(start, len(padded) - WINDOW) for start in range(0, len(padded), WINDOW // 2)}
    each = levels(np.stack([padded[start : start + WINDOW] for start in starts]))
    np.testing.assert_allclose(pooled(levels, pool)(audio[None])[0], getattr(each, pool)(axis=0), rtol=1e-5)


def test_probabilities_are_pooled_before_they_become_log_odds():
    audio = np.r_[np.full(WINDOW, 0.1), np.full(WINDOW // 2, 0.9)].astype(np.float32)
    model = pooled(lambda batch: batch[:, -1:], "mean", "probabilities", ["one"])
    assert model(audio[None])[0, 0] == pytest.approx(logit(0.5), abs=1e-6)


def test_only_the_windows_that_a_mask_changed_are_asked_again():
    asked = []
    model = pooled(lambda batch: asked.append(len(batch)) or levels(batch), "max")
    queries = Queries(model, Clip.heard_by(model, noise(5)))
    whole, pattern = queries.unmasked.copy(), np.arange(50)[None] != 21
    asked.clear()
    score = queries.scores("zeros", pattern, 0)
    assert sum(asked) == 2  # of 19
    np.testing.assert_array_equal(score, model(queries.masked_audio("zeros", pattern))[:, 0])
    np.testing.assert_array_equal(whole, model(noise(5)[None])[0])


def test_a_task_and_an_audit_hear_the_whole_clip(tmp_path):
    write_pitches_model(tmp_path)
    for index in range(4):
        for name, hertz in (("Low Bird", 1000), ("high", 5000)):
            calls = [(0.2, hertz, 0.2 + index / 100), (3.4, hertz, 0.2)]
            write_wav(tmp_path / "clips" / name / f"{index}.wav", soundscape(4, calls))
    (tmp_path / "t.toml").write_text(
        'model = "pitches.py:model"\npool = "max"\nclips = "clips"\ntarget_from = "folder"'
    )
    study = earmark.run_study(tmp_path / "t.toml", tmp_path / "study", paper=False, clips=1, jobs=1)
    [importance] = study.details(study.methods[0], ["importance"])["importance"]
    assert len(importance) == 40 and min(importance[2:5].sum(), importance[34:37].sum()) > 0.2 * importance.sum()
    audit = earmark.audit(tmp_path / "t.toml", tmp_path / "audit", jobs=1)
    assert not audit.failed and audit.accuracy["found"].tolist() == [4, 4]
