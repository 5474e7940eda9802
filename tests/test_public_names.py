import ast
import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import earmark
from earmark import for_pages
from tests.helpers import DRUM_CLIP, DRUM_LABELS, ROOT


@pytest.mark.parametrize("name", earmark.__all__)
def test_each_has_an_example_that_runs(name, drums, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    given = {"earmark": earmark, "np": np, "Path": Path, "model": drums, "audio": earmark.load_audio(DRUM_CLIP)}
    given["kicks"] = earmark.load_events(DRUM_LABELS, clip=DRUM_CLIP, label="kick")
    test = doctest.DocTestParser().get_doctest(getattr(earmark, name).__doc__, given, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(test)[:2]
    assert attempted and not failed


@pytest.mark.parametrize("name", [name for name in earmark.__all__ if not name.endswith(("Error", "Metric"))])
def test_each_describes_its_parameters(name):
    thing = getattr(earmark, name)
    entries = re.findall(r"^(\w[\w, ]*?)(?: : .*)?\n    \S", inspect.getdoc(thing), re.MULTILINE)
    described = {parameter for entry in entries for parameter in entry.split(", ")}
    internal = {"picks_one_class", "looks_like_probabilities", "margins", "remarks", "own_band", "repeat"}
    assert set(inspect.signature(thing).parameters) - described - internal == set()


def test_the_reference_lists_each():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in earmark.__all__ if f"`{name}`" not in reference] == []


def test_pages_use_all_of_their_surface_and_nothing_else():
    nodes = [node for path in (ROOT / "pages").rglob("*.py") for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("earmark")]
    assert {node.module for node in imports} | {m for m in modules if m.startswith("earmark")} == {"earmark.for_pages"}
    assert {alias.name for node in imports for alias in node.names} == set(for_pages.__all__)
