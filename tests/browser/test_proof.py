import base64
import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import earmark
from benchmarks.driver import OVERLAY, serving, settle
from earmark.views.stars import read_stars
from tests.browser.actions import download, metric, press
from tests.helpers import DRUM_CLIP, write_model, write_task


def heard(page):
    """Which segments of the player's sound are not silent."""
    encoded = page.locator(".player").first.evaluate("node => node.parentNode.earmarkPlayer.sound.encoded")
    samples = np.asarray(earmark.load_audio(io.BytesIO(base64.b64decode(encoded))))
    return np.add.reduceat(np.abs(samples), np.arange(0, len(samples), 1600)) > 0


def test_the_proof_leads_is_outlined_and_can_be_heard(visit, app, drums, tmp_path):
    audio = earmark.load_audio(DRUM_CLIP)
    proof, against = (
        earmark.prove(drums, audio, earmark.explain(drums, audio, target=target)) for target in ("3 kicks", "2 kicks")
    )
    page = visit(app.url("explore?task=drums"))
    expect(page.locator(".headline").first).to_contain_text(proof.sentence)
    assert page.locator(".player path.proof").get_attribute("d").count("M") >= 4
    expect(metric(page, "Steadiness")).to_contain_text("0.")
    expect(page.get_by_text("Held-out")).to_have_count(0)
    press(page, "Only the proof")
    np.testing.assert_array_equal(heard(page), proof.kept)
    press(page, "All but the proof")
    np.testing.assert_array_equal(heard(page), ~proof.kept)
    press(page, "Export")
    assert pd.read_csv(download(page, "CSV", tmp_path))["proof"].tolist() == [proof.sentence]
    expect(visit(download(page, "HTML", tmp_path).as_uri()).locator(".claim")).to_have_text(proof.sentence)

    page.goto(app.url("explore?task=drums&target=2+kicks&surrogate=search&sampling=adaptive"))
    settle(page)
    expect(page.locator(".headline").first).to_contain_text(against.sentence)
    expect(page.locator(".alert.warning")).to_have_count(0)


def test_a_negligible_effect_is_faint_and_never_stable(visit, tmp_path):
    task = write_task(tmp_path / "task")
    write_model(task.parent, bias=40)  # so sure that no mask matters
    with serving(tmp_path / "home", "--task", task) as server:
        page = visit(server.url("explore"))
        expect(page.locator(".headline").first).to_contain_text("No evidence")
        expect(metric(page, "Steadiness")).to_have_text("–")
        expect(page.locator(".player path.proof")).to_have_count(0)
        assert 0 < max(float(rect.get_attribute("fill-opacity")) for rect in page.locator(OVERLAY).all()) < 0.15


def test_a_star_keeps_its_picture_after_retraining_until_it_is_updated(visit, tmp_path, monkeypatch):
    task = write_task(tmp_path / "task")
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    with serving(tmp_path / "home", "--task", task) as server:
        page = visit(server.url("explore"))
        press(page, "Star")
        press(page, "Save star")
        [first] = read_stars().values()
        assert first.snapshot.proof and page.locator(".player").count() == 1
        write_model(task.parent, bias=7)
        page.reload()
        settle(page)
        expect(page.locator(".player .claim")).to_have_text(first.snapshot.proof.sentence)
        press(page, "Starred")
        page.get_by_role("textbox", name="Note").fill("only a note")
        press(page, "Save star")
        assert list(read_stars().values()) == [first._replace(note="only a note")]
        page.keyboard.press("Escape")
        press(page, "Update the star")
        expect(page.locator(".player")).to_have_count(1)
        [second] = read_stars().values()
        assert second.note == "only a note" and not second.snapshot.shows_the_same(first.snapshot)
