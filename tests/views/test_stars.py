import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import earmark
from earmark.views import stars
from earmark.views.catalog import Catalog
from earmark.views.view import View
from tests.helpers import AWKWARD, ROOT, write_model

VIEW = View(task="drums", clip="drums-001")


def test_stars_from_many_tabs_at_once_are_all_kept():
    views = [VIEW.model_copy(update={"seed": seed}) for seed in range(30)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda view: stars.save_star(view, AWKWARD), views))
    stars.remove_star(views[0])
    assert stars.read_stars() == dict.fromkeys(views[1:], AWKWARD)


def test_importing_loses_no_note_and_repeats_none():
    stars.save_star(VIEW, "mine")
    for _ in range(2):
        stars.add_stars(stars.parse_stars(stars.dump_stars({VIEW: "theirs"}), "theirs.json"))
    assert stars.read_stars() == {VIEW: "mine\ntheirs"}


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda data: data.replace(b'"format": 2', b'"format": 3')])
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
    assert stars.read_stars() == {VIEW: "first"} and not list(stars.stars_path().parent.glob(".*draft"))


def test_format_1_opens():
    view = View(task="drums", clip="drums-002", mask="noise", sampling="pooled", surrogate="rf", samples=300, seed=4)
    assert stars.read_stars(ROOT / "tests/fixtures/stars-format-1.json") == {view: "A note."}


def test_notes_keep_their_repeated_lines_and_another_tabs_words():
    stars.save_star(VIEW, note := "boom\n\nboom\n")
    stars.add_stars({VIEW: ""})
    stars.add_stars({VIEW: note})
    assert stars.read_stars() == {VIEW: note}
    stars.save_star(VIEW, "from a tab that saw no note", replacing="")
    assert stars.read_stars() == {VIEW: f"{note}\nfrom a tab that saw no note"}
    stars.save_star(VIEW, "rewritten", replacing=stars.read_stars()[VIEW])
    assert stars.read_stars() == {VIEW: "rewritten"}


def test_one_example_that_was_starred_twice_becomes_one_with_both_notes():
    view = {"task": "drums", "clip": "a", "sampling": "pooled", "surrogate": "lr"}
    twice = [{"view": view, "note": "first"}, {"view": view | {"samples": 3000, "model": "drums"}, "note": "second"}]
    assert stars.parse_stars(json.dumps({"format": 1, "stars": twice}).encode(), "") == {View(**view): "first\nsecond"}


def test_a_changed_model_file_is_loaded_again(task_file):
    catalog = Catalog([task_file])
    assert catalog.model("mine") is catalog.model("mine")
    write_model(task_file.parent, name="renamed")
    assert catalog.model("mine").classes == ("quiet", "renamed")
