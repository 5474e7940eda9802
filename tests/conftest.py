import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import earmark
from tests.helpers import write_task

settings.register_profile("earmark", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("earmark")


SLOW = ("browser/", "test_keeping_work", "test_bundled", "test_planted", "test_docs")
QUICK_AFTER_ALL = ("test_starting", "test_it_shows_what", "test_an_upload_with_labels")


def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in SLOW) and not any(part in item.nodeid for part in QUICK_AFTER_ALL):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def same_random_weights():
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


@pytest.fixture(scope="session")
def real_data():
    if "EARMARK_REAL_DATA" not in os.environ:
        pytest.skip("EARMARK_REAL_DATA does not name the folder of real recordings and annotations")
    return Path(os.environ["EARMARK_REAL_DATA"])


@pytest.fixture(scope="session")
def birdnet_files():
    pytest.importorskip("ai_edge_litert", reason="needs the tflite extra")
    if "EARMARK_BIRDNET" not in os.environ:
        pytest.skip("EARMARK_BIRDNET does not name the folder with BirdNET 2.4's model and labels")
    stem = Path(os.environ["EARMARK_BIRDNET"], "BirdNET_GLOBAL_6K_V2.4")
    return Path(f"{stem}_Model_FP32.tflite"), Path(f"{stem}_Labels.txt")


@pytest.fixture(scope="session")
def birdnet(birdnet_files):
    return earmark.load_model(birdnet_files[0], sample_rate=48000, outputs="log-odds", classes=birdnet_files[1])


@pytest.fixture(scope="session")
def drums():
    return earmark.load_model("drums")


@pytest.fixture(scope="session")
def drum_task():
    return earmark.load_task("drums")


@pytest.fixture
def task_file(tmp_path):
    return write_task(tmp_path / "task")
