"""Earmark's dependencies must not report their use. Each test runs a fresh process, in an empty home folder."""

import os
import subprocess
import sys

import pytest

from earmark.base.folders import data_folder
from tests.helpers import command


@pytest.fixture
def home(tmp_path):
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


def run_as_a_new_user(home, arguments):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "EARMARK_HOME": os.environ["EARMARK_HOME"]}
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=True).stdout


def test_an_onnx_model_leaves_no_device_id_or_queued_events(home):
    run_as_a_new_user(home, command("explain", data_folder() / "clips/drums/drums-001.flac", "--model", "drums"))
    assert list(home.rglob("*")) == []


def test_the_hub_is_told_not_to_report(home):
    pytest.importorskip("huggingface_hub", reason="needs the hf extra")
    code = "import earmark; from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    assert run_as_a_new_user(home, [sys.executable, "-c", code]).strip() == "True"
