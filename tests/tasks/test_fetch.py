import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import earmark
from benchmarks.fetched import as_if_fetched
from earmark.base.errors import Stopped
from earmark.base.folders import user_folder
from earmark.tasks.fetching.download import fetch_source
from earmark.tasks.fetching.sources import find_source, source_names
from earmark.tasks.scenes import read_recipe
from earmark.tasks.task import bundled_tasks
from earmark.tasks.task_file import read_task_file
from tests.helpers import run
from tests.publishers import keyword_files, publishing


@pytest.fixture(autouse=True)
def as_a_user_has_it(monkeypatch):
    monkeypatch.setenv("EARMARK_MIRROR", "http://127.0.0.1:0")  # so that no test can reach the real addresses
    monkeypatch.delenv("EARMARK_REAL_DATA", raising=False)


def files_kept():
    return [path for path in user_folder().rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_every_file_is_pinned_and_every_study_has_its_task():
    for source in map(find_source, source_names()):
        assert all(len(file.address.split("/")[2]) == 40 and len(file.sha256) == 64 for file in source.files())
    assert {read_task_file(path).source for path in bundled_tasks().values()} == {None, *source_names()}
    from earmark.study.stored import bundled_studies

    assert {earmark.load_study(name).manifest.task for name in bundled_studies()} <= bundled_tasks().keys()


def test_the_credit_comes_first_and_the_task_then_works(real_data, monkeypatch):
    with pytest.raises(earmark.EarmarkError, match="earmark fetch keyword"):
        earmark.load_task("keyword")
    with publishing(keyword_files(real_data)) as address:
        monkeypatch.setenv("EARMARK_MIRROR", address)
        done = run("fetch", "keyword")
    assert done.returncode == 0 and done.stdout.index("CC BY 4.0") < done.stdout.index("The files are in")
    assert sorted(earmark.load_task("keyword").clips) == sorted(earmark.load_study("keyword").clips)
    assert run("fetch", "keyword").returncode == 0  # with no server: nothing is asked again


@pytest.mark.parametrize(
    ("spoil", "cause"), [(lambda content: content[:-1], "checksum differs"), (lambda content: None, "Not Found")]
)
def test_one_bad_file_leaves_nothing(real_data, monkeypatch, spoil, cause):
    source, content_of = find_source("keyword"), keyword_files(real_data)
    bad = source.files()[20].address
    with publishing(lambda address: spoil(content_of(address)) if address == bad else content_of(address)) as address:
        monkeypatch.setenv("EARMARK_MIRROR", address)
        done = run("fetch", "keyword")
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1 and not files_kept()


def test_a_folder_from_an_earlier_version_only_gains_files(real_data, monkeypatch):
    source, asked = find_source("keyword"), []
    content_of, (*old, new) = keyword_files(real_data), source.files()
    source.folder.mkdir(parents=True)
    for file in old:
        (source.folder / file.name).write_bytes(content_of(file.address))
    (source.folder / old[0].name).write_text("my corrections")
    with publishing(lambda address: asked.append(address) or content_of(address)) as address:
        monkeypatch.setenv("EARMARK_MIRROR", address)
        fetch_source(source, lambda done, total: None)
    assert source.is_complete and (source.folder / old[0].name).read_text() == "my corrections"
    assert set(asked) == {old[0].address, new.address}


@pytest.mark.parametrize("name", ["sounds", "birds", "speech", "keyword"])
def test_no_sound_is_in_both_the_part_to_develop_on_and_the_part_to_report_on(
    name, real_data, birdnet_files, monkeypatch
):
    monkeypatch.setenv("EARMARK_REAL_DATA", str(real_data))

    def sources(task_name, folder):
        if name == "sounds":
            return {part.file for part in read_recipe() if part.scene.startswith(folder)}
        task = earmark.load_task(task_name)
        spans = [task.recording(clip) for clip in task.clips]
        return {
            (each.source, tenth)
            for each in spans
            for tenth in range(round(10 * each.start), round(10 * (each.end or 5)))
        }

    as_if_fetched("birds")
    report, develop = sources(name, "report"), sources(f"{name}-dev", "develop")
    assert report and develop and not report & develop


def test_a_stop_leaves_nothing(real_data, monkeypatch):
    def stop(done, total):
        if done == 10:
            raise Stopped

    with publishing(keyword_files(real_data)) as address, pytest.raises(Stopped):
        monkeypatch.setenv("EARMARK_MIRROR", address)
        fetch_source(find_source("keyword"), stop)
    assert not files_kept()


def test_no_connection_and_an_unknown_name_are_one_line():
    for name, cause in (("cough", "Cannot download"), ("bats", "Choose from 'birds'")):
        done = run("fetch", name)
        assert done.returncode == 1 and cause in done.stderr and not files_kept()


@pytest.mark.skipif("EARMARK_CLONES" not in os.environ, reason="needs the publishers' repositories, as OWNER/NAME.git")
def test_every_source_from_its_publishers_bytes(birdnet_files, real_data, monkeypatch):
    def content_of(address):
        owner, name, commit, path = address.split("/", 3)
        if path.endswith(".tflite"):  # too large for a clone to be likely to hold
            return (birdnet_files[0] if "BirdNET" in path else real_data / "models/yamnet.tflite").read_bytes()
        clone = Path(os.environ["EARMARK_CLONES"], owner, f"{name}.git")
        return subprocess.check_output(["git", f"--git-dir={clone}", "show", f"{commit}:{path}"])

    with publishing(content_of) as address:
        monkeypatch.setenv("EARMARK_MIRROR", address)
        for name in source_names():
            fetch_source(find_source(name), lambda done, total: None)
    assert [len(earmark.load_task(name).clips) for name in ("birds", "bird-calls", "esc10")] == [27, 9, 160]
    assert earmark.load_task("sounds").clips == earmark.load_study("sounds").clips
    for name in (
        "cough",
        "real-drums",
        "birds",
        "speech",
    ):  # the stored studies were run on the same sound in other files
        task, study = earmark.load_task(name), earmark.load_study(name)
        model, stored = task.model.load(), study.details(study.methods[0], ["target", "log_odds"])
        now = [
            model(task.recording(clip).clip(model).audio[None])[0, row.target.astype(int)]
            for clip, row in stored.iterrows()
        ]
        np.testing.assert_allclose(now, stored["log_odds"], atol=0.3)
