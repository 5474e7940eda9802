from playwright.sync_api import expect

from benchmarks.driver import serving, settle
from tests.auditing.test_audit import write_audit_task
from tests.browser.actions import click_point, download, press, select
from tests.helpers import AWKWARD


def test_it_opens_on_the_beep_beside_the_twin_and_the_report_plays_offline(app, visit, tmp_path):
    page = visit(app.url("audit"))
    expect(page.locator(".headline").nth(0)).to_contain_text("recurring sound at 1 kHz")
    expect(page.locator(".headline").nth(1)).to_contain_text("No suspect was found")
    press(page, "Hear it")
    expect(page.locator(".player")).to_have_count(4)
    expect(page.locator(".player").nth(1)).to_contain_text("With the cue taken out: “mostly snares”")
    press(page, "Export")
    report = visit(download(page, "HTML", tmp_path).as_uri())
    report.locator(".player .play").first.click()
    expect(report.locator(".player .clock").first).not_to_have_text("0.00 s")
    assert report.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 3


def test_a_cell_opens_its_clips_and_an_error_its_explanation(app, visit):
    page = visit(app.url("audit?audit=hans-twin&part=answers"))
    expect(page.get_by_role("button", name="Why “mostly")).not_to_have_count(0)
    click_point(page, page.locator(".bars .point").first)
    expect(page.get_by_text("“mostly snares”, taken for “mostly snares”")).to_be_visible()
    settle(page)
    page.go_back()
    page.get_by_role("button", name="Why “mostly").first.click()
    expect(page.locator(".headline").first).to_contain_text("rather than")


def test_any_effect_plays_before_and_after(app, visit):
    page = visit(app.url("audit?audit=hum&part=effects"))
    for place, title in ((26 + 19, "12 dB quieter"), (26, "Without 0–0.26 kHz")):
        click_point(page, page.locator(".bars .point").nth(place))
        expect(page.locator(".player").nth(1)).to_contain_text(title)
        settle(page)
    expect(page.locator(".player").nth(1)).to_contain_text(": “mostly snares”")


def test_an_audit_is_started_stopped_resumed_and_removed(browser, visit, tmp_path):
    task = write_audit_task(
        tmp_path / "task",
        name=AWKWARD,
        rule="band(batch, 58, 62) + 20 + 0 * (__import__('time').sleep(0.02 * len(batch)) or 0)",
    )
    with serving(tmp_path, "--task", task) as server:
        page = visit(server.url("audit"))
        press(page, "Run an audit")
        expect(page.get_by_text("This takes about 540 queries")).to_be_visible()
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.locator(".headline").first).to_contain_text("20 of 20 clips (100%). The search", timeout=60_000)
        press(page, "Stop")
        press(page, "Resume")
        expect(page.locator(".headline").first).to_contain_text(f"“{AWKWARD}” depends on a steady tone", timeout=90_000)
        settle(page)
        press(page, "Remove")
        press(page, "Delete its results for good")
        assert not list((tmp_path / "audits").glob("*/"))
        select(page, "Audit", "hum")
