"""Whole sounds, the measures that need no labels, and paired differences, in a study."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import earmark
from earmark.study.rankings import Rankings
from earmark.study.sentences import caveats, difference_sentence, rankings_headline
from tests.helpers import AWKWARD, ROOT, run, write_explainers, write_task


def attack(model, audio, target):
    """Right, but only about the burst's first segment."""
    return np.eye(20)[np.argmax(np.abs(audio) > 0.1) // 1600] - np.arange(20) / 1000


def fixed_place(model, audio, target):
    return np.eye(20)[18]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alike")
    explainers = ["shap-partition", earmark.Explainer(attack, name=AWKWARD), fixed_place]
    return earmark.run_study(write_task(folder, "abcdef"), folder / "out", paper=False, explainers=explainers, jobs=1)


def test_the_switch_gives_what_the_step_gives_one_explanation(study):
    task, whole = earmark.load_task(study.folder.path.parent / "mine.toml"), study.over_whole_sounds()
    model, recording = task.model.load(), task.recording("c")
    audio = recording.clip(model).audio
    for name, explainer in (("Default", None), ("Partition SHAP", "shap-partition"), (AWKWARD, attack)):
        result = earmark.explain(model, audio, target=1, explainer=explainer).over_whole_sounds()
        stored = whole.details(whole.systems[name], ["importance", "auc", "ff_20"]).loc["c"]
        np.testing.assert_allclose(stored["importance"], result.importance, atol=1e-5)
        assert stored["auc"] == earmark.auc(result, recording.events)
        assert stored["ff_20"] == pytest.approx(earmark.faithfulness(model, audio, result, top=0.2))
    pd.testing.assert_frame_equal(whole.costs, study.costs)


def test_the_three_measures_tell_a_true_map_from_a_false_one(study):
    rankings = Rankings(study)
    means = rankings.means
    assert means["proof_size"]["Default"] == pytest.approx(4 / 20) and means["proof_size"]["fixed_place"] > 0.6
    assert means["steadiness"]["Default"] > 0.85 and means["steadiness"]["fixed_place"] < 0
    assert means["sign_test"]["Default"] == 1 and np.isnan(means["sign_test"]["fixed_place"])
    assert rankings.ranks["proof_size"]["Default"] == 1  # smaller is better


def test_an_explainer_that_knows_only_the_tasks_clips_keeps_its_other_scores(task_file, tmp_path):
    task = earmark.load_task(task_file)
    maps = {task.recording(name).audio(16000).tobytes(): np.arange(20.0) for name in task.clips}
    looked_up = earmark.Explainer(lambda model, audio, target: maps[audio.tobytes()], name="looked up")
    study = earmark.run_study(task, tmp_path / "out", paper=False, default=False, explainers=[looked_up], jobs=1)
    assert not study.failed and study.scores["auc"].count() == 3 and not study.scores["steadiness"].count()
    assert any("for steadiness" in sentence and "KeyError" in sentence for sentence in caveats(Rankings(study)))


def test_the_paired_interval_agrees_with_scipy():
    scores = earmark.load_study("drums").scores.pivot(index="clip", columns="method", values="auc")
    differences = scores["rf-zeros-pooled"] - scores["lr-noise-pooled"]
    np.random.seed(0)
    oracle = stats.bootstrap([differences], np.mean, method="percentile").confidence_interval
    found = earmark.paired_difference("drums", "RF-zeros", "lr-noise-pooled").loc["auc"]
    assert found["difference"] == pytest.approx(differences.mean()) and found["clips"] == 50
    assert found[["low", "high"]].tolist() == pytest.approx(list(oracle), abs=0.006)


def test_a_difference_is_worded_by_which_way_is_better(study):
    difference = earmark.paired_difference(study, "fixed_place", "Default")
    assert difference["difference"]["proof_size"] > 0 > difference["difference"]["auc"]
    sentence = difference_sentence(difference, "fixed_place", "Default")
    assert sentence.startswith("Default is clearly better on AUC") and "fixed_place" not in sentence
    assert earmark.paired_difference(study, "Default", "random")["second"]["auc"] == 0.5
    for first, cause in (("Default", "two different methods"), ("LIME", "no method 'LIME'.*'Partition SHAP'")):
        with pytest.raises(earmark.EarmarkError, match=cause):
            earmark.paired_difference(study, first, "Default")


def test_the_exports_hold_the_same_figures(study, tmp_path):
    path = study.folder.path
    run("export", "difference", path, AWKWARD, "Default", "--whole-sounds", "--out", tmp_path / "a.csv", check=True)
    table, expected = (
        pd.read_csv(tmp_path / "a.csv"),
        earmark.paired_difference(path, AWKWARD, "Default", whole_sounds=True),
    )
    np.testing.assert_allclose(table[["difference", "low", "high"]], expected[["difference", "low", "high"]], atol=1e-4)
    assert "--whole-sounds" in table["made_with"][0]
    earmark.export_difference(study, AWKWARD, "Default", tmp_path / "a.tex")
    assert r"100\%\_\$x\$" in (tmp_path / "a.tex").read_text("utf-8")
    earmark.export_rankings(study, tmp_path / "b.csv", whole_sounds=True)
    means = Rankings(study.over_whole_sounds()).table()
    np.testing.assert_allclose(pd.read_csv(tmp_path / "b.csv")["Proof size"], means["proof_size"], atol=1e-4)


def test_a_lead_that_smoothing_made_is_never_the_whole_headline(tmp_path):
    study = earmark.run_study(
        "drums", tmp_path, clips=6, masks=["zeros"], samplings=["onsets"], surrogates=["effect"], jobs=1
    )
    assert "every method averaged over whole sounds" in rankings_headline(Rankings(study), "ff_20")
    assert "whole sounds" not in rankings_headline(Rankings(study.over_whole_sounds()), "ff_20").partition(".")[2]


def test_format_2_opens_whole_and_grows(tmp_path):
    old = earmark.load_study(shutil.copytree(ROOT / "tests/fixtures/study-format-2", tmp_path / "out"))
    before, rankings = pd.read_parquet(old.folder.details), Rankings(old)
    assert old.manifest.format == 2 and list(old.systems) == ["Earlier default", "mine"] and not rankings.label_free
    assert rankings.means["auc"].tolist() == [1, 1] and len(rankings.summary("ff_20")) == 2 + 4
    assert earmark.paired_difference(old, "search-soft-adaptive", "mine")["clips"]["auc"] == 2
    with pytest.raises(earmark.EarmarkError, match="An earlier Earmark"):
        old.over_whole_sounds()
    task = write_task(tmp_path / "task", "ab")
    study = earmark.run_study(task, tmp_path / "out", paper=False, explainers=[f"{write_explainers(tmp_path)}:asking"])
    after = pd.read_parquet(study.folder.details)
    kept = after.loc[after["key"].isin(before["key"]), list(before)].reset_index(drop=True)
    renamed = before.replace({"method": {"search-soft-adaptive": "search-soft-adaptive@earlier"}})
    pd.testing.assert_frame_equal(kept, renamed, check_dtype=False)
    assert Rankings(study).means["proof_size"].dropna().index.tolist() == ["Default", "One at a time"]
