import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import earmark
from earmark.figures.snapshots import live_snapshot
from earmark.methods import halving
from earmark.views import stars
from earmark.views.catalog import Catalog
from earmark.views.stars import Star
from earmark.views.view import View
from tests.helpers import AWKWARD, ROOT, noise, write_model, write_wav

VIEW = View(task="drums", clip="drums-001")


def notes():
    return {view: star.note for view, star in stars.read_stars().items()}


def star_now(catalog, view):
    [shown] = catalog.assessed([view])
    stars.save_star(view, "kept", snapshot=(snapshot := live_snapshot(shown.proved())))
    return snapshot


def test_stars_from_many_tabs_at_once_are_all_kept():
    views = [VIEW.model_copy(update={"seed": seed}) for seed in range(30)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda view: stars.save_star(view, AWKWARD), views))
    stars.remove_star(views[0])
    assert notes() == dict.fromkeys(views[1:], AWKWARD)


def test_importing_loses_no_note_and_repeats_none():
    stars.save_star(VIEW, "mine")
    for _ in range(2):
        stars.add_stars(stars.parse_stars(stars.dump_stars({VIEW: Star("theirs")}), "theirs.json"))
    assert notes() == {VIEW: "mine\ntheirs"}


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data.replace(b'"format": 3', b'"format": 4')])
def test_a_damaged_or_newer_file_is_reported_and_left_alone(damage):
    stars.save_star(VIEW, "precious")
    stars.stars_path().write_bytes(damaged := damage(stars.stars_path().read_bytes()))
    with pytest.raises(earmark.EarmarkError, match="left as it is"):
        stars.save_star(VIEW, "new")
    assert stars.stars_path().read_bytes() == damaged


def test_a_full_disk_keeps_the_earlier_stars(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    stars.save_star(VIEW, "first")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(earmark.EarmarkError, match="No space left"):
        stars.save_star(VIEW, "second")
    assert notes() == {VIEW: "first"} and not list(stars.stars_path().parent.glob(".*draft"))


def test_format_1_opens():
    view = View(task="drums", clip="drums-002", mask="noise", sampling="pooled", surrogate="rf", samples=300, seed=4)
    assert stars.read_stars(ROOT / "tests/fixtures/stars-format-1.json") == {view: Star("A note.")}


def test_notes_keep_their_repeated_lines_and_another_tabs_words():
    stars.save_star(VIEW, note := "boom\n\nboom\n")
    stars.add_stars({VIEW: Star()})
    stars.add_stars({VIEW: Star(note)})
    assert notes() == {VIEW: note}
    stars.save_star(VIEW, "from a tab that saw no note", replacing="")
    assert notes() == {VIEW: f"{note}\nfrom a tab that saw no note"}
    stars.save_star(VIEW, "rewritten", replacing=stars.read_stars()[VIEW].note)
    assert notes() == {VIEW: "rewritten"}


def test_one_example_that_was_starred_twice_becomes_one_with_both_notes():
    view = {"task": "drums", "clip": "a", "sampling": "pooled", "surrogate": "lr"}
    twice = [{"view": view, "note": "first"}, {"view": view | {"samples": 3000, "model": "drums"}, "note": "second"}]
    assert stars.parse_stars(json.dumps({"format": 1, "stars": twice}).encode(), "") == {
        View(**view): Star("first\nsecond")
    }


def test_a_changed_model_file_is_loaded_again(task_file):
    catalog = Catalog([task_file])
    assert catalog.model("mine") is catalog.model("mine")
    write_model(task_file.parent, name="renamed")
    assert catalog.model("mine").classes == ("quiet", "renamed")


def test_format_2_keeps_its_views_and_notes_and_is_explained_anew(tmp_path):
    opened = stars.read_stars(path := ROOT / "tests/fixtures/stars-format-2.json")
    assert opened == {VIEW: Star("With the earlier default."), VIEW.changed(over="time-frequency", seed=2): Star()}
    earmark.export_stars(tmp_path / "old.csv", stars=path)
    assert pd.read_csv(tmp_path / "old.csv")["note"][0] == "With the earlier default."


def test_format_3_opens_with_its_numbers():
    [star] = stars.read_stars(ROOT / "tests/fixtures/stars-format-3.json").values()
    assert len(star.snapshot.importance) == 48 and star.snapshot.proof.verdict == "confirmed"


@pytest.mark.parametrize("over", ["time", "time-frequency"])
def test_a_star_keeps_its_numbers_when_the_method_or_the_model_changes(over, task_file, tmp_path, monkeypatch):
    def exported():
        earmark.export_stars(tmp_path / "stars.html", tasks=[task_file])
        return (tmp_path / "stars.html").read_bytes()

    view = View(task="mine", clip="a", over=over)
    first, before = star_now(Catalog([task_file]), view), exported()
    assert stars.read_stars()[view].snapshot == first and first.proof.sentence[:4].encode() in before
    assert str(task_file.parent) not in stars.stars_path().read_text("utf-8")
    monkeypatch.setattr(halving, "FLOOR", 1)
    write_model(task_file.parent, bias=9)
    second = star_now(Catalog([task_file]), view)
    assert not second.shows_the_same(first) and exported() == before
    stars.update_star(view, second)
    assert exported() != before and notes() == {view: "kept"}


def test_a_star_is_not_drawn_over_another_sound(task_file, tmp_path):
    star_now(Catalog([task_file]), View(task="mine", clip="a"))
    write_wav(task_file.parent / "audio/a.wav", noise(2))
    with pytest.raises(earmark.EarmarkError, match="sound of a has changed"):
        earmark.export_stars(tmp_path / "stars.pdf", tasks=[task_file])
