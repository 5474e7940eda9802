import re
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.driver import serving, settle
from benchmarks.fetched import as_if_fetched
from earmark.study.background import started_studies
from earmark.study.findings import findings
from earmark.study.rankings import Rankings
from earmark.study.sentences import rankings_headline
from tests.browser.actions import click_point, download, enter, go, metric, press, select
from tests.helpers import AWKWARD, QUICK, ROOT, write_task


def test_rankings_follow_the_choices(app, visit):
    page, study = visit(app.url("rankings?study=drums")), earmark.load_study("drums")
    bars = page.locator(".st-key-bars_ff .textpoint")
    expect(page.locator(".headline")).to_have_text(rankings_headline(Rankings(study), "ff_20"))
    expect(page.locator(".st-key-bars_auc")).to_contain_text("Loudness (control)")
    expect(page.locator("table strong")).to_have_text([finding.verdict for finding in findings(Rankings(study))])
    press(page, "any X")
    page.get_by_role("slider").press("ArrowRight")
    settle(page)
    press(page, "noise")
    expect(bars.first).to_have_text(f"{Rankings(study, 'noise').bars('ff_31')['ff_31']['mean'].iloc[0]:.2f}")


def test_one_switch_averages_all_methods_and_any_two_can_be_compared(app, visit, tmp_path):
    page, study = visit(app.url("rankings?study=drums")), earmark.load_study("drums")
    opening, auc_row = page.locator(".headline"), page.locator("table.figures tr").nth(1)

    def shown(first, second, **options):
        row = earmark.paired_difference(study, first, second, **options).loc["auc"]
        return re.compile(rf"{row['first']:.3f}\s*{row['second']:.3f}.*{abs(row['high']):.3f}\s*50")

    for measure in ("proof_size", "steadiness", "sign_test"):
        expect(page.locator(f".st-key-bars_{measure}")).to_contain_text("Partition SHAP")
    select(page, "Method", "Default")
    select(page, "Against", "RF-noise")
    expect(auc_row).to_contain_text(shown("Default", "RF-noise"))
    press(page, "Over whole sounds")
    expect(opening).to_have_text(rankings_headline(Rankings(study.over_whole_sounds()), "ff_20"))
    expect(auc_row).to_contain_text(shown("Default", "RF-noise", whole_sounds=True))
    again = visit(page.url)
    expect(again.locator("table.figures tr").nth(1)).to_contain_text(shown("Default", "RF-noise", whole_sounds=True))
    press(again, "Export difference")
    command = pd.read_csv(download(again, "CSV", tmp_path))["made_with"][0]
    assert "Default RF-noise" in command and "--whole-sounds" in command
    select(page, "Against", "Default")
    expect(page.get_by_text("Choose two different methods.")).to_be_visible()
    press(page, "Over whole sounds")
    expect(opening).to_have_text(rankings_headline(Rankings(study), "ff_20"))


def test_a_study_of_an_earlier_format_cannot_be_switched(visit, tmp_path):
    with serving(tmp_path, "--study", ROOT / "tests/fixtures/study-format-2") as server:
        page = visit(server.url("rankings?study=study-format-2&whole_sounds=True"))
        expect(page.get_by_label("Over whole sounds", exact=True)).to_be_disabled()
        expect(page.locator(".st-key-bars_auc")).to_contain_text("mine")


def test_yamnet_explains_a_scene_with_any_method(visit, real_data, tmp_path):
    pytest.importorskip("ai_edge_litert", reason="needs the tflite extra")
    as_if_fetched("sounds")
    with serving(tmp_path / "home") as server:
        page = visit(server.url("examples?study=sounds&system=Partition+SHAP"))
        press(page, "Open in Explore")
        expect(page.locator(".heading")).to_contain_text("Partition SHAP, for “")
        press(page, "Plain occlusion")
        expect(page.locator(".heading")).to_contain_text("Plain occlusion, for “")
        press(page, "Default")
        expect(metric(page, "Steadiness")).to_be_visible()
        expect(page.locator(".alert.error")).to_have_count(0)


def test_from_a_cell_to_its_clips_to_the_same_numbers_in_explore(app, visit):
    page = visit(app.url("grid?study=drums&metric=ff_5"))
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    click_point(page, page.locator(".st-key-grid_lr .barlayer .point path").nth(14), across=0.06)
    expect(page.locator(".headline")).to_contain_text(re.compile(r"LR-zeros \(p30w3\).*FF-top5"))
    settle(page)
    stored, clip = page.locator(".heading span").first.inner_text(), page.locator(".player .name").first.inner_text()
    press(page, "Open in Explore")
    expect(page.locator(".player .name")).to_have_text(clip)
    assert stored == f"AUC {metric(page, 'AUC').inner_text()} · FF-top5 {metric(page, 'FF-top5').inner_text()}"


def test_examples_presets_points_and_rows(app, visit):
    page, study = visit(app.url("examples?study=drums")), earmark.load_study("drums")
    table, names = study.metrics(study.systems["RF-noise"]), page.locator(".player .name")
    assert names.all_inner_texts()[3:] == list(table["auc"].nsmallest(3).index)
    press(page, "Best")
    expect(names.first).to_have_text((table["auc"].rank() + table["ff_20"].rank()).idxmax())
    page.get_by_test_id("stDataFrame").last.locator(".dvn-scroller").click(position={"x": 16, "y": 52 + 35})
    expect(names).to_have_text(["drums-002"])
    settle(page)
    click_point(page, page.locator(".scatterlayer .point").nth(int(table["ff_20"].argmax())))
    expect(names).to_have_text([table["ff_20"].idxmax()])


def test_misclassified_clips_are_marked_and_can_be_filtered(app, visit):
    page, facts = visit(app.url("examples?study=hans-twin")), earmark.load_study("hans-twin").clip_facts
    press(page, "Misclassified only")
    assert set(page.locator(".player .name").all_inner_texts()) == set(facts.index[~facts["recognised"]]) != set()
    expect(page.locator(".heading").first).to_contain_text("not recognised: “mostly snares” scores higher")


@pytest.mark.parametrize("options", [QUICK, {"paper": False}])
def test_one_clip_without_ground_truth_or_its_task(visit, tmp_path, options):
    earmark.run_study(write_task(tmp_path / "task", [AWKWARD], labels=False), tmp_path / "lone", **options)
    with serving(tmp_path, "--study", tmp_path / "lone") as server:
        page = visit(server.url("rankings"))
        expect(page.locator(".headline")).to_contain_text("Over 1 clip,")
        for name in ("Grid", "Examples"):
            assert not page.locator(".alert.error, [data-testid=stException]").count()
            go(page, name)
            assert "nan" not in page.locator(".headline").inner_text().lower()
        expect(page.locator(".player .name")).to_have_text(AWKWARD)


def test_a_study_started_in_the_app_survives_a_closed_tab(visit, tmp_path):
    with serving(tmp_path / "home", "--task", write_task(tmp_path / "task", delay=0.001)) as server:
        page = visit(server.url("rankings"))
        expect(page.locator(".alert.info")).to_contain_text("no study yet")
        press(page, "Run a study")
        enter(page, "Samples for the paper's systems", 200)
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.get_by_text(re.compile(r"mine: 3 clips, model model.py"))).to_be_visible()
        page.close()
        deadline = time.monotonic() + 90
        while not all(study.state == "finished" for study in started_studies()) and time.monotonic() < deadline:
            time.sleep(0.2)
        expect(visit(server.url("rankings")).locator(".headline")).to_contain_text("Over 3 clips")


def test_compare_opens_on_clever_hans_and_takes_any_two(app, visit):
    page = visit(app.url("compare?task=drums"))
    press(page, "Next")
    expect(page.locator(".player")).to_contain_text("beep-002")
    scored = page.locator(".heading").filter(has_text="Share inside")
    expect(scored).to_have_count(2)
    hans, twin = (float(re.search(r"Share inside ([\d.]+)", text)[1]) for text in scored.all_inner_texts())
    assert hans > 0.6 and twin < 0.1
    hans, twin = (float(re.search(r"AUC ([\d.]+)", text)[1]) for text in scored.all_inner_texts())
    assert hans > 0.95 > twin
    means = [float(text) for text in metric(page, "AUC against beep").all_inner_texts()]
    assert means[0] > 0.97 and means[1] < 0.65
    press(page, "Any two")
    expect(page.locator(".heading strong").nth(1)).to_contain_text("B: drums, RF-noise")
    page.locator(".st-key-widget_b_method").get_by_text("Default").click()
    expect(metric(page, "Rank correlation")).to_have_text("1.00")
    settle(page)
    select(page, "Model", "cough")
    expect(page.locator(".heading strong").first).to_have_text("A: cough, Default, for “cough”")
