import json

import numpy as np
import pytest
from scipy import signal
from sklearn.metrics import roc_auc_score

import earmark
from benchmarks.boxes import BOX_KINDS, box_case
from earmark import Event
from earmark.explaining.queries import Queries
from earmark.methods.masks import MASKS
from earmark.methods.samplings import find_sampling
from earmark.reading.clip import Clip
from earmark.reading.events import toggled
from earmark.reading.tiling import Tiling
from earmark.scoring.listening import parse_spans, spans_text, what_if_audio
from earmark.tasks.known.sounds import babble
from tests.helpers import RATE, ROOT, noise, run

TILES = {"over": "time-frequency"}
VOICES_CLIP = ROOT / "data/clips/voices/voices-001.flac"


def queries_for(audio, tiling=None, rate=RATE):
    model = earmark.Model(lambda batch: batch.std(axis=1), rate, "log-odds")
    return Queries(model, Clip.heard_by(model, audio, tiling=tiling or Tiling()))


def tone(hertz, seconds=1.0):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)).astype(np.float32)


@pytest.fixture(scope="module")
def voices():
    return (
        earmark.load_model("voices"),
        earmark.load_audio(VOICES_CLIP),
        earmark.load_task("voices").recording(earmark.load_task("voices").clips[0]).events,
    )


@pytest.mark.parametrize("mask", MASKS)
@pytest.mark.parametrize("tiling", [Tiling(), Tiling(4, 500, 3000)])
def test_with_nothing_hidden_a_copy_is_the_clip_and_no_copy_depends_on_its_batch(mask, tiling):
    queries = queries_for(noise(1.03), tiling)
    patterns = np.random.default_rng(0).random((5, queries.clip.features)) < np.array([[1], [0.9], [0.5], [0.1], [0]])
    copies = queries.masked_audio(mask, patterns)
    np.testing.assert_array_equal(copies[0], queries.clip.audio)
    for pattern, copy in zip(patterns, copies, strict=True):
        np.testing.assert_array_equal(queries.masked_audio(mask, pattern[None])[0], copy)


def test_a_hidden_tile_loses_its_sound_keeps_the_rest_and_does_not_click():
    queries = queries_for(tone(950) + tone(4300))
    pattern = np.ones(queries.clip.shape, bool)
    pattern[np.searchsorted(queries.clip.hertz, 950) - 1, 3:7] = False
    copy = queries.masked_audio("zeros", pattern.reshape(1, -1))[0]
    np.testing.assert_allclose(copy[4800:11200], tone(4300)[4800:11200], atol=1e-3)
    np.testing.assert_array_equal(copy[:4500], queries.clip.audio[:4500])
    hertz, _, spectra = signal.stft(copy, RATE, "blackmanharris", 512)
    assert np.abs(spectra[(hertz > 2000) & (hertz < 3500), 5:-5]).max() < 1e-4  # a hard cut gives 3e-3


def test_sound_outside_the_rows_is_always_kept():
    queries = queries_for(tone(200) + tone(1500), Tiling(4, 1000, 3000))
    copy = queries.masked_audio("zeros", np.zeros((1, queries.clip.features), bool))[0]
    np.testing.assert_allclose(copy[1000:-1000], tone(200)[1000:-1000], atol=1e-3)


@pytest.mark.parametrize(
    ("rate", "low", "high", "least"), [(8000, 300, 3400, 12), (48000, 1500, 9000, 6), (384000, 20000, 120000, 7)]
)
def test_rows_suit_the_rate(rate, low, high, least):
    bounds = Tiling().bounds(rate)
    assert (bounds[0], bounds[-1]) == (0, rate / 2) and ((low < bounds) & (bounds < high)).sum() >= least


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"over": "pitch"}, "cannot be over"),
        ({"rows": 8}, "need `over`"),
        ({**TILES, "rows": 1}, "number of rows"),
        ({**TILES, "high": 9000}, "hears 0 to 8000"),
    ],
)
def test_bad_options_are_named(drums, options, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(drums, noise(1), **options)


def test_too_long_a_clip_is_refused_at_once(drums):
    with pytest.raises(earmark.EarmarkError, match="up to 60 s at a time"):
        earmark.explain(drums, noise(61), **TILES)


@pytest.mark.parametrize("sampling", ["pooled", "p30w3", "onsets"])
def test_fewer_samples_are_a_prefix_and_every_row_is_hidden(sampling):
    clip = queries_for(noise(2)).clip
    few, many = (find_sampling(sampling).draw(clip, samples, 0) for samples in (21, 400))
    np.testing.assert_array_equal(few, many[:21])
    assert np.ptp(many.reshape(400, 16, 20).mean(axis=(0, 2))) < 0.06


@pytest.mark.parametrize("kind", BOX_KINDS)
def test_the_default_finds_known_boxes(kind):
    cases = [box_case(kind, babble(rng), rng) for rng in map(np.random.default_rng, range(3))]
    results = [earmark.explain(case.model(), case.audio, **TILES) for case in cases]
    assert (
        np.mean([earmark.share_inside(result, case.boxes) for result, case in zip(results, cases, strict=True)]) > 0.75
    )
    assert max(len(result.evidence.scores) for result in results) <= 595


@pytest.mark.parametrize(
    "options", [{}, {"surrogate": "effect"}, {"surrogate": "lr", "mask": "soft"}, {"surrogate": "shap", "mask": "soft"}]
)
def test_only_frequency_tells_the_voices_apart(voices, options):
    model, audio, events = voices
    for event in events:
        result = earmark.explain(model, audio, target=event.label, rows=8, **TILES, **options)
        row = result.importance.sum(axis=1).argmax()
        assert result.hertz[row] < event.high and event.low < result.hertz[row + 1]
        assert options or (result.trust.low <= result.importance).all()


def test_a_hum_and_a_steady_noise_are_found_though_they_are_the_background():
    def band(low, high):
        return earmark.Model(
            lambda batch: np.log(np.linalg.norm(np.fft.rfft(batch)[:, 2 * low : 2 * high], axis=1) + 20) - 5,
            RATE,
            "log-odds",
        )

    hum = earmark.explain(band(945, 955), noise(2, level=0.01) + tone(950, 2), **TILES)
    hiss = earmark.explain(band(4000, 4500), noise(2), **TILES)
    assert earmark.share_inside(hum, [Event(0, 2, low=945, high=955)]) > 0.7
    assert earmark.share_inside(hiss, [Event(0, 2, low=4000, high=4500)]) > 0.7 and "hides with silence" in " ".join(
        hiss.notes
    )


def test_auc_and_share_against_an_independent_count(drums):
    values = np.random.default_rng(0).standard_normal((16, 10))
    result = earmark.explain(drums, noise(1), explainer=lambda model, audio, target: values, **TILES)
    hertz = result.hertz
    box = Event(0.2, 0.55, low=hertz[3] - 5, high=hertz[6])
    inside, touched = np.zeros((2, 16, 10), bool)
    inside[3:6, 2:5] = touched[2:6, 2:6] = True
    counted = inside | ~touched
    assert earmark.auc(result, [box]) == pytest.approx(roc_auc_score(inside[counted], values[counted]))
    assert earmark.share_inside(result, [box]) == pytest.approx(np.abs(values[touched]).sum() / np.abs(values).sum())
    assert earmark.auc(result, [(0.2, 0.5)]) == pytest.approx(roc_auc_score(np.tile(inside[3], 16), values.ravel()))


def test_an_explainers_map_of_fourier_bins_lands_at_its_pitch(drums):
    def spectrogram(model, audio, target):
        return np.abs(signal.stft(audio, nperseg=512)[2])

    result = earmark.explain(drums, tone(950) * (np.arange(RATE) > 8000), explainer=spectrogram, **TILES)
    assert earmark.auc(result, [Event(0.5, 1, low=940, high=960)]) == 1


def test_hiding_a_box_silences_one_voice_alone(voices):
    model, audio, events = voices
    queries = Queries(model, Clip.heard_by(model, audio, tiling=Tiling()))
    box = Event(events[0].start, events[0].end, low=round(0.85 * events[0].low), high=round(1.15 * events[0].high))
    hidden = parse_spans(spans_text(toggled([], box)))
    after = model(what_if_audio(queries, "soft", list(hidden))[None])[0]
    assert [bool(after[model.classes.index(event.label)] > 0) for event in events] == [False, True, True]
    assert toggled(hidden, box) == []


def test_a_study_of_tiles_equals_single_explanations_and_exports(voices, tmp_path):
    model, audio, events = voices
    study = earmark.run_study("voices", tmp_path / "study", clips=2, paper=False, jobs=1)
    result = earmark.explain(model, audio, target=events[0].label, **TILES)
    row = study.scores.set_index("clip").loc[earmark.load_task("voices").clips[0]]
    assert (row["auc"], row["share"]) == pytest.approx(
        (earmark.auc(result, events[:1]), earmark.share_inside(result, events[:1]))
    )
    assert row["ff_adapt"] == pytest.approx(earmark.faithfulness(model, audio, result, top=events[:1]))
    earmark.export_rankings(study, tmp_path / "r.csv")
    assert "Share inside" in (tmp_path / "r.csv").read_text("utf-8-sig")
    earmark.export_rankings(study, tmp_path / "r.png")
    with pytest.raises(earmark.EarmarkError, match="it is over time-frequency"):
        earmark.run_study("voices", tmp_path / "study", clips=2, paper=False, over="time")


@pytest.mark.parametrize("kind", ["pdf", "svg", "png", "html", "csv", "tex", "mp4"])
def test_every_export_takes_tiles(voices, tmp_path, kind):
    model, audio, events = voices
    result = earmark.explain(model, audio, target=events[0].label, **TILES)
    earmark.export_overlay(result, tmp_path / f"a.{kind}", events=events, model=model)
    content = (tmp_path / f"a.{kind}").read_bytes()
    assert b"time-frequency" in content or kind == "pdf"
    assert b"Share inside" in content or kind in ("pdf", "png", "mp4")


def test_the_command_line(voices):
    model, audio, events = voices
    options = ["--model", "voices", "--over", "time-frequency", "--rows", 8, "--target", events[0].label]
    options += ["--labels", VOICES_CLIP.with_name("labels.csv"), "--trust"]
    found = json.loads(run("explain", VOICES_CLIP, *options, "--json").stdout)
    np.testing.assert_array_equal(
        found["importance"], earmark.explain(model, audio, target=events[0].label, rows=8, **TILES).importance
    )
    assert found["share"] > 2 * found["share_controls"]["random"] and len(found["hertz"]) == 9
    assert "Most important tiles" in run("explain", VOICES_CLIP, *options).stdout
