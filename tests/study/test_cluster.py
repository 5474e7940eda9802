import pickle
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

import earmark
from benchmarks.ports import free_port, wait_for_port
from earmark.study import cluster
from earmark.study.folder import StudyFolder
from tests.auditing.test_audit import write_audit_task
from tests.helpers import command, noise, wait_for, write_explainers, write_task, write_wav

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def local_cluster(workers):
    """Its address, and its processes with the scheduler first."""
    port = free_port()
    address, processes = (
        f"tcp://127.0.0.1:{port}",
        [subprocess.Popen([*DASK, "scheduler", "--port", str(port), *LOCAL])],
    )
    try:
        wait_for_port(port, processes[0])
        for _ in range(workers):
            processes.append(subprocess.Popen([*DASK, "worker", address, "--nthreads", "1", "--no-nanny", *LOCAL]))
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_result_with_a_worker_killed(tmp_path):
    task = write_task(tmp_path / "task", "abcdefgh", delay=0.001)
    options = {
        "paper": False,
        "explainers": [f"{write_explainers(tmp_path)}:asking", lambda model, audio, target: audio],
    }
    expected = earmark.run_study(task, tmp_path / "local", **options).scores
    with local_cluster(2) as (address, processes):

        def kill_one(done, total):
            if done == 3:
                processes[1].kill()

        study = earmark.run_study(task, tmp_path / "out", scheduler=address, progress=kill_one, **options)
        assert processes[1].wait(10) < 0
    pd.testing.assert_frame_equal(study.scores, expected, check_exact=True)


def test_a_lost_scheduler_is_one_line_and_keeps_finished_clips(tmp_path):
    task, out = write_task(tmp_path / "task", "abcdefgh", delay=0.008), tmp_path / "out"
    with local_cluster(1) as (address, processes):
        arguments = command("study", task, "--out", out, "--no-paper", "--scheduler", address)
        study = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
        wait_for(StudyFolder(out).clips_with_parts)
        processes[0].kill()
        errors = [line for line in study.communicate(timeout=90)[1].splitlines() if "has no workers" not in line]
    assert len(errors) == 1 and errors[0].startswith("earmark: Lost the Dask scheduler"), errors
    assert StudyFolder(out).clips_with_parts()


def test_no_workers_is_said_and_only_the_excerpt_travels(tmp_path, monkeypatch, caplog):
    task, sizes, submit = write_task(tmp_path / "task", "a"), [], distributed.Client.submit
    write_wav(task.parent / "audio/a.wav", noise(120))
    task.write_text(task.read_text() + "excerpt_seconds = 3")

    def measured(client, function, *arguments, **options):
        sizes.append(len(pickle.dumps(arguments)))
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "submit", measured)
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 1)
    with local_cluster(0) as (address, _), pytest.raises(earmark.EarmarkError, match="has no workers"):
        earmark.run_study(task, tmp_path / "out", paper=False, scheduler=address)
    assert "no workers. Waiting" in caplog.text and 3 * 16000 * 4 < sizes[0] < 4 * 16000 * 4


def test_a_cluster_gives_the_same_audit(tmp_path):
    task = write_audit_task(tmp_path)
    with local_cluster(1) as (address, _):
        remote = earmark.audit(task, tmp_path / "remote", scheduler=address)
    assert len(remote.suspects) and remote.file == earmark.audit(task, tmp_path / "local", jobs=1).file
