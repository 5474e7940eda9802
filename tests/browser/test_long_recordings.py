import re
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.driver import serving, settle
from tests.browser.actions import download, metric, press, select
from tests.helpers import AWKWARD, soundscape, write_long_task, write_wav
from tests.publishers import keyword_files, publishing


@pytest.fixture(scope="module")
def long_app(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("long")
    with serving(home, "--task", write_long_task(home / "task", name=AWKWARD)) as server:
        yield server


def linked(page, key):
    return parse_qs(urlparse(page.url).query).get(key, [None])[0]


def click_lane(page, title, share):
    box = page.locator(".overview .class").filter(has_text=title).bounding_box()
    page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    page.wait_for_timeout(300)
    settle(page)


def test_it_opens_on_the_surest_detection_and_a_click_steps_and_back_move_it(long_app, visit):
    page = visit(long_app.url("explore"))
    assert float(linked(page, "start")) in (11, 11.5)
    expect(page.locator(".headline").first).to_contain_text(AWKWARD)
    expect(metric(page, "AUC")).to_have_text("1.000")
    click_lane(page, "Low Bird", 3.3 / 20)
    assert float(linked(page, "start")) in (2.5, 3)
    expect(page.locator(".headline").first).to_contain_text("Low Bird")
    expect(page.get_by_role("button", name="Previous detection")).to_be_disabled()
    for starts in ((11, 11.5), (15.5, 16)):
        press(page, "Next detection")
        assert float(linked(page, "start")) in starts
    page.go_back()
    settle(page)
    expect(page.locator(".headline").first).to_contain_text(AWKWARD)


def test_a_class_is_found_by_typing_and_the_link_holds_the_place_and_zoom(long_app, visit, tmp_path):
    page = visit(long_app.url("explore"))
    page.get_by_role("combobox", name="Class", exact=True).press_sequentially("low b")
    page.get_by_role("option", name="Avis humilis_Low Bird").click()
    settle(page)
    assert float(linked(page, "start")) in (15.5, 16)
    page.locator(".overview").get_by_role("button", name="Zoom in").click()
    page.wait_for_url(re.compile("zoom="))
    settle(page)
    ticks = page.locator(".overview .ticks").inner_text()
    again = visit(page.url)
    assert again.locator(".overview .ticks").inner_text() == ticks and not ticks.startswith("0 s")
    assert linked(again, "start") == linked(page, "start")
    press(again, "Detections")
    assert len(earmark.load_events(download(again, "Raven", tmp_path))) == 3


def test_a_star_reopens_its_window(long_app, visit):
    page = visit(long_app.url("explore?start=0"))
    press(page, "Star")
    press(page, "Save star")
    page = visit(long_app.url("examples?tab=starred"))
    press(page, "Open in Explore")
    assert float(linked(page, "start")) == 0
    expect(page.get_by_role("button", name="Starred")).to_be_visible()


def test_the_overview_of_an_upload_fills_in_and_can_be_clicked_meanwhile(browser, visit, tmp_path):
    with serving(tmp_path, "--task", write_long_task(tmp_path / "task", delay=0.01)) as server:
        page = visit(server.url("explore?source=own"))
        recording = write_wav(tmp_path / "mine.wav", soundscape(1500, [(100, 1000, 0.3)]))
        page.get_by_test_id("stFileUploader").first.locator("input[type=file]").set_input_files(recording)
        lane = page.locator(".overview .class").filter(has_text="Low Bird")
        lane.locator(".scale").click()
        expect(page.locator(".headline").first).to_contain_text("The model gives “Low Bird”", timeout=60_000)
        assert float(linked(page, "start")) in (99.5, 100)
        expect(page.get_by_text("Scanning:")).to_be_visible()
        page.close()
    assert not list(tmp_path.glob("cache/*"))


def test_a_task_without_its_sound_offers_it_and_downloads_only_when_asked(
    browser, visit, real_data, tmp_path, monkeypatch
):
    asked, broken = [], [True]

    def content_of(address):
        asked.append(address)
        return None if broken else keyword_files(real_data)(address)

    monkeypatch.delenv("EARMARK_REAL_DATA")
    with publishing(content_of) as address:
        monkeypatch.setenv("EARMARK_MIRROR", address)
        with serving(tmp_path) as server:
            page = visit(server.url("examples?study=keyword"))
            expect(page.get_by_text("Vassil Panayotov. CC BY 4.0.")).to_be_visible()
            page = visit(server.url("explore"))
            select(page, "Task", "cough")
            assert not asked
            press(page, "Download the recordings")
            expect(page.get_by_role("alert")).to_contain_text("Nothing was kept")
            broken.clear()
            page = visit(server.url("examples?study=keyword"))
            press(page, "Download the recordings")
            expect(page.get_by_role("button", name="Download the recordings")).to_have_count(0, timeout=90_000)
            settle(page)
            assert (tmp_path / "recordings/keyword/CREDIT").exists()
