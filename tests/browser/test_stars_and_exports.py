import av
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from benchmarks.driver import OVERLAY, serving, settle
from tests.browser.actions import download, metric, numbers, press, upload
from tests.helpers import AWKWARD

NOTE = f"{AWKWARD} </script><img src=x onerror=alert(1)> :smile:"


def star(page, note):
    press(page, "Star")
    page.get_by_role("textbox", name="Note").fill(note)
    press(page, "Save star")


def test_stars_from_two_tabs_outlast_a_restart_and_export(visit, own_task, tmp_path):
    with serving(tmp_path / "home", "--task", own_task) as server:
        first, second = visit(server.url("explore?seed=3")), visit(server.url("explore?task=drums"))
        shown = numbers(first)
        star(first, NOTE)
        star(second, "three kicks")
    with serving(tmp_path / "home", "--task", own_task) as server:
        page = visit(server.url("examples?tab=starred"))
        expect(page.get_by_test_id("stText")).to_contain_text([NOTE, "three kicks"])
        saved = download(page, "Save the stars as a file", tmp_path)
        press(page, "Export")
        web_page, picture = download(page, "HTML", tmp_path), download(page, "PNG", tmp_path)
        page.keyboard.press("Escape")
        press(page, "Open in Explore")
        assert numbers(page) == shown
    assert Image.open(picture).width == 2070

    offline = visit(web_page.as_uri())
    expect(offline.locator(".player .note")).to_have_text([NOTE, "three kicks"])
    expect(offline.locator(OVERLAY).first).to_be_visible()
    offline.locator(".play").nth(1).click()
    expect(offline.locator(".clock").nth(1)).not_to_have_text("0.00 s")

    with serving(tmp_path / "elsewhere") as server:
        page = visit(server.url("examples?tab=starred"))
        press(page, "Import stars")
        upload(page, "A file of stars", saved)
        expect(page.get_by_test_id("stText")).to_contain_text([NOTE, "three kicks"])
        expect(page.get_by_text("Its task or clip is not loaded")).to_have_count(1)
        page.keyboard.press("Escape")
        press(page, "Remove")
        expect(page.get_by_test_id("stText")).to_have_count(1)


def test_a_truncated_file_of_stars_is_reported_and_kept(visit, tmp_path):
    (tmp_path / "stars.json").write_text('{"format": 1, "stars": [{"vi')
    with serving(tmp_path) as server:
        page = visit(server.url())
        expect(page.locator(".alert.error")).to_contain_text("left as it is")
        expect(metric(page, "AUC")).to_be_visible()
    assert (tmp_path / "stars.json").read_text().endswith('"vi')


def test_a_preset_can_be_starred_whole(visit, tmp_path):
    with serving(tmp_path) as server:
        page = visit(server.url("examples"))
        press(page, "Star these")
        press(page, "Starred")
        expect(page.get_by_test_id("stText")).to_have_count(6)


def test_each_page_exports(app, visit, tmp_path):
    page = visit(app.url())
    press(page, "Export")
    assert download(page, "PDF", tmp_path).read_bytes().startswith(b"%PDF")
    with av.open(download(page, "MP4", tmp_path)) as video:
        assert [stream.type for stream in video.streams] == ["video", "audio"]
    assert pd.read_csv(download(page, "CSV", tmp_path))["clip"][0] == f"'{AWKWARD}"
    for name, command in (
        ("rankings", "export rankings drums"),
        ("grid", "export grid drums"),
        ("compare", "--versus"),
    ):
        page.goto(app.url(f"{name}?study=drums"))
        settle(page)
        press(page, "Export")
        press(page, "One column")
        image = Image.open(download(page, "PNG", tmp_path))
        assert image.width == 990 and command in image.info["Description"]
        assert "\\toprule" in download(page, "LaTeX", tmp_path).read_text("utf-8")
