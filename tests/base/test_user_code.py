import importlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import earmark
from tests.helpers import RATE

WAYS_TO_IMPORT = {
    "at the top": ("net.py", "import net\ndef score(batch): return net.GAIN * batch[:, 0]"),
    "when called": ("net.py", "def score(batch):\n    import net\n    return net.GAIN * batch[:, 0]"),
    "a package": ("nets/deep.py", "from nets.deep import GAIN\ndef score(batch): return GAIN * batch[:, 0]"),
    "its own path": (
        "src/net.py",
        "import pathlib, sys\nsys.path.append(str(pathlib.Path(__file__).parent / 'src'))\n"
        "import net\ndef score(batch): return net.GAIN * batch[:, 0]",
    ),
}


def load(folder, way, gain):
    neighbour, source = WAYS_TO_IMPORT[way]
    (folder / neighbour).parent.mkdir(parents=True, exist_ok=True)
    (folder / neighbour).write_text(f"GAIN = {gain}")
    (folder / "m.py").write_text(source)
    return earmark.load_model(f"{folder}/m.py:score", outputs="logits", sample_rate=RATE)


@pytest.mark.parametrize("way", WAYS_TO_IMPORT)
def test_two_models_each_keep_their_own_neighbours(tmp_path, way):
    path, models = list(sys.path), [load(tmp_path / str(gain), way, gain) for gain in (3, 5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda model: model(np.ones((1, 5))).item(), models * 20)) == [3, 5] * 20
    assert sys.path == path and not {"net", "nets"} & sys.modules.keys()


def test_the_programs_own_module_of_that_name_is_left_alone(tmp_path, monkeypatch):
    (tmp_path / "net.py").write_text("GAIN = 1")
    monkeypatch.syspath_prepend(tmp_path)
    own = importlib.import_module("net")
    try:
        assert load(tmp_path / "model", "when called", 7)(np.ones((1, 5))) == 7
        assert sys.modules["net"] is own
    finally:
        del sys.modules["net"]


def test_an_edited_neighbour_is_read_again(tmp_path):
    assert [load(tmp_path, "at the top", gain)(np.ones((1, 5))) for gain in (3, 40)] == [3, 40]


EXPLAINER = """
import numpy as np
POWER = 2
TABLE = np.arange(3)
def helper(audio): return audio**POWER
class Scale:
    def __init__(self): self.by = 3
    def apply(self, values): return values * self.by
scale = Scale()
def mine(model, audio, target, steps=5):
    import late
    return scale.apply(helper(audio)) + TABLE[0]
"""


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("POWER = 2", "POWER = 4", True),
        ("arange(3)", "arange(1, 4)", True),
        ("audio**POWER", "abs(audio)**POWER", True),
        ("self.by = 3", "self.by = 4", True),
        ("values * self.by", "values / self.by", True),
        ("steps=5", "steps=6", True),
        ("LATE = 1", "LATE = 2", True),
        ("def mine", "# a comment\n\ndef another(model, audio, target): return 1\ndef mine", False),
    ],
)
def test_an_explainers_digest_follows_the_code_that_it_uses(tmp_path, old, new, changes):
    def digest(replaced):
        (tmp_path / "f.py").write_text(EXPLAINER.replace(old, replaced))
        (tmp_path / "late.py").write_text("LATE = 1".replace(old, replaced))
        code = "from earmark.explaining.own_explainer import as_explainer; print(as_explainer('f.py:mine').method.code)"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    assert (digest(old) != digest(new)) == changes
