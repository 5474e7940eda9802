import json
import signal
import subprocess
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import earmark
from earmark.base.errors import Stopped
from earmark.scanning import resuming, scores
from earmark.scanning.windows import windows
from tests.helpers import (
    AWKWARD,
    CALLS,
    RATE,
    command,
    interruptible,
    noise,
    run,
    soundscape,
    wait_for,
    write_pitches_model,
    write_wav,
)

LOW = "Avis humilis_Low Bird"


@pytest.fixture
def spec(tmp_path):
    return write_pitches_model(tmp_path, name=AWKWARD)


@pytest.fixture
def model(spec):
    return earmark.load_model(spec)


@pytest.fixture
def night(tmp_path):
    return write_wav(tmp_path / "night.wav", soundscape())


@given(st.lists(st.integers(0, 40), max_size=8), st.integers(1, 25), st.integers(1, 30))
def test_windows_equal_slices_however_the_sound_arrives(sizes, size, hop):
    sound = np.arange(sum(sizes), dtype=np.float32)
    firsts = list(range(0, len(sound) - size + 1, hop))
    if len(sound) and (not firsts or firsts[-1] + size < len(sound)):
        firsts.append(max(len(sound) - size, 0))
    found = list(windows(np.split(sound, np.cumsum(sizes, dtype=int)), size, hop))
    assert [(first, window.tolist()) for first, window in found] == [(f, sound[f : f + size].tolist()) for f in firsts]


def test_scores_equal_the_models_on_each_window(model, night):
    found, audio = earmark.scan(model, night), earmark.load_audio(night)
    np.testing.assert_array_equal(found.starts, np.arange(39) / 2)
    expected = model(np.stack([audio[first : first + RATE] for first in range(0, 19 * RATE + 1, RATE // 2)]))
    np.testing.assert_allclose(found.probabilities("Low Bird"), expit(expected[:, 0]), rtol=1e-5)
    assert earmark.scan(model, audio).detections() == found.detections()


def test_each_call_is_found_once_the_surest_first(model, night):
    detections = earmark.scan(model, night).detections()
    assert [event.label for event in detections] == [AWKWARD, LOW, LOW]
    for event, (start, _, _) in zip(detections, sorted(CALLS, key=lambda call: -call[2]), strict=True):
        assert event.start <= start and start + 0.3 <= event.end == event.start + 1
    assert earmark.scan(model, night).detections(targets=["low bird"]) == detections[1:]


def test_tightening_finds_each_call_and_its_pitch(model, night):
    boxes = sorted(earmark.tighten(earmark.scan(model, night), over="time-frequency"), key=lambda event: event.start)
    for box, (start, hertz, _) in zip(boxes, CALLS, strict=True):
        assert (box.start, box.end) == pytest.approx((start, start + 0.3), abs=0.11)
        assert box.low < hertz < box.high < 1.8 * box.low


@pytest.mark.parametrize("name", ["found.csv", "found.txt", "found.Table.1.selections.txt"])
def test_our_reader_opens_each_table(model, night, name):
    found = earmark.scan(model, night)
    boxes = sorted(earmark.tighten(found, over="time-frequency"), key=lambda event: event.start)
    earmark.export_detections(found, night.with_name(name), boxes)
    read = earmark.load_events(night.with_name(name), clip=night)
    assert [(e.start, e.end, e.low, e.high) for e in read] == [(e.start, e.end, e.low, e.high) for e in boxes]
    assert [event.label for event in read] == [LOW, "'" * name.endswith(".csv") + AWKWARD, LOW]


@pytest.mark.parametrize("name", ["found.csv", "found.selections.txt"])
def test_a_folder_goes_on_past_a_broken_file(spec, tmp_path, name):
    for file, calls in (("a/x.wav", CALLS[:1]), ("b/x.wav", CALLS[2:])):
        write_wav(tmp_path / "nights" / file, soundscape(calls=calls))
    (tmp_path / "nights/a/broken.wav").write_bytes(b"no sound")
    done = run("scan", "nights", "--model", spec, "--out", name, cwd=tmp_path)
    assert done.returncode == 1 and "broken.wav" in done.stderr and "1 of 3 recordings" in done.stderr
    for file, start in (("a/x.wav", 3.2), ("b/x.wav", 16.1)):
        [event] = earmark.load_events(tmp_path / name, clip=tmp_path / "nights" / file)
        assert event.start <= start <= event.end <= event.start + 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "x.json"], "Cannot write events as"),
        (["--window", "2"], "to 1 s long"),
        (["--hop", "0"], "The hop"),
        (["--threshold", "50"], "is a probability"),
        (["--target", "Lo Bird"], "nearest names"),
        (["--over", "time-frequency"], "Add --explain"),
    ],
)
def test_a_mistake_is_named_before_the_work(spec, options, cause):
    done = run("scan", "missing.wav", "--model", spec, *options)
    assert done.returncode == 1 and cause in done.stderr


def test_ctrl_c_keeps_what_was_found_and_replaces_no_table(tmp_path):
    slow = write_pitches_model(tmp_path, delay=0.002)
    with (tmp_path / "pitches.py").open("a") as file:
        file.write("def model_noted(batch):\n    open('asked', 'a').write('.' * len(batch))\n    return heard(batch)\n")
        file.write("model.fn = model_noted\n")
    write_wav(tmp_path / "night.wav", soundscape(600))
    (tmp_path / "found.csv").write_text("earlier")
    arguments = command("scan", "night.wav", "--model", slow, "--hop", 0.02, "--out", "found.csv")
    process = subprocess.Popen(
        arguments, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=interruptible
    )
    wait_for(lambda: (tmp_path / "asked").exists() and (tmp_path / "asked").stat().st_size > 600)
    process.send_signal(signal.SIGINT)
    assert "What was found is kept" in process.communicate()[1] and process.returncode == 130
    assert (tmp_path / "found.csv").read_text() == "earlier"
    assert earmark.load_events(tmp_path / "unfinished-found.csv")[0].label == LOW


def test_memory_does_not_grow_with_all_scores_and_what_was_dropped_is_not_denied(tmp_path, monkeypatch):
    monkeypatch.setattr(scores, "ALL_KEPT", 10_000)
    usual, one_hot = -6 - np.arange(6522) / 1000, np.arange(6522) == 6000

    def many(batch):
        return usual + 14 * one_hot * (np.abs(batch).max(axis=1, keepdims=True) > 0.1)

    long = write_wav(tmp_path / "long.wav", soundscape(700, [(690, 1000, 0.3)]))
    tracemalloc.start()
    found = earmark.scan(earmark.Model(many, RATE, "log-odds", batch_size=16), long, window=0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(found.starts) * 6522 * 4 / 10
    assert {event.label for event in found.detections()} == {"6000"} and found.best(6000).start == pytest.approx(
        690, abs=0.2
    )
    with pytest.raises(earmark.EarmarkError, match="Raise the threshold"):
        found.detections(0.001)


def test_silence_that_has_no_score_is_left_out_and_said():
    model = earmark.Model(lambda batch: np.log(batch.std(axis=1)) + 4, RATE, "log-odds", classes=["sound"])
    with np.errstate(divide="ignore"), pytest.warns(UserWarning, match="no score for 2 silent"):
        found = earmark.scan(model, np.pad(noise(1), (2 * RATE, 0)), window=1, hop=1)
    assert found.detections() == [earmark.Event(2, 3, "sound")]


def test_a_stopped_scan_goes_on_and_outlasts_the_process(model, night, monkeypatch):
    monkeypatch.setattr(resuming, "WORTH_KEEPING_SECONDS", 0)
    model.batch_size = 4

    def stop(done, total):
        if done > 5:
            raise Stopped

    with pytest.raises(Stopped):
        resuming.ResumableScan(model, night, None, 0, None).finish(stop)
    again = resuming.ResumableScan(model, night, None, 0, None)
    assert 10 < len(again.found.starts) < 20
    whole = earmark.scan(model, night)
    np.testing.assert_array_equal(again.finish(lambda done, total: None).probabilities(0), whole.probabilities(0))


def test_explain_takes_the_window_where_the_class_scores_highest(model, spec, night):
    audio = earmark.load_audio(night)
    surest, low = earmark.explain(model, audio), earmark.explain(model, audio, target="Low Bird")
    assert (surest.target_name, surest.clip.start in (11, 11.5), low.clip.start in (15.5, 16)) == (AWKWARD, True, True)
    assert "scores highest from" in low.notes[0] and earmark.auc(low, [(16.1, 16.4)]) == 1
    assert earmark.faithfulness(model, audio, low, top=0.4) > 3
    for options, start in (([], low.clip.start), (["--start", 2.9], 2.9), (["--start", 2, "--end", 9], (2.5, 3))):
        found = json.loads(run("explain", night, "--model", spec, "--target", "Low Bird", "--json", *options).stdout)
        assert found["edges"][0] in np.atleast_1d(start) and "hears only" not in str(found["notes"])


def test_birdnet_finds_two_birds_at_once_and_frequency_parts_them(birdnet, real_data):
    dawn = real_data / "recordings/birds/dawn_60s.flac"
    heard = {(event.start, event.label.split("_")[1]) for event in earmark.scan(birdnet, dawn).detections(0.9)}
    assert {(36, "Wood Thrush"), (36, "American Redstart")} <= heard
    audio = earmark.load_audio(dawn, sample_rate=48000, start=36, end=39)
    for bird, low, high in (("Wood Thrush", 1500, 3500), ("American Redstart", 5000, 10000)):
        result = earmark.explain(birdnet, audio, target=bird, over="time-frequency")
        row = result.importance.sum(axis=1).argmax()
        assert low < result.hertz[row : row + 2].mean() < high
