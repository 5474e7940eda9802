from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.explaining import answers
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.reading.clip import Clip
from earmark.study.plan import make_plan
from earmark.study.rows import ClipRows
from earmark.tasks.recording import Recording
from tests.helpers import RATE, SEGMENT, additive, kept, noise

WEIGHTS, AUDIO = np.arange(20.0) - 5, noise(2)
MODEL = additive(WEIGHTS)


def occlusion(model, audio, target):
    copies = audio * np.repeat(1 - np.eye(20, dtype=np.float32), SEGMENT, axis=1)
    return model(audio[None])[0, target] - model(copies)[:, target]


def returning(values):
    return lambda model, audio, target: values


def test_a_function_is_a_method_with_its_own_name_and_no_borrowed_trust():
    result = earmark.explain(MODEL, AUDIO, explainer=occlusion)
    np.testing.assert_allclose(result.importance, WEIGHTS)
    assert (result.method.id, result.method.name, result.signed, result.evidence) == ("occlusion",) * 2 + (True, None)
    assert earmark.faithfulness(MODEL, AUDIO, result, top=0.1) == 14 + 13 and result._repr_png_()
    with pytest.raises(earmark.UndefinedMetric, match="no band or stability"):
        result.trust  # noqa: B018
    with pytest.raises(earmark.EarmarkError, match="nothing to refit"):
        result.refit("lr")


def test_names_and_signs(tmp_path):
    (tmp_path / "f.py").write_text(
        "import earmark\nig = earmark.Explainer(lambda m, audio, t: audio**2, name='Default', signed=True)"
    )
    result = earmark.explain(MODEL, AUDIO, explainer=f"{tmp_path}/f.py:ig")
    assert (result.method.id, result.method.name, result.signed) == ("ig", "Default (yours)", True)
    assert not result.method.is_default
    assert not earmark.explain(MODEL, AUDIO, explainer=returning(AUDIO**2)).signed
    assert earmark.explain(MODEL, AUDIO, explainer=partial(occlusion)).method.name == "occlusion"


@given(st.integers(2, 400), st.integers(3300, 9000))
def test_frames_are_averaged_over_each_segment_by_their_overlap(frames, samples):
    values, audio = np.random.default_rng(frames).normal(size=frames), noise(samples / RATE)
    found = earmark.explain(earmark.Model(lambda b: b[:, 0], RATE, "log-odds"), audio, explainer=returning(values))
    fine = np.repeat(values, samples).reshape(samples, frames).mean(axis=1)  # one value a sample, exactly
    expected = [fine[first : first + SEGMENT].mean() for first in range(0, samples, SEGMENT)]
    np.testing.assert_allclose(found.importance, values if frames == len(expected) else expected, atol=1e-8)


def test_constant_values_stay_flat_and_the_clip_cannot_be_changed():
    def destructive(model, audio, target):
        audio[:] = 0
        return np.full(777, 0.1)

    result = earmark.explain(MODEL, AUDIO, explainer=destructive)
    assert result.flat and result.clip.audio.any()


@pytest.mark.parametrize(
    ("explainer", "options", "cause"),
    [
        (returning(np.ones(len(AUDIO) + 1)), {}, "32001 values, but the clip has only 32000"),
        (returning([]), {}, r"shape \(0,\)"),
        (returning(0.5), {}, r"shape \(\)"),
        (returning(np.ones((2, 4, 20))), {}, r"shape \(2, 4, 20\)"),
        (returning(None), {}, "not NoneType"),
        (returning([1, np.nan]), {}, "NaN"),
        (lambda model, audio, target: 1 / 0, {}, "'lambda' raised ZeroDivisionError"),
        (lambda audio: audio, {}, "raised TypeError"),
        (earmark.Explainer(occlusion, signed=False), {}, "negative values, but is declared as unsigned"),
        (occlusion, {"surrogate": "lr"}, "Leave them out"),
        ("occlusion", {}, "FILE.py:NAME"),
        ("gone.py:f", {}, "does not exist"),
        (3, {}, "must be a function"),
    ],
)
def test_a_broken_explainer_is_a_clear_error(explainer, options, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(MODEL, AUDIO, explainer=explainer, **options)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return np.zeros(3).reshape(2, 2)", r"raised ValueError \(mine.py, line 5\)"),
        ("return helper()", r"raised KeyError \(mine.py, line 3\)"),
        ("return model(audio)", r"failed \(mine.py, line 5\): A model takes a batch"),
        ("return [1, np.nan]", r"\(mine.py, line 4\) holds NaN"),
    ],
)
def test_an_error_names_the_users_file_and_line(tmp_path, body, cause):
    source = f"import numpy as np\ndef helper():\n    return {{}}['x']\ndef mine(model, audio, target):\n    {body}\n"
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(MODEL, AUDIO, explainer=f"{tmp_path}/mine.py:mine")


def test_an_array_is_never_scored_on_a_guess_of_its_times():
    result, events = earmark.explain(MODEL, AUDIO, explainer=occlusion), [(0.8, 1.6)]
    doubled = np.repeat(result.importance, 2)
    with pytest.raises(earmark.EarmarkError, match="unclear when the array's 40 values are"):
        earmark.auc(doubled, events)
    assert earmark.auc(doubled, events, duration=2) == earmark.auc(result, events)
    assert earmark.auc(doubled, events, segment=0.05) == earmark.auc(result, events)


def test_metrics_take_a_plain_array():
    assert earmark.auc(np.arange(50.0), [(4, 5)], segment=0.1) == 1
    assert earmark.auc([0, 5, 1], [(61, 62)], segment=1, start=60) == 1
    assert earmark.auc(np.repeat(WEIGHTS, SEGMENT), [(1.5, 2)], duration=2) == 1
    with pytest.raises(earmark.EarmarkError, match="give the clip's `duration`"):
        earmark.auc(AUDIO, [(0, 1)], segment=0.1)
    with pytest.raises(earmark.UndefinedMetric, match="flat"):
        earmark.auc(np.ones(50), [(0, 1)], duration=5)
    for values in (WEIGHTS, np.repeat(WEIGHTS, SEGMENT)):
        assert earmark.faithfulness(MODEL, AUDIO, values, top=0.1) == 14 + 13


def test_many_classes_cost_no_more_queries_than_two(monkeypatch):
    monkeypatch.setattr(answers, "TABLE_BYTES", 2**20)  # 250 answers with 527 classes

    def asked(classes):
        model = earmark.Model(lambda b: np.outer(kept(b) @ WEIGHTS, np.r_[1, -np.ones(classes - 1)]), RATE, "log-odds")
        queries = Queries(model, Clip.heard_by(model, AUDIO), batch_size=50)
        rows = ClipRows(queries, Recording("a", "a.wav"))
        for method in make_plan(samples=400, surrogates=["lr", "shap"]).methods:
            rows.method_row(built_in_explainer(method), ["zeros"])
        return queries.asked, queries.nbytes

    (few, _), (many, memory) = asked(2), asked(527)
    assert few <= many <= 1.002 * few and memory < many * 527 * 8 / 3
