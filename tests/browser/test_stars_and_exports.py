import shlex
import shutil

import av
import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import earmark
from benchmarks.driver import OVERLAY, serving, settle
from earmark.views.stars import Star, add_stars, read_stars
from earmark.views.view import View
from tests.browser.actions import download, mark, metric, numbers, press, select, upload
from tests.helpers import AWKWARD, run, write_task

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
        expect(page.get_by_text("Its task, clip or explainer is not loaded")).to_have_count(1)
        page.keyboard.press("Escape")
        press(page, "Remove")
        page.reload()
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


def remade(file, folder):
    """The picture that the file's recorded command makes in `folder`."""
    command = Image.open(file).info["Description"].splitlines()[1]
    done = run(*shlex.split(command)[2:], cwd=folder)
    assert done.returncode == 0, (command, done.stderr)
    return np.array(Image.open(folder / file.name))


def test_each_recorded_command_remakes_its_file(visit, tmp_path):
    task, saved = write_task(tmp_path / "home"), tmp_path / "saved"  # the server's working folder
    (task.parent / "a.txt").write_text("0.3\t0.7\tburst\n1\t1.2\tother\n")
    shutil.copy(task.parent / "audio/a.wav", task.parent / "-upload.wav")

    def check(page, label="Export"):
        press(page, label)
        file = download(page, "PNG", saved)
        page.keyboard.press("Escape")
        np.testing.assert_array_equal(remade(file, task.parent), Image.open(file))

    with serving(task.parent, "--task", task) as server:
        page = visit(server.url("explore?task=drums&hide=0.9-1.1&seed=2&target=2+kicks"))
        mark(page, 0.1, 0.2)
        expect(page.locator(".event")).to_have_count(11)
        check(page)
        press(page, "Export")
        heard = earmark.load_audio(download(page, "MP4", saved))
        assert np.abs(heard[15200:16800]).max() < 0.02 < np.abs(heard[:8000]).max()
        page = visit(server.url("compare?source=own&pair=own&b_surrogate=lr&b_samples=200&b_seed=4"))
        upload(page, "Recording", task.parent / "-upload.wav")
        upload(page, "Labels", task.parent / "a.txt")
        check(page)
        select(page, "Ground truth", "burst")
        page.keyboard.press("Escape")
        check(page)
        add_stars(
            {
                View(task="mine", clip=clip, seed=seed): Star(f"note {clip}")
                for clip, seed in zip("aab", (0, 1, 0), strict=True)
            }
        )
        page = visit(server.url("examples?tab=starred"))
        expect(page.get_by_test_id("stText").nth(1)).to_contain_text("seed 1")
        page.get_by_role("button", name="Up").last.click()
        settle(page)
        page.get_by_test_id("stCheckbox").nth(1).click()
        press(page, "With notes")
        check(page)
        press(page, "Export")
        table = pd.read_csv(download(page, "CSV", saved))
        assert table["clip"].tolist() == ["b", "a"] and "seed 1" in table["explanation"][1] and "note" not in table


def test_two_tabs_on_one_clip_keep_both_notes_and_one_star(visit, tmp_path):
    with serving(tmp_path / "home") as server:
        first = visit(server.url("explore?surrogate=lr"))
        second = visit(server.url("explore?surrogate=lr&samples=3000&target=3+kicks"))
        star(first, "mine")
        star(second, "theirs")
        expect(second.get_by_role("textbox", name="Note")).to_have_value("mine\ntheirs")
    assert [star.note for star in read_stars().values()] == ["mine\ntheirs"]


def test_a_double_click_removes_one_star_which_can_come_back(visit, tmp_path):
    add_stars(starred := {View(task="drums", clip=f"drums-00{number}"): Star(f"note {number}") for number in (1, 2, 3)})
    with serving(tmp_path / "home") as server:
        page = visit(server.url("examples?tab=starred"))
        box = page.get_by_role("button", name="Remove").first.bounding_box()
        for _ in range(2):
            page.mouse.click(box["x"] + 10, box["y"] + 10)
            settle(page)
        assert len(read_stars()) == 2
        press(page, "Undo")
        assert list(read_stars().items()) == list(starred.items())


def test_a_failed_export_or_import_says_why_and_leaves_the_list(visit, tmp_path):
    add_stars({View(task="drums", clip="drums-001", seed=seed): Star() for seed in range(61)})
    (tmp_path / "bad.json").write_text("[]")
    with serving(tmp_path / "home") as server:
        page = visit(server.url("examples?tab=starred"))
        press(page, "Export")
        press(page, "PNG")
        expect(page.locator(".alert.error")).to_contain_text("starred.png could not be made. One picture holds at most")
        page.keyboard.press("Escape")
        press(page, "Import stars")
        upload(page, "A file of stars", tmp_path / "bad.json")
        expect(page.locator(".alert.error")).to_contain_text("bad.json is not a whole file of stars")
        expect(page.get_by_test_id("stText")).to_have_count(25)
