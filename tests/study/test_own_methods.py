"""Studies with a user's explainers, masks and surrogates."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import earmark
from earmark.methods.evidence import Fit
from earmark.methods.masks import MASKS, Mask
from earmark.methods.surrogates import SURROGATES, Surrogate
from earmark.study.destinations import HIGHER, LOWER, SAME, destinations
from earmark.study.rankings import Rankings
from earmark.study.sentences import caveats
from earmark.views.stars import save_star
from earmark.views.view import View
from tests.helpers import ROOT, run, write_explainers, write_task


def logged(task_file):
    """Has the model note each batch's size, and returns a function that adds them up and starts again."""
    source, log = task_file.with_name("model.py"), task_file.with_name("log")
    note = f"    open({str(log)!r}, 'a').write(f'{{len(batch)}} ')\n"
    source.write_text(source.read_text().replace("    level =", f"{note}    level ="))

    def total():
        count = sum(map(int, log.read_text().split()))
        log.unlink()
        return count

    return total


def test_explainers_of_every_kind_are_ranked_and_the_study_opens_without_them(task_file, tmp_path):
    file, gain = write_explainers(task_file.parent), -1.0
    task_file.write_text(task_file.read_text() + 'explainers = ["f.py:mine"]\n')
    given = [earmark.Explainer(lambda model, audio, target: gain * audio**2, name="Upside down"), f"{file}:asking"]
    earmark.run_study(task_file, tmp_path / "out", paper=False, explainers=given, jobs=2)
    shutil.rmtree(task_file.parent)
    study = earmark.load_study(tmp_path / "out")
    means = study.scores.groupby("method")[["auc", "queries"]].mean()
    assert means.loc[["mine", "asking", "Upside down"]].to_numpy().tolist() == [[1, 0], [1, 21], [0, 0]]
    assert list(study.systems) == ["Default", "mine", "Upside down", "One at a time"]
    assert (Rankings(study).costs["seconds"] > 0).all()
    earmark.export_rankings(study, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv", index_col="system")["AUC"]["Upside down"] == 0


def test_a_method_is_added_without_running_the_others_and_new_code_is_a_new_method(task_file, tmp_path):
    queries, file, out = logged(task_file), write_explainers(task_file.parent), tmp_path / "out"
    options = {"paper": False, "default": False, "jobs": 1, "explainers": [f"{file}:mine"]}
    grid = {"masks": ["zeros"], "samplings": ["pooled"], "surrogates": ["lr"], "samples": 500, "default": False}
    before = earmark.run_study(task_file, out, jobs=1, **grid).scores
    first_run = queries()
    study = earmark.run_study(task_file, out, **options)
    assert queries() < first_run / 10
    pd.testing.assert_frame_equal(study.scores.iloc[:3], before, check_dtype=False)
    original = file.read_text()
    file.write_text(original.replace("audio**2", "-(audio**2)"))
    aucs = earmark.run_study(task_file, out, **options).scores.groupby("method")["auc"].mean()
    assert aucs["mine"] == 0 and aucs.filter(like="mine@").tolist() == [1]
    assert "earlier code" in list(earmark.load_study(out).systems)[1]
    file.write_text(original)
    queries()
    assert earmark.run_study(task_file, out, **options).scores.groupby("method")["auc"].mean()["mine"] == 1
    assert queries() < 10  # only the check that the model is the same


def test_an_added_mask_is_no_common_one(task_file, tmp_path):
    earmark.run_study(task_file, tmp_path / "out", paper=False, jobs=1)
    options = {"masks": ["noise"], "samplings": ["pooled"], "surrogates": ["lr"], "samples": 100, "jobs": 1}
    study = earmark.run_study(task_file, tmp_path / "out", **options)
    assert list(study.systems) == ["Default", "LR-noise"] and study.masks == ["soft"]
    assert Rankings(study).summary("ff_20")["clips"].tolist() == [3] * 6


@pytest.mark.parametrize(("name", "cause"), [("picky", "raised ValueError"), ("deadly", "worker process died")])
def test_an_explainer_that_fails_on_one_clip_leaves_the_rest(task_file, tmp_path, name, cause):
    file = write_explainers(task_file.parent)
    own = ["--explainer", f"{file}:{name}", "--explainer", f"{file}:mine"]
    done = run("study", task_file, "--out", tmp_path / "out", "--no-paper", *own)
    study = earmark.load_study(tmp_path / "out")
    assert done.returncode == 1 and "Traceback" not in done.stderr and "b failed" in done.stderr
    assert list(study.failed) == ["b"] and name in study.failed["b"] and cause in study.failed["b"]
    assert len(study.scores) == 8 and f"{name} has results for only 2 of 3 clips." in caveats(Rankings(study))


def test_namesakes_are_refused(task_file, tmp_path):
    with pytest.raises(earmark.EarmarkError, match="Two explainers are named 'lambda'"):
        earmark.run_study(task_file, tmp_path, explainers=[lambda m, a, t: a, lambda m, a, t: -a])


def test_parts_added_at_run_time_work_in_workers_and_open_elsewhere(task_file, tmp_path, monkeypatch):
    def difference(evidence):
        return Fit(evidence.scores @ (evidence.patterns - evidence.patterns.mean(axis=0)))

    options = {"masks": ["quiet"], "surrogates": ["difference"], "samplings": ["pooled"], "samples": 200, "jobs": 2}
    monkeypatch.setitem(MASKS, "quiet", Mask(lambda clip, rng: 0.03 * clip.rows()[None], "Quieter."))
    monkeypatch.setitem(SURROGATES, "difference", Surrogate(difference, "Kept minus hidden."))
    study = earmark.run_study(task_file, tmp_path / "out", **options)
    assert not study.failed and study.scores.query("mask == 'quiet'")["auc"].min() > 0.9
    run("export", "rankings", tmp_path / "out", "--mask", "quiet", "--out", tmp_path / "a.csv", check=True)
    assert "DIFFERENCE-quiet" in (tmp_path / "a.csv").read_text()
    monkeypatch.setitem(MASKS, "quiet", Mask(lambda clip, rng: 0.5 * clip.rows()[None], "Quieter."))
    with pytest.raises(earmark.EarmarkError, match="other settings for DIFFERENCE-quiet"):
        earmark.run_study(task_file, tmp_path / "out", **options)


def test_the_command_line_explains_and_exports_with_an_explainer(task_file, tmp_path):
    folder = write_explainers(task_file.parent).parent
    explain = ("explain", "audio/a.wav", "--model", "model.py:model", "--labels", "labels.csv", "--trust", "--json")
    found = json.loads(run(*explain, "--explainer", "f.py:mine", cwd=folder).stdout)
    assert (found["method"], found["auc"], found["band"], found["surrogate"]) == ("mine", 1, None, None)
    assert found["ff"]["20"] == found["ff_controls"]["loudness"]["20"] > found["ff_controls"]["random"]["20"]
    save_star(View(task="mine", clip="b", explainer="asking"), "")
    for arguments in (("overlay", "mine", "b", "--versus", "explainer=f.py:mine"), ("stars",)):
        run("export", *arguments, "--explainer", "f.py:asking", "--task", "mine.toml", "--out", "a.csv", cwd=folder)
        table = pd.read_csv(folder / "a.csv")
        assert "One at a time" in table["explanation"][0] and "--explainer f.py:asking" in table["made_with"][0]


def test_a_format_1_study_grows_into_the_current_format_and_keeps_its_rows(tmp_path):
    old = earmark.load_study(shutil.copytree(ROOT / "tests/fixtures/study-format-1", tmp_path / "out"))
    before, rankings = pd.read_parquet(old.folder.details), Rankings(old)
    assert list(rankings.summary("auc").index[-2:]) == ["Loudness (control)", "Random (control)"]
    assert len(rankings.summary("ff_33")) == 3 and destinations(rankings, "ff_20").empty
    task = write_task(tmp_path / "task", "ab")
    digest = earmark.load_task(task).model.load().digest
    manifest = old.folder.manifest_path  # the fixture's model had the same function, in a file of other bytes
    manifest.write_text(manifest.read_text().replace(old.manifest.model_digest, digest))
    study = earmark.run_study(
        task, tmp_path / "out", paper=False, default=False, explainers=[f"{write_explainers(tmp_path)}:mine"]
    )
    after = pd.read_parquet(study.folder.details)
    pd.testing.assert_frame_equal(after.loc[after["method"] != "mine", list(before)], before, check_dtype=False)
    assert study.manifest.format == 3 and len(Rankings(study).summary("ff_20")) == 4 + 4
    assert not study.has_whole_sounds  # its old rows lack them, so no comparison would be like for like


def test_the_stored_classes_are_what_the_model_says(drums, drum_task):
    study = earmark.load_study("drums")
    method, changes = study.systems["LR-zeros"], []
    for name, row in study.details(method, ["importance", "target"]).iterrows():
        audio = drum_task.recording(name).clip(drums).audio.copy()
        for segment in np.argsort(-row["importance"])[: -(-len(row["importance"]) // 10)]:
            audio[segment * 1600 :][:1600] = 0
        changes.append(np.sign(drums(audio[None]).argmax() - row["target"]))
    shares = destinations(Rankings(study), "ff_10").loc["LR-zeros", [LOWER, SAME, HIGHER]]
    np.testing.assert_allclose(shares, [np.mean(np.equal(changes, sign)) for sign in (-1, 0, 1)], atol=0.021)


def test_the_captum_example_is_short_and_ranks_beside_the_default(tmp_path):
    pytest.importorskip("captum", reason="needs the bench extra")
    example = ROOT / "examples/integrated_gradients.py"
    assert len([line for line in example.read_text().splitlines() if line.strip()]) <= 15
    printed = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    [folder] = tmp_path.glob("runs/*")
    assert "Integrated Gradients" in printed and not earmark.load_study(folder).failed
