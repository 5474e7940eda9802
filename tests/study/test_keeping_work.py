"""A study neither loses good work nor keeps stale work."""

import ntpath
import os
import subprocess
import sys

import numpy as np
import pytest

import earmark
from earmark.study import background
from earmark.study.folder import StudyFolder
from earmark.tasks import starter
from tests.helpers import noise, run, write_model, write_task, write_wav

FAST = {"paper": False, "jobs": 1}
WEIGHTED = """
import numpy as np, earmark
late = float(np.loadtxt({weights!r}))
def scores(batch):
    level = np.log((batch**2).mean(axis=1) + 1e-6)
    {body}
model = earmark.Model(scores, 16000, "log-odds")
"""


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.mark.parametrize(
    "body",
    [
        "return np.outer(level, np.r_[np.ones(40), late])",  # only a late class changes
        "assert batch.shape[1] == 32000; return np.outer(level, [1, late])",  # it refuses the usual length
        "return 1e-5 * np.outer(level, [1, late])",
        "return np.outer(level, [1, late if batch.shape[1] == 32000 else 1])",  # only real clips show it
    ],
)
def test_new_weights_are_always_noticed(task_file, tmp_path, body):
    weights = tmp_path / "weights.txt"
    task_file.with_name("model.py").write_text(WEIGHTED.format(weights=str(weights), body=body))
    weights.write_text("1")
    for clips in (1, 2):
        assert len(earmark.run_study(task_file, tmp_path / "out", clips=clips, **FAST).clips) == clips
    weights.write_text("-1")
    with pytest.raises(earmark.EarmarkError, match="another model"):
        earmark.run_study(task_file, tmp_path / "out", **FAST)


@pytest.mark.parametrize("name", ["manifest.json", "scores.parquet", "parts/mine.txt"])
def test_overwrite_never_touches_files_that_are_not_a_study(task_file, tmp_path, name):
    (tmp_path / "out" / name).parent.mkdir(parents=True)
    (tmp_path / "out" / name).write_text('{"format": 1, "name": "my web app"}')
    before = files(tmp_path / "out")
    with pytest.raises(earmark.EarmarkError, match="no Earmark study"):
        earmark.run_study(task_file, tmp_path / "out", overwrite=True, **FAST)
    assert files(tmp_path / "out") == before


def test_a_study_is_replaced_only_by_a_finished_one(task_file, tmp_path):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    out = tmp_path / "out"
    earmark.run_study(task_file, out, **FAST)
    before = files(out)
    write_model(task_file.parent, bias="1 / 0")
    with pytest.raises(earmark.EarmarkError, match="kept as it is.*ZeroDivisionError"):
        earmark.run_study(task_file, out, overwrite=True, **FAST)
    assert files(out) == before
    write_model(task_file.parent, bias=7)
    with pytest.raises(KeyboardInterrupt):
        earmark.run_study(task_file, out, overwrite=True, progress=stop, **FAST)
    assert before.items() <= files(out).items() and len(earmark.load_study(out).scores) == 3
    seen = []
    study = earmark.run_study(task_file, out, overwrite=True, progress=lambda done, _: seen.append(done), **FAST)
    assert seen == [2, 3] and len(study.scores) == 3 and files(out).keys() == before.keys() != files(out).items()
    assert study.manifest.model_digest == earmark.load_task(task_file).model.load().digest


@pytest.mark.parametrize("fails_at", range(1, 6))
def test_a_replacement_that_dies_while_gathering_never_mixes_two_studies(task_file, tmp_path, monkeypatch, fails_at):
    out, writes, fsync = tmp_path / "out", [], os.fsync

    def failing(descriptor):
        writes.append(fsync(descriptor))
        if len(writes) == fails_at:
            raise OSError(28, "No space left on device")

    def arm(done, total):
        if done == total:
            monkeypatch.setattr(os, "fsync", failing)

    earmark.run_study(task_file, out, **FAST)
    with pytest.raises(earmark.EarmarkError, match="No space"):
        earmark.run_study(task_file, out, overwrite=True, clips=2, progress=arm, **FAST)
    if StudyFolder(out).manifest().finished:
        assert len(earmark.load_study(out).scores) == 3
    study = earmark.run_study(task_file, out, overwrite=True, clips=2, **FAST)
    assert study.clips == ["a", "b"] == study.scores["clip"].tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_latin1_file_name_is_a_clip_like_any_other(tmp_path):
    task = write_task(tmp_path / "task", ["café", "b"])
    (task.parent / "audio/café.wav").rename(task.parent / "audio" / os.fsdecode(b"caf\xe9.wav"))
    (task.parent / "audio" / os.fsdecode(b"cass\xe9.wav")).write_text("broken")
    study = earmark.run_study(task, tmp_path / os.fsdecode(b"\xe9tude"), **FAST)
    assert study.scores.set_index("clip")["auc"]["café"] == 1 and "cassé.wav" in study.failed["cassé"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_clip_that_kills_its_worker_is_named_and_the_rest_go_on(task_file, tmp_path, jobs):
    write_model(task_file.parent, bias="(__import__('os')._exit(9) if batch.shape[1] == 16000 else 8)")
    write_wav(task_file.parent / "audio/b.wav", noise(1))
    done = run("study", task_file, "--out", tmp_path / "out", "--no-paper", "--jobs", jobs)
    assert "b failed: Its worker process died" in done.stderr and "Traceback" not in done.stderr
    assert earmark.load_study(tmp_path / "out").clips == ["a", "c"]


def test_a_label_that_no_event_has_stops_the_study_before_it_starts(task_file, tmp_path):
    task_file.write_text(task_file.read_text() + 'label = "lod"')
    with pytest.raises(earmark.EarmarkError, match="no event has the label 'lod'. The labels are 'loud'"):
        earmark.run_study(task_file, tmp_path / "out", **FAST)
    assert not (tmp_path / "out").exists()


def test_an_excerpts_count_is_of_what_the_model_hears(tmp_path, drums, drum_task):
    text = drum_task.path.read_text().replace("../clips", str(drum_task.path.parents[1] / "clips"))
    (tmp_path / "short.toml").write_text(text + "excerpt_seconds = 2")
    task = earmark.load_task(tmp_path / "short.toml")
    recordings = [task.recording(name) for name in task.clips]
    heard = [drums(recording.clip(drums).audio[None]).argmax() for recording in recordings]
    assert np.mean(np.equal(heard, [recording.true_class for recording in recordings])) > 0.85


def test_windows_gets_its_own_flags_and_paths_across_drives(task_file, monkeypatch):
    monkeypatch.setattr(starter.os.path, "relpath", lambda *_: ntpath.relpath("D:/audio", "C:/tasks"))
    spec = earmark.load_task(task_file).model
    starter.start_task(task_file.parent / "audio", task_file.with_name("new.toml"), spec, None, {})
    monkeypatch.undo()
    assert earmark.load_task(task_file.with_name("new.toml")).file.clips == (task_file.parent / "audio").as_posix()
    monkeypatch.setattr(sys, "platform", "win32")
    for flag, value in (("CREATE_NEW_PROCESS_GROUP", 0x200), ("CREATE_NO_WINDOW", 0x8000000)):
        monkeypatch.setattr(subprocess, flag, value, raising=False)
    assert background.detached() == {"creationflags": 0x8000200}
