import numpy as np
import pandas as pd
import pytest
from scipy import stats

import earmark
from earmark.scoring.metrics import LABEL_FREE, METRICS
from earmark.study import picks, published
from earmark.study.bootstrap import compare
from earmark.study.findings import adaptive_agrees, findings, rankings_differ, ranks_of
from earmark.study.grid import grid_headline, grid_means
from earmark.study.rankings import Rankings, agreement_with_auc
from earmark.study.sentences import caveats, claim, rankings_headline
from earmark.study.verdicts import judge
from tests.helpers import QUICK, write_task


def test_intervals_agree_with_scipy_and_differences_are_paired():
    rng = np.random.default_rng(0)
    base = rng.normal(size=80)
    found = compare(pd.DataFrame({"a": base, "b": base - 0.01, "c": base + rng.permutation(np.linspace(-1, 1, 80))}))
    np.random.seed(0)  # the keyword for scipy's seed differs between versions
    oracle = stats.bootstrap([base], np.mean, method="percentile").confidence_interval
    assert found.summary.loc["a", ["low", "high"]].tolist() == pytest.approx(list(oracle), abs=0.03)
    assert found.beats("a", "b") and not found.beats("a", "c") and not found.beats("c", "a")
    assert found.summary["first"].tolist() == pytest.approx([0.5, 0, 0.5], abs=0.07)


def test_undefined_scores_are_left_out_and_counted():
    summary = compare(pd.DataFrame({"a": [1, 3, np.nan], "b": np.nan})).summary
    assert summary.loc["a", ["mean", "clips"]].tolist() == [2, 2] and summary["low"].isna().all()


def test_rank_correlations_agree_with_scipy():
    expected = [stats.spearmanr(published.MEANS["auc"], published.MEANS[metric]).statistic for metric in METRICS[1:]]
    np.testing.assert_allclose(agreement_with_auc(published.MEANS), expected)


def test_rankings_and_grid_agree_with_the_plain_table():
    study = earmark.load_study("drums")
    rankings, rows = Rankings(study), study.scores.query("surrogate == 'lr' and mask == 'noise'")
    means = rows.query("sampling == 'pooled'")[[*METRICS, *LABEL_FREE]].mean()
    np.testing.assert_allclose(rankings.means.loc["LR-noise"], means)
    assert grid_means(study, "ff_5").loc[("lr", "noise"), "p30w5"] == pytest.approx(
        rows.query("sampling == 'p30w5'")["ff_5"].mean()
    )
    curves = study.ff_curves(study.systems["LR-noise"])  # any other X comes from these
    assert curves[20].mean() == pytest.approx(rankings.means["ff_20"]["LR-noise"], rel=1e-5)
    assert curves[37].mean() == pytest.approx(rankings.summary("ff_37")["mean"]["LR-noise"])


def test_the_findings_rules_follow_the_data_either_way():
    papers, alike = published.MEANS.to_numpy().T, np.tile(np.arange(6.0), (7, 1))
    ranks = ranks_of(np.stack([papers, alike]))
    np.testing.assert_array_equal(ranks[0], stats.rankdata(papers, axis=1))
    assert rankings_differ(ranks).tolist() == adaptive_agrees(ranks).tolist() == [True, False]


def test_a_finding_gets_a_verdict_only_beyond_noise():
    drums, twin = (findings(Rankings(earmark.load_study(name))) for name in ("drums", "hans-twin"))
    assert (drums[0].verdict, drums[2].verdict) == ("Too close to call", "Holds")
    assert {finding.verdict for finding in twin} == {"Not tested"} and "better than chance" in twin[0].ours


@pytest.mark.parametrize(
    ("gaps", "clips", "winner", "words"),
    [
        ((0.2, 0.3), 30, "a", "a is best"),
        ((0, 0.3), 30, None, "a and b share the lead"),
        ((0.2, 0), 30, None, "no method is clearly better"),
        ((0.2, 0.3), 1, None, "too few clips"),
    ],
)
def test_a_winner_beats_the_runner_up_and_the_controls(gaps, clips, winner, words):
    base = np.random.default_rng(0).uniform(0.6, 0.9, clips)
    table = pd.DataFrame({"a": base, "b": base - gaps[0], "control": base - gaps[1]})
    found = judge(compare(table), {"a": "zeros", "b": "zeros"}, {"control": "zeros"}, "auc")
    assert found.winner == winner and claim(found, "auc").startswith(words)


def test_the_twins_and_hanss_headlines_claim_no_more_than_their_data():
    twin, hans = (Rankings(earmark.load_study(name)) for name in ("hans-twin", "hans"))
    assert "no method is clearly better at finding the labelled events" in rankings_headline(twin, "ff_20")
    assert "share the lead at finding the labelled events" in rankings_headline(hans, "ff_20")
    assert "All 30 clips have the same AUC, 1.000" in picks.examples_headline(hans.by_system["LR-noise"], "LR", "ff_20")
    assert picks.preset_remark("Paper's six", 6) and not picks.preset_remark("Paper's six", 1)


def test_the_headline_says_when_loudness_does_as_well():
    cough, drums = (rankings_headline(Rankings(earmark.load_study(name)), "ff_20") for name in ("cough", "drums"))
    assert "than Loudness (control), at 0.991" in cough and "Onset-effect is best at finding" in drums


def test_the_headline_counts_only_the_clips_that_have_an_auc():
    rankings = Rankings(earmark.load_study("birds"))
    about_auc, about_ff = rankings_headline(rankings, "ff_20").split("). ")[:2]
    assert about_auc.startswith("Over 27 clips") and about_auc.endswith("on 8 of the clips")
    assert "of the clips" not in about_ff


def test_presets():
    table = pd.DataFrame(
        {"auc": np.arange(20.0), "ff_20": np.r_[30, np.arange(1.0, 19), -5]}, [f"c{i}" for i in range(20)]
    )
    firsts = {preset: picks.pick_clips(table, preset, "ff_20")[0] for preset in picks.PRESETS}
    assert firsts == {
        "Paper's six": "c19",
        "Best": "c18",
        "Worst": "c1",
        "Typical": "c9",
        "High AUC, low FF": "c19",
        "Low AUC, high FF": "c0",
    }
    assert picks.pick_clips(table, "Paper's six", "ff_20")[3:] == ["c0", "c1", "c2"]


def test_one_clip_without_ground_truth(tmp_path):
    study = earmark.run_study(write_task(tmp_path, "a", labels=False), tmp_path / "out", **QUICK)
    rankings = Rankings(study)
    assert rankings.defined == [*METRICS[1:-1], *LABEL_FREE]
    assert "no AUC" in rankings_headline(rankings, "ff_20")
    assert {finding.verdict for finding in findings(rankings)} == {"Not tested"}
    assert "no AUC" in grid_headline(study, "auc")
    assert "In 1 clip: There are no labels, so AUC is undefined." in caveats(rankings)
    assert picks.pick_clips(rankings.by_system["Default"], "Best", "ff_20") == ["a"]
