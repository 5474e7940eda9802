from playwright.sync_api import expect

import earmark
from benchmarks.driver import serving, settle
from tests.browser.actions import download, go, metric, mode, press


def drag_around_the_box(page, margin=8):
    box = page.locator(".player .box.marked").first.bounding_box()
    page.mouse.move(box["x"] - margin, box["y"] - margin)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + margin, box["y"] + box["height"] + margin, steps=3)
    page.mouse.up()
    page.wait_for_timeout(300)
    settle(page)


def test_one_switch_turns_tiles_on_and_off_and_the_link_holds_it(app, visit):
    page = visit(app.url("explore?task=drums"))
    expect(page.locator(".by-pitch")).to_have_count(0)
    press(page, "Frequency too")
    share = metric(page, "Share inside").inner_text()
    expect(page.locator(".by-pitch")).to_have_count(1)
    expect(metric(visit(page.url), "Share inside")).to_have_text(share)
    page.go_back()
    settle(page)
    expect(page.locator(".by-pitch")).to_have_count(0)


def test_a_dragged_box_is_hidden_from_the_model_and_a_marked_one_is_saved(app, visit, tmp_path):
    page = visit(app.url("explore?task=voices&edit=True"))
    truth = earmark.load_task("voices").recording(earmark.load_task("voices").clips[0]).events[0]
    mode(page, "Hide")
    drag_around_the_box(page)
    expect(page.get_by_text("What-if:")).to_contain_text("from 100% to 0%")
    drag_around_the_box(page, margin=2)
    expect(page.get_by_text("What-if:")).to_have_count(0)
    mode(page, "Mark")
    drag_around_the_box(page)
    for button in ("Download as a Raven table", "Download as Audacity labels"):
        marked = earmark.load_events(download(page, button, tmp_path))[-1]
        assert 0.8 * truth.low < marked.low < truth.low and truth.high < marked.high < 1.2 * truth.high


def test_a_star_of_time_alone_stays_so_and_a_study_of_tiles_shows_on_every_page(browser, visit, tmp_path):
    earmark.run_study("voices", tmp_path / "mine", clips=6, paper=False)
    with serving(tmp_path, "--study", tmp_path / "mine") as server:
        page = visit(server.url("explore?task=voices&over=time"))
        press(page, "Star")
        press(page, "Save star")
        page = visit(server.url("examples?tab=starred"))
        press(page, "Open in Explore")
        expect(page.get_by_role("button", name="Starred")).to_be_visible()
        expect(page.locator(".by-pitch")).to_have_count(0)
        page = visit(server.url("rankings?study=mine"))
        expect(page.locator(".st-key-bars_share .bars .point")).to_have_count(3)
        go(page, "Grid")
        go(page, "Examples")
        expect(page.locator(".by-pitch")).to_have_count(6)
        press(page, "Open in Explore")
        expect(metric(page, "Share inside")).to_be_visible()
