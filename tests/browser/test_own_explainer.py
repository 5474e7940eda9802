import pandas as pd
from playwright.sync_api import expect

import earmark
from benchmarks.driver import serving
from tests.browser.actions import download, go, metric, press, select
from tests.helpers import write_explainers, write_task


def test_an_explainer_is_a_method_on_every_page(visit, tmp_path):
    task = write_task(tmp_path / "task", "abcde")
    specs = [f"{write_explainers(task.parent)}:{name}" for name in ("mine", "asking", "picky")]
    earmark.run_study(task, tmp_path / "out", paper=False, explainers=specs[:2])
    named = [f"--explainer={spec}" for spec in specs]
    with serving(tmp_path / "home", "--task", task, "--study", tmp_path / "out", *named) as server:
        page = visit(server.url("explore?clip=b"))
        expect(metric(page, "Steadiness")).to_be_visible()
        press(page, "picky")
        expect(page.locator(".alert.error")).to_contain_text("The explainer 'picky' raised ValueError")
        press(page, "mine")
        expect(page.locator(".heading")).to_have_text("mine, for “loud”")
        expect(page.get_by_text("Purple marks")).to_be_visible()
        expect(page.locator(".beside-ff").nth(3)).to_contain_text("says “quiet”")
        expect(metric(page, "Steadiness")).to_have_count(0)
        expect(metric(page, "Random control")).to_contain_text("0.50 ± 0.17")
        press(page, "Star")
        press(page, "Save star")
        page.keyboard.press("Escape")
        go(page, "Compare")
        press(page, "Any two")
        page.locator(".st-key-widget_b_method").get_by_text("One at a time").click()
        expect(page.locator(".heading strong").nth(1)).to_contain_text("One at a time")
        go(page, "Rankings")
        expect(page.locator(".st-key-bars_ff")).to_contain_text("Random-zeros (control)")
        expect(page.locator(".st-key-costs")).to_contain_text("One at a time")
        press(page, "seconds")
        expect(page.locator(".st-key-costs")).to_contain_text("Seconds for a clip")
        go(page, "Examples")
        select(page, "Method", "One at a time")
        press(page, "Open in Explore")
        expect(page.locator(".heading")).to_have_text("One at a time, for “loud”")
        press(page, "Default")
        expect(metric(page, "Steadiness")).to_be_visible()
        page = visit(server.url("examples?tab=starred"))
        press(page, "Export")
        assert pd.read_csv(download(page, "CSV", tmp_path))["explanation"].tolist() == ["mine, for “loud”"]
    with serving(tmp_path / "home", "--task", task, "--study", tmp_path / "out") as server:
        page = visit(server.url("examples?system=mine"))
        expect(page.locator(".player .name")).to_have_count(5)
        expect(page.locator(".alert")).to_have_count(0)
