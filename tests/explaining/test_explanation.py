import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest

import earmark
from earmark.explaining import drafts
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT, ONSET_EFFECT, Method
from earmark.reading.clip import Clip
from tests.helpers import DRUM_CLIP, RATE, additive, explain_with, game, kept, noise

MODEL = additive(np.arange(20.0))


@pytest.mark.parametrize("options", [{}, {"surrogate": "rf", "samples": 200}, {"surrogate": "shap", "samples": 400}])
def test_batch_size_changes_nothing_and_the_seed_does(drums, options):
    audio = earmark.load_audio(DRUM_CLIP)
    first, *others = (earmark.explain(drums, audio, batch_size=size, **options).importance for size in (1, 7, 500))
    for other in others:
        np.testing.assert_array_equal(first, other)
    assert (earmark.explain(drums, audio, seed=1, **options).importance != first).any()


def test_surrogates_targets_and_pooled_reuse_queries(drums):
    queries = Queries(drums, Clip.heard_by(drums, earmark.load_audio(DRUM_CLIP)))
    explain_with(queries, Method("noise", "pooled", "lr", 900))
    asked = queries.asked
    explain_with(queries, Method("noise", "pooled", "rf", 900), target=0)
    explain_with(queries, Method("noise", "p30w3", "shap", 100))
    assert 889 < asked == queries.asked


def test_memory_does_not_grow_with_the_samples():
    def peak(samples):
        tracemalloc.start()
        earmark.explain(earmark.Model(lambda b: b[:, 0], RATE, "log-odds"), noise(5), surrogate="lr", samples=samples)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(10_000) - peak(1000) < 9000 * 1000  # one masked clip alone is 320,000 bytes


def test_a_model_may_overwrite_its_input():
    def destructive(batch):
        score = kept(batch) @ np.arange(20.0)
        batch[:] = 7
        return score

    result = earmark.explain(earmark.Model(destructive, RATE, "log-odds"), noise(2), mask="zeros", surrogate="lr")
    np.testing.assert_allclose(result.importance, np.arange(20), atol=1e-6)


def test_segment_length_and_a_short_last_segment():
    model = earmark.Model(lambda batch: np.abs(batch).mean(axis=1), RATE, "log-odds")
    result = earmark.explain(model, noise(1.1), segment=0.25, start=60)
    np.testing.assert_allclose(result.clip.edges, [60, 60.25, 60.5, 60.75, 61, 61.1])
    assert len(result.importance) == 5


def test_loaded_audio_brings_its_clock_and_its_rate(drums):
    excerpt = earmark.load_audio(DRUM_CLIP, start=2, end=4)
    assert earmark.explain(drums, 0.5 * excerpt).clip.edges[0] == 2
    assert type(excerpt.std()) is np.float32 and excerpt.dtype == np.float32
    with pytest.raises(earmark.EarmarkError, match="loaded at 8000 Hz"):
        earmark.explain(drums, earmark.load_audio(DRUM_CLIP, sample_rate=8000))


def test_a_fixed_input_length_limits_what_is_explained():
    model = earmark.Model(lambda batch: kept(batch) @ np.arange(10.0), RATE, "log-odds", max_samples=RATE, pad=True)
    long, short = (earmark.explain(model, noise(seconds)) for seconds in (3, 0.5))
    assert (len(long.importance), len(short.importance)) == (10, 5)
    assert "scores highest from 0.00 to 1.00 s" in long.notes[0] and not short.notes
    assert earmark.faithfulness(model, noise(3), long, top=1.0) == 45


def test_targets_by_name_index_or_prediction(drums):
    audio = earmark.load_audio(DRUM_CLIP)
    assert [earmark.explain(drums, audio, target=t).target for t in (None, 1, "2", "4 Kicks")] == [3, 1, 2, 4]


def test_naming_a_part_of_the_paper_gives_the_papers_system():
    assert Method.chosen() == DEFAULT
    assert Method.chosen(surrogate="lr") == Method("noise", "pooled", "lr")
    assert Method.chosen(mask="noise") == Method("noise", explainer="halving", signed=True)
    assert Method.chosen(surrogate="effect") == Method.chosen(sampling="onsets") == ONSET_EFFECT


@pytest.mark.parametrize("surrogate", ["search", "effect", "lr", "shap", "rf"])
def test_a_flat_explanation_is_called_that_and_not_ranked(surrogate):
    deaf = game(lambda flags: np.full(len(flags), 0.3))
    result = earmark.explain(deaf, noise(2), surrogate=surrogate, samples=300)
    assert result.flat and "flat" in result.notes[0]
    with pytest.raises(earmark.UndefinedMetric, match="flat"):
        earmark.auc(result, [(0, 1)])
    with pytest.raises(earmark.UndefinedMetric, match="flat"):
        earmark.faithfulness(deaf, noise(2), result)


@pytest.mark.parametrize(
    ("audio", "options", "cause"),
    [
        (np.zeros(32000), {}, "silent"),
        (np.zeros(0), {}, "empty"),
        (np.r_[noise(1), np.nan], {}, "NaN"),
        (np.stack([noise(2)] * 2), {}, "mono"),
        ("clip.wav", {}, "load_audio"),
        (noise(0.1), {}, "1 segment"),
        (noise(2), {"target": "dog"}, "Unknown class 'dog'"),
        (noise(2), {"target": -1}, "Unknown class"),
        (noise(2), {"mask": "blur"}, "Unknown mask 'blur'"),
        (noise(2), {"surrogate": "lime"}, "Unknown surrogate"),
        (noise(2), {"samples": 0}, "number of samples"),
        (noise(2), {"samples": 10**9}, "number of samples"),
        (noise(2), {"seed": -1}, "seed"),
        (noise(2), {"segment": 0}, "segment length"),
        (noise(2), {"segment": 1e-4}, "6000"),
        (noise(2), {"batch_size": 0}, "batch size"),
    ],
)
def test_bad_input_is_named(audio, options, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(MODEL, audio, **options)


def test_drafts_equal_a_smaller_explanation_and_a_stop_loses_nothing(monkeypatch):
    monkeypatch.setattr(drafts, "FIRST_SECONDS", 1e-9)
    monkeypatch.setattr(drafts, "PAUSE_SECONDS", 1e-9)
    queries, shown = Queries(MODEL, Clip.heard_by(MODEL, noise(2)), batch_size=16), []

    def stop_at_half(answered, wanted):
        time.sleep(0.01)
        if answered > wanted / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explain_with(queries, ONSET_EFFECT, watch=stop_at_half, on_draft=shown.append)
    smaller = earmark.explain(MODEL, noise(2), surrogate="effect", samples=shown[-1].method.samples)
    np.testing.assert_array_equal(shown[-1].importance, smaller.importance)
    whole = explain_with(queries, ONSET_EFFECT)
    assert queries.asked == len({row.tobytes() for row in whole.evidence.patterns if not row.all()})


def test_a_notebook_gets_the_overlay():
    assert earmark.explain(MODEL, noise(2))._repr_png_().startswith(b"\x89PNG")


def test_the_default_path_loads_no_heavy_library():
    code = (
        "import sys, earmark, earmark.cli, earmark.figures.player, earmark.export.overlays;"
        f"earmark.explain(earmark.load_model('drums'), earmark.load_audio({str(DRUM_CLIP)!r})).trust;"
        "print(*{'streamlit', 'sklearn', 'scipy', 'pandas', 'matplotlib', 'shap', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
