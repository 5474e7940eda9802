import base64
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.driver import OVERLAY, serving, settle
from earmark.models.probe import PROBE_QUERIES
from tests.browser.actions import (
    clock,
    download,
    drag,
    edit_cell,
    enter,
    go,
    metric,
    mode,
    numbers,
    point,
    press,
    select,
    upload,
)
from tests.helpers import AWKWARD, DRUM_CLIP, DRUM_LABELS, noise, write_task, write_wav

DRUMS = "explore?task=drums"


def heard(page):
    encoded = page.locator(".player").first.evaluate("node => node.parentNode.earmarkPlayer.sound.encoded")
    return earmark.load_audio(io.BytesIO(base64.b64decode(encoded)))


def logging_task(folder, delay=0):
    """A task, and a function that lists its model's queries after the probe."""
    task, log = write_task(folder / "task", "ab", delay=delay), folder / "queries"
    note = f"    open({str(log)!r}, 'a').writelines(f'{{hash(row.tobytes())}} ' for row in batch)\n"
    source = task.with_name("model.py")
    source.write_text(source.read_text().replace("    level =", f"{note}    level ="))
    return task, lambda: log.read_text().split()[PROBE_QUERIES:]


def test_it_shows_what_the_library_computes(app, visit, drums):
    page, audio = visit(app.url(DRUMS)), earmark.load_audio(DRUM_CLIP)
    kicks = earmark.load_events(DRUM_LABELS, label="kick", clip=DRUM_CLIP)
    expect(page.locator(".headline")).to_contain_text("“3 kicks”")
    expect(page.locator(".event")).to_have_count(10)
    expect(page.locator(".event.marked")).to_have_text(["kick"] * 3)
    for click, options in (
        (None, {}),
        ("shap", {"mask": "soft", "surrogate": "shap"}),
        ("LR-zeros", {"mask": "zeros", "surrogate": "lr"}),
        ("noise", {"surrogate": "lr"}),
    ):
        if click:
            press(page, click)
        result = earmark.explain(drums, audio, **options)
        expect(page.locator(OVERLAY)).to_have_count(len(result.importance))
        expect(metric(page, "AUC")).to_have_text(f"{earmark.auc(result, kicks):.3f}")
        expect(metric(page, "FF-top20")).to_have_text(f"{earmark.faithfulness(drums, audio, result):.2f}")
    page.mouse.move(*point(page, 0.95 / result.clip.seconds))
    expect(page.locator(".tip")).to_have_text(re.compile(rf"0\.9\d s · importance {result.importance[9]:.3g}0* · kick"))


def test_another_surrogate_asks_only_for_its_faithfulness_and_proof(visit, tmp_path):
    task, asked = logging_task(tmp_path)
    with serving(tmp_path, "--task", task) as server:
        page = visit(server.url("explore?surrogate=lr"))
        before = len(asked())
        press(page, "rf")
        expect(page.locator(".heading")).to_contain_text("RF-noise")
    assert before > 1000 and len(asked()) - before <= 2 * 20 + 30  # two curves over 20 segments, and the proof


def test_further_settings_and_all_six(app, visit):
    page = visit(app.url(DRUMS + "&surrogate=lr&samples=400"))
    press(page, "All six")
    expect(page.locator(".player").nth(1).locator(".heading")).to_have_count(6)
    expect(page.locator(".figures tr")).to_have_count(7)
    aucs = page.locator(".figures td:nth-child(2)")
    expect(aucs.and_(page.locator(".best")).first).to_have_text(max(aucs.all_inner_texts()))
    press(page, "All six")
    press(page, "More settings")
    select(page, "Sampling", "one percentage and window")
    enter(page, "Percentage hidden", 25)
    enter(page, "Window (segments)", 2)
    select(page, "Class to explain", "1 kick")
    expect(page.locator(".heading")).to_have_text("LR-noise (p25w2), for “1 kick”, 400 samples")
    expect(page.get_by_text("Also set: sampling p25w2, 400 samples, class “1 kick”.")).to_be_visible()
    enter(page, "Samples", 5)
    expect(page.locator(".alert.error")).to_contain_text("Too few samples")


def test_seek_space_loop_and_one_sound_at_a_time(app, visit):
    page = visit(app.url(DRUMS + "&six=True&surrogate=lr&samples=400"))
    seconds, buttons = len(earmark.load_audio(DRUM_CLIP)) / 16000, page.locator(".play")
    page.mouse.click(*point(page, 0.25))
    assert clock(page) == pytest.approx(seconds / 4, abs=0.02)
    page.keyboard.press("Space")
    expect(page.locator(".clock").first).to_have_text(re.compile(r"^[23]\."))
    page.keyboard.press("Space")
    expect(buttons.first).to_have_text("Play")
    drag(page, 0.1, 0.15)
    page.wait_for_timeout(900)
    assert 0.1 * seconds - 0.02 <= clock(page) <= 0.15 * seconds + 0.02
    expect(buttons).to_have_text(["Pause", "Play"])
    buttons.nth(1).click()
    expect(buttons).to_have_text(["Play", "Pause"])
    go(page, "Grid")
    assert page.evaluate("earmarkSpeaker.playing") is None


def test_listening_to_the_top_and_the_rest(app, visit):
    page = visit(app.url(DRUMS))
    press(page, "Only the top")
    top = heard(page)
    press(page, "All but the top")
    assert 0 < np.mean(top + heard(page) != earmark.load_audio(DRUM_CLIP)) < 0.08  # all but the fades
    assert 0.1 < np.mean(top != 0) < 0.22


def test_hide_one_kick_and_the_count_drops_by_one(app, visit):
    page, kick = visit(app.url(DRUMS)), earmark.load_events(DRUM_LABELS, label="kick", clip=DRUM_CLIP)[1]
    mode(page, "Hide")
    page.locator(".event.marked").nth(1).click()
    expect(page.get_by_text("What-if: ")).to_contain_text("now says “2 kicks”")
    settle(page)
    assert not heard(page)[round(kick.start * 16000) + 2 : round(kick.end * 16000) - 2].any()
    drag(page, 0.82, 0.99)
    expect(page.get_by_text("What-if: ")).to_contain_text("now says “1 kick”")
    settle(page)
    expect(visit(page.url).get_by_text("What-if: ")).to_contain_text("now says “1 kick”")
    press(page, "Unhide all")
    expect(page.locator(".hidden-span")).to_have_count(0)


def test_previous_next_random_and_choices_carry_over(app, visit):
    page = visit(app.url(DRUMS + "&mask=noise"))
    for button, clip in (("Previous", "drums-050"), ("Next", "drums-001"), ("Next", "drums-002")):
        press(page, button)
        expect(page.locator(".player .name")).to_have_text(clip)
    press(page, "Random")
    expect(page.locator(".player .name")).not_to_have_text("drums-002")
    shown = numbers(page)
    go(page, "Rankings")
    go(page, "Explore")
    assert numbers(page) == shown


def test_the_back_button_retraces_pages_and_clips(app, visit):
    page, seen = visit(app.url(DRUMS)), []
    press(page, "Next")
    go(page, "Grid")
    for _ in range(2):
        page.go_back()
        settle(page)
        seen += page.locator(".player .name").all_inner_texts()
    assert seen == ["drums-002", "drums-001"]


def test_a_copied_link_gives_the_same_numbers_on_a_fresh_server(app, visit, own_task, tmp_path):
    page = visit(app.url("explore?seed=7"))
    press(page, "noise")
    expect(page.locator(".player .name")).to_have_text(AWKWARD)
    expect(page.locator(".headline")).to_contain_text(AWKWARD)
    with serving(tmp_path, "--task", own_task) as fresh:
        assert numbers(visit(page.url.replace(str(app.port), str(fresh.port)))) == numbers(page)


def test_a_bad_link_says_what_it_could_not_find_and_cannot_exceed_the_widgets(app, visit):
    asked = {"task": "../mine.toml", "clip": "<b>gone", "mask": "blur", "sampling": "p20w999", "samples": "999999999"}
    asked |= {"seed": "-1", "model": "model.py:model", "target": "dog", "hide": "2-1", "start": "nan"}
    page = visit(app.url("explore?" + "&".join(f"{key}={value}" for key, value in asked.items())))
    said = " ".join(page.locator(".alert.warning").all_inner_texts())
    assert [key for key, value in asked.items() if f"{key} {value!r}" not in said] == []
    expect(page.locator(OVERLAY).first).to_be_visible()


def test_an_upload_with_labels_and_an_excerpt_stays_private(app, visit, tmp_path):
    audio = noise(90, level=0.002)
    audio[71 * 16000 :][:8000] *= 100
    (tmp_path / "labels.csv").write_text(f"Start;End;Label\n71;71,5;{AWKWARD}\n2;3;other\n", encoding="utf-16")
    page = visit(app.url())
    press(page, "Your audio")
    upload(page, "Recording", write_wav(tmp_path / f"{AWKWARD}.wav", audio))
    expect(page.locator(OVERLAY)).to_have_count(200)
    enter(page, "From (s)", 70)
    enter(page, "To (s)", 74)
    upload(page, "Labels", tmp_path / "labels.csv")
    expect(metric(page, "AUC")).to_have_text("1.000")  # they are named like the class
    expect(page.locator(".event.marked")).to_have_text(AWKWARD)
    expect(page.locator(".ticks span").first).to_have_text("70 s")
    go(page, "Grid")
    go(page, "Explore")
    expect(page.locator(".player .name")).to_have_text(f"{AWKWARD}.wav")
    assert "音" not in visit(page.url).locator("body").inner_text()


def test_unclear_files_are_asked_about_and_an_answer_can_be_changed(app, visit, tmp_path):
    audio = noise(2, level=0.002)
    audio[8000:16000] *= 100
    (tmp_path / "labels.csv").write_bytes("start,end,who,what\n0.5,1,私,せき\n".encode("shift_jis"))
    page = visit(app.url("explore?source=own"))
    upload(page, "Recording", write_wav(tmp_path / "a.wav", [audio, -audio]))
    expect(page.locator(".alert.error")).to_contain_text("cancel each other")
    select(page, "Channel", "1")
    upload(page, "Labels", tmp_path / "labels.csv")
    expect(page.locator(".alert.error")).to_contain_text("Choose under “Encoding”")
    select(page, "Encoding", "shift_jis: 私 せき")
    for column, label in (("who", "私"), ("what", "せき")):
        select(page, "Label column", column)
        expect(page.locator(".event.marked")).to_have_text(label)
    expect(metric(page, "AUC")).to_have_text("1.000")


def test_a_bad_upload_gets_a_message(app, visit, tmp_path):
    (tmp_path / "<i>.wav").write_text("no audio")
    (tmp_path / "ms.txt").write_text("500\t900\ta\n")
    page = visit(app.url("explore?source=own"))
    upload(page, "Recording", tmp_path / "<i>.wav")
    expect(page.locator(".alert.error")).to_contain_text("Cannot read <i>.wav")
    upload(page, "Recording", DRUM_CLIP)
    upload(page, "Labels", tmp_path / "ms.txt")
    expect(page.locator(".alert.error")).to_contain_text("ms.txt, line 1")


def test_marking_correcting_and_downloading_events(app, visit, tmp_path):
    page = visit(app.url("explore?source=own&model=drums&edit=True"))
    upload(page, "Recording", DRUM_CLIP)
    expect(metric(page, "AUC")).to_have_text("–")
    enter(page, "Typical event duration (s)", 1)
    expect(metric(page, "FF-adapt")).not_to_have_text("–")
    mode(page, "Mark")
    drag(page, 0.55, 0.7)
    expect(metric(page, "AUC")).not_to_have_text("–")
    settle(page)
    edit_cell(page, 0, 0, 2.5)
    expect(page.locator(".event")).to_have_attribute("title", re.compile("2.50–3.3"))
    settle(page)
    [event] = earmark.load_events(download(page, "Download as Audacity labels", tmp_path))
    assert (event.start, event.end) == pytest.approx((2.5, 0.7 * 4.79), abs=0.02)


def test_the_microphone(app, visit):
    page = visit(app.url("explore?source=own"))
    page.get_by_role("button", name="Record", exact=True).click()
    page.wait_for_timeout(2000)
    page.get_by_role("button", name="Stop recording").click()
    expect(page.locator(OVERLAY).nth(5)).to_be_visible()


def test_a_slow_model_draws_early_stops_and_loses_no_queries(visit, browser, tmp_path):
    task, asked = logging_task(tmp_path, delay=0.15)
    with serving(tmp_path, "--task", task) as server:
        page = visit(server.url("examples?tab=starred"))
        page.get_by_role("link", name="Explore").click()
        expect(page.get_by_text("A first draft")).to_be_visible()
        expect(page.get_by_text(re.compile(r"about \d+ s left"))).to_be_visible()
        press(page, "Stop")
        expect(page.get_by_text("stopped at")).to_be_visible()
        expect(page.locator(OVERLAY)).to_have_count(20)
        page.get_by_role("button", name="Resume").click()
        page.wait_for_timeout(1000)
        go(page, "Grid")
        go(page, "Explore")
        expect(metric(page, "AUC")).to_have_text("1.000")
    assert len(asked()) - len(set(asked())) <= 3 and len(asked()) > 30  # shifted copies have the same silences
