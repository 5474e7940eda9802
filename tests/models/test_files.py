import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import earmark
from tests.helpers import RATE, noise, write_model


def write_onnx(path, shape, **said):
    """Its one score is the sum of the squared samples."""
    node = helper.make_node("ReduceSumSquare", ["x"], ["y"], axes=list(range(1, len(shape))) or [0], keepdims=0)
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, size)] for name, size in (("x", shape), ("y", None))
    )
    model = helper.make_model(
        helper.make_graph([node], "g", inputs, outputs), opset_imports=[helper.make_opsetid("", 13)], ir_version=8
    )
    helper.set_model_props(model, said)
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("shape", [["b", "t"], [1, "t"], [4, "t"], ["b", 1, "t"], ["t"], ["b", 2 * RATE]])
def test_onnx_input_shapes(tmp_path, shape):
    model = earmark.load_model(write_onnx(tmp_path / "m.onnx", shape), outputs="log-odds", sample_rate=RATE)
    batch = np.stack([noise(1, seed) for seed in range(6)])
    np.testing.assert_allclose(model(batch), (batch**2).sum(axis=1, keepdims=True), rtol=1e-4)
    assert model.max_samples == (2 * RATE if shape[-1] != "t" else None)


def test_onnx_metadata_is_used_and_asked_for_where_absent(tmp_path):
    said = write_onnx(tmp_path / "said.onnx", ["b", "t"], sample_rate="8000", outputs="log-odds", classes='["a"]')
    model = earmark.load_model(said)
    assert (model.sample_rate, model.outputs, model.classes) == (8000, "log-odds", ("a",))
    with pytest.raises(earmark.EarmarkError, match="takes 8000 Hz"):
        earmark.load_model(said, sample_rate=RATE)
    with pytest.raises(earmark.EarmarkError, match="--outputs"):
        earmark.load_model(write_onnx(tmp_path / "mute.onnx", ["b", "t"]))
    with pytest.raises(earmark.EarmarkError, match="computes its features"):
        earmark.load_model(write_onnx(tmp_path / "mel.onnx", ["b", 64, "t"]))


def test_a_python_file_may_import_its_neighbours_and_they_count_in_its_digest(tmp_path):
    (tmp_path / "gain_table.py").write_text("GAIN = 3")
    (tmp_path / "m.py").write_text("from gain_table import GAIN\ndef score(batch): return GAIN * batch[:, 0]")
    first = earmark.load_model(f"{tmp_path}/m.py:score", outputs="logits", sample_rate=RATE)
    (tmp_path / "gain_table.py").write_text("GAIN = 40")
    assert first(np.ones((1, 5))) == 3
    assert first.digest != earmark.load_model(f"{tmp_path}/m.py:score", outputs="logits", sample_rate=RATE).digest


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("drum", "Unknown model 'drum'.*'drums'"),
        ("gone.onnx", "does not exist"),
        ("junk.onnx", "Cannot load"),
        ("model.py:nope", "no function or Model named 'nope'.*'model'"),
        ("model.py:loud", "--outputs"),
        ("broken.py:f", "SyntaxError"),
        ("script.py:f", "exits when imported"),
    ],
)
def test_a_bad_spec_is_named(tmp_path, monkeypatch, spec, cause):
    monkeypatch.chdir(write_model(tmp_path).parent)
    (tmp_path / "script.py").write_text("raise SystemExit(2)")
    for name in ("junk.onnx", "broken.py"):
        (tmp_path / name).write_text("not ( a model")
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.load_model(spec)
