import re

import psutil
from playwright.sync_api import expect

from benchmarks.driver import serving, settle
from earmark.study.background import started_studies
from tests.browser.actions import enter, press, select
from tests.helpers import wait_for, write_model, write_task


def start(page):
    if not page.get_by_role("button", name="Start", exact=True).is_visible():
        press(page, "Run a study")
    page.get_by_text("Default method only", exact=True).click()
    settle(page)
    page.get_by_role("button", name="Start", exact=True).click()


def test_stop_kill_resume_and_remove(visit, tmp_path):
    with serving(tmp_path / "home", "--task", write_task(tmp_path / "task", "abcdefgh", delay=0.008)) as server:
        page = visit(server.url("rankings"))
        start(page)
        expect(page.get_by_text(re.compile(r"[1-7] of 8 clips"))).to_be_visible()
        page.get_by_role("button", name="Stop", exact=True).click()
        expect(page.locator(".alert.warning")).to_contain_text(re.compile(r"stopped after \d of 8 clips"))
        page.get_by_role("button", name="Resume").click()
        wait_for(lambda: started_studies()[0].state == "running")
        psutil.Process(started_studies()[0].request.process[0]).kill()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        settle(page)
        start(page)
        expect(page.get_by_text("Finished, and now shown")).to_be_visible(timeout=90_000)
        expect(page.locator(".headline")).to_contain_text("Over 8 clips")
        [study] = started_studies()
        assert re.fullmatch(
            r"mine: 8 clips, model model.py:model, default method only; \d\d \w+ \d{4}, .*", study.title
        )
        settle(page)
        press(page, "Remove")
        press(page, "Delete its results for good")
        assert not study.folder.exists()
        expect(page.locator(".alert.info")).to_contain_text("no study yet")


def test_corrected_labels_give_a_new_study_and_a_failure_says_why(visit, tmp_path):
    task = write_task(tmp_path / "task", "abcde")
    with serving(tmp_path / "home", "--task", task) as server:
        page = visit(server.url("rankings"))
        start(page)
        expect(page.locator(".headline")).to_contain_text(re.compile(r"Over 5 clips.*AUC 1\.000"), timeout=60_000)
        task.with_name("labels.csv").write_text("file,start,end\n" + "".join(f"{c}.wav,1.5,2\n" for c in "abcde"))
        page.reload()
        expect(page.locator(".alert.warning")).to_contain_text("labels have changed since")
        start(page)
        expect(page.locator(".headline")).to_contain_text(re.compile(r"Over 5 clips.*AUC 0\."), timeout=60_000)
        shown = page.locator(".headline").inner_text()
        write_model(task.parent, bias="1 / 0")
        start(page)
        expect(page.locator(".alert.error")).to_contain_text(re.compile("It failed.*ZeroDivisionError"), timeout=60_000)
        expect(visit(server.url("rankings")).locator(".headline")).to_have_text(shown)


def test_a_trial_does_not_displace_the_bundled_study(visit, tmp_path):
    with serving(tmp_path / "home") as server:
        page = visit(server.url("rankings"))
        press(page, "Run a study")
        enter(page, "Clips", 1)
        start(page)
        expect(page.locator(".headline")).to_contain_text("Over 1 clip, no method can be called best", timeout=60_000)
        expect(page.locator("table strong")).to_have_text(["Not tested"] * 5)
        select(page, "Study", "cough")
        expect(visit(server.url("rankings")).locator(".headline")).to_contain_text("Over 50 clips")
