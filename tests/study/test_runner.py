import multiprocessing
import os
import shutil
import signal
import subprocess

import pandas as pd
import pytest

import earmark
from earmark.study.folder import StudyFolder
from tests.helpers import QUICK, command, interruptible, noise, run, wait_for, write_model, write_task, write_wav

COLUMNS = "clip target predicted mask sampling surrogate samples auc ff_1 ff_5 ff_10 ff_20 ff_50 ff_adapt"
NAMES = "abcdefgh"


def details(folder):
    return pd.read_parquet(folder / "details.parquet").drop(columns="seconds")


def parts(folder):
    return list((folder / "parts").glob("*.parquet"))


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    """A slow task, and what an undisturbed serial study of it gives."""
    folder = tmp_path_factory.mktemp("slow")
    earmark.run_study(write_task(folder, NAMES), folder / "out", paper=False, jobs=1)
    return write_task(folder, NAMES, delay=0.004), details(folder / "out")


def test_a_study_runs_inside_the_callers_own_pool(tmp_path, slow):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(earmark.run_study, (write_task(tmp_path, NAMES), tmp_path / "out"), {"paper": False, "jobs": 1})
    pd.testing.assert_frame_equal(details(tmp_path / "out"), slow[1])


def test_rows_equal_explaining_each_clip_alone(task_file, tmp_path):
    study = earmark.run_study(task_file, tmp_path / "out", **QUICK)
    scores, task = pd.read_parquet(tmp_path / "out/scores.parquet"), earmark.load_task(task_file)
    assert list(scores) == [*COLUMNS.split(), "method", "queries", "share", "proof_size", "steadiness", "sign_test"]
    assert len(scores) == 3 * (12 + 1) and not study.failed
    model, recording = task.model.load(), task.recording("b")
    audio = recording.clip(model).audio
    for row in scores[scores["clip"] == "b"].itertuples():
        parts = {} if pd.isna(row.sampling) else {"sampling": row.sampling, "surrogate": row.surrogate}
        result = earmark.explain(model, audio, target=1, mask=row.mask, samples=row.samples, **parts)
        assert row.auc == earmark.auc(result, recording.events)
        assert row.ff_10 == earmark.faithfulness(model, audio, result, top=0.1)
        assert row.ff_adapt == earmark.faithfulness(model, audio, result, top=recording.events)
        common = study.metrics(result.method, "noise").loc["b"]
        assert common["ff_50"] == pytest.approx(
            earmark.faithfulness(model, audio, result, top=0.5, mask="noise"), abs=1e-5
        )


def test_workers_and_added_clips_change_nothing(task_file, tmp_path):
    earmark.run_study(task_file, tmp_path / "serial", **QUICK)
    earmark.run_study(task_file, tmp_path / "grown", clips=1, **QUICK)
    seen = []
    earmark.run_study(task_file, tmp_path / "grown", **QUICK | {"jobs": 2}, progress=lambda *done: seen.append(done))
    pd.testing.assert_frame_equal(details(tmp_path / "serial"), details(tmp_path / "grown"), check_exact=True)
    assert seen == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_study_resumes_to_the_same_result(slow, tmp_path, stop):
    task, expected = slow
    arguments = command("study", task, "--out", tmp_path, "--no-paper", "--jobs", 2)
    process = subprocess.Popen(
        arguments, start_new_session=True, preexec_fn=interruptible, stderr=subprocess.PIPE, text=True
    )
    wait_for(lambda: parts(tmp_path))
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal interrupts the workers too
    errors = process.communicate(timeout=30)[1]  # returns only once every worker has gone
    if stop == signal.SIGINT:
        assert process.returncode == 130 and errors.startswith("earmark: Interrupted") and errors.count("\n") == 1
    with pytest.raises(earmark.EarmarkError, match="not finished"):
        earmark.load_study(tmp_path)
    seen = []
    earmark.run_study(task, tmp_path, paper=False, progress=lambda done, total: seen.append(done))
    assert 0 < seen[0] < len(NAMES)
    pd.testing.assert_frame_equal(details(tmp_path), expected, check_exact=True)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda folder: None, {"seed": 1}, "other settings"),
        (lambda folder: None, {"clips": 2}, "not in this run"),
        (lambda folder: write_model(folder, bias=7), {}, "another model"),
        (lambda folder: write_wav(folder / "audio/a.wav", noise(2)), {}, r"changed.*'a'"),
    ],
)
def test_other_results_are_never_mixed_in_or_overwritten_unasked(task_file, tmp_path, change, options, cause):
    out = tmp_path / "out"
    earmark.run_study(task_file, out, paper=False, jobs=1)
    before = (out / "details.parquet").read_bytes()
    change(task_file.parent)
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.run_study(task_file, out, paper=False, jobs=1, **options)
    assert (out / "details.parquet").read_bytes() == before and earmark.load_study(out).clips == ["a", "b", "c"]
    earmark.run_study(task_file, out, paper=False, jobs=1, overwrite=True, **options)
    assert (out / "details.parquet").read_bytes() != before


def test_a_second_run_on_one_folder_is_turned_away(task_file, tmp_path):
    with StudyFolder(tmp_path).lock():
        second = run("study", task_file, "--out", tmp_path, "--overwrite")
    assert second.returncode == 1 and "Another study is running" in second.stderr


def test_a_failing_clip_is_counted_and_the_rest_go_on(task_file, tmp_path):
    good = (task_file.parent / "audio/b.wav").read_bytes()
    (task_file.parent / "audio/b.wav").write_text("broken")
    first = run("study", task_file, "--out", tmp_path / "out", "--no-paper", "--jobs", 1)
    assert first.returncode == 1 and "b failed: Cannot read" in first.stderr and "1 of 3 clips failed" in first.stderr
    assert "Default" in first.stdout and earmark.load_study(tmp_path / "out").clips == ["a", "c"]
    (task_file.parent / "audio/b.wav").write_bytes(good)
    assert earmark.run_study(task_file, tmp_path / "out", paper=False).clips == ["a", "b", "c"]


def test_a_model_that_raises_midway_fails_only_its_clip(task_file, tmp_path):
    write_model(task_file.parent, bias="(8 if batch.shape[1] != 16000 or (batch != 0).mean() > 0.3 else 1 / 0)")
    write_wav(task_file.parent / "audio/b.wav", noise(1))
    study = earmark.run_study(task_file, tmp_path / "out", paper=False, jobs=1)
    assert study.clips == ["a", "c"] and "ZeroDivisionError" in study.failed["b"]


def test_a_full_disk_keeps_finished_clips(task_file, tmp_path, monkeypatch):
    def fill(done, total):
        if done == 2:
            monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))

    with pytest.raises(earmark.EarmarkError, match="No space left"):
        earmark.run_study(task_file, tmp_path / "out", paper=False, jobs=1, progress=fill)
    assert StudyFolder(tmp_path / "out").clips_with_parts() == 2


def test_a_folder_that_cannot_be_made_is_named(task_file):
    with pytest.raises(earmark.EarmarkError, match=r"Cannot use .*mine\.toml"):
        earmark.run_study(task_file, task_file / "out", paper=False)


@pytest.mark.parametrize("name", ["manifest.json", "details.parquet", "scores.parquet"])
def test_a_truncated_study_is_reported(tmp_path, name):
    shutil.copytree(earmark.load_study("hans").folder.path, tmp_path / "copy")
    os.truncate(tmp_path / "copy" / name, 200)
    with pytest.raises(earmark.EarmarkError, match=f"{name} is .*damaged"):
        study = earmark.load_study(tmp_path / "copy")
        study.scores, study.clip_facts  # noqa: B018
