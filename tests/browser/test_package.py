"""Earmark as installed outside the checkout. Its dependencies are borrowed from this environment."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.driver import OVERLAY, serving
from tests.helpers import DRUM_CLIP, ROOT


@pytest.mark.parametrize("source", [str(ROOT), f"git+{ROOT.as_uri()}"], ids=["folder", "git URL"])
def test_the_installed_wheel_works_from_any_folder(visit, tmp_path, source):
    if source.startswith("git") and not (ROOT / ".git").exists():
        pytest.skip("this copy is no git checkout")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"earmark"}

    venv.create(env := tmp_path / "env")
    subprocess.run([*pip, "--python", env / "bin/python", "install", "--no-deps", wheel], check=True)
    [site] = env.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [env / "bin/python", "-c", "import earmark.base.folders as m; print(m.app_folder())"]
    assert Path(subprocess.check_output(where, cwd=tmp_path, text=True).strip()) == site / "earmark/_app"

    explain = [env / "bin/earmark", "explain", DRUM_CLIP, "--model", "drums", "--json"]
    assert json.loads(subprocess.check_output(explain, cwd=tmp_path))["target"] == 3
    with serving(tmp_path / "home", command=(str(env / "bin/earmark"), "app", "--port")) as server:
        expect(visit(server.url()).locator(OVERLAY).first).to_be_visible()
        expect(visit(server.url("rankings")).locator(".headline")).to_contain_text("50 clips")
