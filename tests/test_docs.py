"""Runs each page's `sh` and `python` blocks in order. A block that opens with `# file: NAME` is saved instead."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from earmark.cli import app
from earmark.tasks.task_file import TaskFile
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, request):
    if page.name == "long-recordings.md":
        for file in request.getfixturevalue("birdnet_files"):
            (tmp_path / file.name).symlink_to(file.resolve())
        (tmp_path / "dawn.flac").symlink_to(request.getfixturevalue("real_data") / "recordings/birds/dawn_60s.flac")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    (tmp_path / "data").symlink_to(ROOT / "data")
    for language, code in blocks(page):
        if name := re.match(r"# file: (\S+)", code):
            (tmp_path / name[1]).write_text(code, encoding="utf-8")
            continue
        program = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run([*program, code], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", [*PAGES, *(ROOT / "data/models").glob("*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_and_task_key_is_documented():
    def options(command):
        nested = (option for child in getattr(command, "commands", {}).values() for option in options(child))
        return {*nested, *(parameter.opts[0] for parameter in command.params if parameter.opts[0].startswith("--"))}

    reference, formats = ((ROOT / "docs" / name).read_text("utf-8") for name in ("reference.md", "formats.md"))
    named = set(re.findall(r"--[a-z-]+", reference.replace("--no-", "--")))
    assert options(typer.main.get_command(app)) - named == set()
    assert [key for key in TaskFile.model_fields if f"`{key}`" not in formats] == []
