"""What a visitor made stays, and nothing is shown with another thing's state."""

import re

from playwright.sync_api import expect

import earmark
from benchmarks.driver import OVERLAY, serving, settle
from tests.browser.actions import download, drag, edit_cell, enter, go, mark, metric, mode, press, select, upload
from tests.helpers import DRUM_CLIP, DRUM_LABELS, noise, write_task, write_wav

OWN = "explore?source=own&model=drums&edit=True"
KICKS = earmark.load_events(DRUM_LABELS, clip=DRUM_CLIP, label="kick")
LAGGING = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (kind, handle) {
  listen.call(this, kind, kind === "message" ? (event) => setTimeout(() => handle(event), 400) : handle);
};
"""


def with_labels(page, folder, spans, label):
    (folder / "labels.txt").write_text("".join(f"{start}\t{end}\t{label}\n" for start, end in spans))
    upload(page, "Labels", folder / "labels.txt")


def uploaded(visit, app):
    page = visit(app.url(OWN))
    upload(page, "Recording", DRUM_CLIP)
    return page


def test_editing_goes_on_after_a_second_label_and_a_mistake(app, visit, tmp_path):
    page = uploaded(visit, app)
    with_labels(page, tmp_path, [(kick.start, kick.end) for kick in KICKS], "kick")
    edit_cell(page, 0, 2, "tom")
    expect(page.locator(".event.marked")).to_have_text(["kick"] * 2)
    edit_cell(page, 1, 0, 9)
    expect(page.locator(".alert.error")).to_contain_text("Row 2: the event ends at")
    edit_cell(page, 1, 0, 2.5)
    expect(page.locator(".alert.error")).to_have_count(0)
    edit_cell(page, 3, 0, 0.1)  # the empty row below the others
    edit_cell(page, 3, 1, 0.4)
    expect(page.locator(".event.marked")).to_have_count(3)
    assert "--" not in page.locator("body").inner_text()
    go(page, "Grid")
    go(page, "Explore")
    saved = earmark.load_events(download(page, "Download as Audacity labels", tmp_path))
    assert [(round(e.start, 1), e.label) for e in saved] == [(0.9, "tom"), (2.5, "kick"), (4.0, "kick"), (0.1, "kick")]
    press(page, "Undo my changes")
    press(page, "Bring my changes back")
    expect(page.locator(".event")).to_have_count(4)


def test_naming_one_unnamed_event_keeps_the_others_and_the_table_keeps_its_place(app, visit, tmp_path):
    page = uploaded(visit, app)
    with_labels(page, tmp_path, [(start / 10, start / 10 + 0.1) for start in range(0, 40, 2)], "")
    table = page.get_by_test_id("stDataFrame").locator(".dvn-scroller")
    table.evaluate("node => { node.scrollTop = 280; node.isTheSame = true; }")
    edit_cell(page, 2, 2, "snare")
    expect(page.locator(".event.marked")).to_have_count(20)
    expect(page.locator(".event").nth(10)).to_have_text("snare")
    assert table.evaluate("node => [node.scrollTop, node.isTheSame]") == [280, True]
    assert page.evaluate("document.activeElement.closest('[data-testid=stDataFrame]') !== null")


def test_marks_made_during_a_draft_all_stay_and_outlast_new_labels(visit, tmp_path):
    with serving(tmp_path, "--task", write_task(tmp_path / "task", "a", delay=0.15)) as server:
        page = visit(server.url("explore?source=own"))
        page.locator("input[type=file]").first.set_input_files(tmp_path / "task/audio/a.wav")
        expect(page.get_by_text("A first draft")).to_be_visible()
        mode(page, "Mark")
        for start in (0.05, 0.25, 0.45, 0.65, 0.85):
            drag(page, start, start + 0.08)
            page.wait_for_timeout(150)
        expect(page.locator(".event.marked")).to_have_count(5)
        settle(page)
        with_labels(page, tmp_path, [(0.3, 0.7)], "loud")
        expect(page.locator(".event.marked")).to_have_count(6)
        expect(page.get_by_text("Your own marks were kept")).to_be_visible()
        press(page, "Drop the labels")
        expect(page.locator(".event.marked")).to_have_count(5)


def test_labels_marks_and_model_stay_with_their_recording(app, visit, tmp_path):
    page = uploaded(visit, app)
    with_labels(page, tmp_path, [(1, 2)], "kick")
    mark(page, 0.6, 0.7)
    expect(page.locator(".event")).to_have_count(2)
    upload(page, "Recording", write_wav(tmp_path / "other.wav", noise(5)))
    expect(page.locator(".event")).to_have_count(0)
    expect(metric(page, "AUC")).to_have_text("–")
    upload(page, "Recording", DRUM_CLIP)
    expect(page.locator(".event")).to_have_count(2)
    press(page, "A task's clip")
    expect(page.locator(".headline")).not_to_contain_text("kick")  # the first task's own model, not the upload's


def test_among_several_labels_none_is_the_ground_truth_unasked(app, visit, tmp_path):
    page = uploaded(visit, app)
    upload(page, "Labels", DRUM_LABELS)
    expect(metric(page, "AUC")).to_have_text("–")
    expect(page.locator(".alert.info")).to_contain_text("choose which are the ground truth")
    select(page, "Ground truth", "kick")
    expect(page.locator(".event.marked")).to_have_text(["kick"] * 3)
    page.keyboard.press("Escape")
    upload(page, "Recording", DRUM_CLIP.with_name("drums-002.flac"))  # the table has rows for it too
    expect(page.locator(".event")).to_have_count(10)


def test_a_slow_explanation_shows_none_of_the_last_ones_scores(app, visit):
    page = visit(app.url("explore?task=drums"))
    page.goto(app.url("explore?task=drums&clip=drums-011&mask=zeros&surrogate=lr&samples=20000"))
    settle(page)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("A first draft")).to_be_visible()
    expect(page.get_by_test_id("stMetric")).to_have_count(0, timeout=700)
    assert not page.get_by_role("button", name="Export").count()


def test_a_click_while_work_runs_holds_in_a_browser_that_lags(visit, tmp_path):
    with serving(tmp_path, "--task", write_task(tmp_path / "task", "abcd", delay=0.15)) as server:
        page = visit("about:blank")
        page.add_init_script(LAGGING)
        page.goto(server.url("explore"))
        for clip in "bcd":
            expect(page.get_by_text("Asking the model")).to_be_visible()
            page.get_by_role("button", name="Next").click()
            page.wait_for_timeout(2500)
            expect(page.get_by_role("combobox", name="Clip", exact=True)).to_have_value(clip, timeout=3000)
            assert f"clip={clip}" in page.url
        page.close()


def test_each_surrogate_brings_its_own_sampling(app, visit):
    page = visit(app.url("explore?task=drums"))
    before = page.locator(".heading").inner_text(), metric(page, "AUC").inner_text()
    for surrogate, sampling in (("rf", "pooled"), ("effect", "onsets")):
        press(page, surrogate)
        assert f"sampling={sampling}" in page.url and "explainer" not in page.url
    press(page, "Default")
    assert (page.locator(".heading").inner_text(), metric(page, "AUC").inner_text()) == before


def test_touching_hits_are_clicked_back_and_hiding_ends_the_loop(app, visit):
    page = visit(app.url("explore?task=drums&clip=drums-002"))
    drag(page, 0.1, 0.3)
    mode(page, "Hide")
    expect(page.locator(".player .loop")).to_be_hidden()
    for event, spans in ((2, 1), (3, 1), (2, 1), (3, 0)):
        page.locator(".event").nth(event).click()
        settle(page)
        expect(page.locator(".hidden-span")).to_have_count(spans)


def test_back_takes_one_press_for_each_choice(app, visit):
    page = visit(app.url("?task=drums"))
    press(page, "Next")
    press(page, "LR-zeros")
    go(page, "Rankings")
    press(page, "5 %")
    for expected in ("FF-top20", "LR-zeros", "drums-002", "drums-001"):
        page.go_back()
        settle(page)
        expect(page.locator(".headline" if "FF" in expected else ".player").first).to_contain_text(expected)
    expect(page.locator(".heading")).to_contain_text("Default")
    page.go_back()
    assert page.url == "about:blank"


def test_a_chosen_class_outlasts_next(app, visit):
    page = visit(app.url("compare?pair=own&task=drums&target=1+kick&b_surrogate=lr&b_samples=300"))
    press(page, "Next")
    expect(page.locator(".heading").first).to_contain_text("“1 kick”")


def test_one_end_of_an_excerpt_takes_the_other_along(app, visit, tmp_path):
    page = visit(app.url("explore?source=own"))
    upload(page, "Recording", write_wav(tmp_path / "long.wav", noise(40)))
    enter(page, "To (s)", 4)
    for label, value, first in (("From (s)", 30, "30 s"), ("To (s)", 14, "10 s")):
        enter(page, label, value)
        expect(page.locator(".ticks span").first).to_have_text(first)
        expect(page.locator(OVERLAY)).to_have_count(40)
    expect(page.locator(".alert.error")).to_have_count(0)


def test_short_events_and_the_likeliest_class_have_legible_names(app, visit):
    page = visit(app.url("examples?study=drums"))
    names = page.locator(".player").first.evaluate(
        "node => ['.event:not(.short)', '.short-names span'].map(kind => [...node.querySelectorAll(kind)]"
        ".filter(name => name.scrollWidth <= name.clientWidth + 1).length)"
    )
    assert sum(names) == 10 and names[1]
    go(page, "Explore")
    page.goto(app.url("explore?task=drums"))
    expect(page.locator(".st-key-classes .ytick").filter(has_text="3 kicks")).to_be_visible()
    expect(page.locator(".st-key-classes .bartext").filter(has_text="99.6%")).to_be_visible()


def test_a_misclassified_example_offers_why_this_and_not_that(app, visit):
    page = visit(app.url("examples?study=hans-twin&show=misclassified&system=Default"))
    press(page, "Why “mostly snares” and not “mostly toms”?")
    expect(page.locator(".heading")).to_contain_text("for “mostly snares” rather than “mostly toms”")
    page.goto(re.sub(r"&(target|rather_than)=[^&]*", "", page.url))
    settle(page)
    expect(page.locator(".heading")).to_have_text("Default, for “mostly toms”")
    press(page, "Why “mostly snares” and not “mostly toms”?")
    expect(page.locator(".headline")).to_contain_text("“mostly snares” rather than “mostly toms”")
