"""Small graphs in the shapes of BirdNET and YAMNet, built from the format's own schema."""

import numpy as np
import pytest

import earmark
from tests.helpers import RATE, noise

schema = pytest.importorskip("ai_edge_litert.schema_py_generated", reason="needs the tflite extra")
flatbuffers = pytest.importorskip("flatbuffers")
FRAME = 1600
WEIGHTS = np.random.default_rng(0).standard_normal((3, FRAME)).astype(np.float32)


def filled(thing, **fields):
    for name, value in fields.items():
        setattr(thing, name, value)
    return thing


def write_graph(path, shape, frame=FRAME):
    """It cuts its input into frames, and returns their squares (as an embedding) and three scores for each."""
    weights = np.resize(WEIGHTS, (3, frame))
    constants = [None, np.array([-1, frame], np.int32), weights]
    buffers = [
        filled(schema.BufferT(), data=None if each is None else each.view(np.uint8).ravel()) for each in constants
    ]

    def tensor(name, sizes, buffer=0, kind=schema.TensorType.FLOAT32):
        sizes = {"shape": [abs(size) for size in sizes], "shapeSignature": sizes}
        return filled(schema.TensorT(), name=name, buffer=buffer, type=kind, **sizes)

    tensors = [
        tensor("waveform", shape),
        tensor("shape", [2], 1, schema.TensorType.INT32),
        tensor("frames", [-1, frame]),
    ]
    tensors += [tensor("Identity_1", [-1, frame]), tensor("weights", [3, frame], 2), tensor("Identity", [-1, 3])]
    kinds, options = schema.BuiltinOperator, schema.BuiltinOptions
    steps = [
        (kinds.RESHAPE, [0, 1], 2, options.ReshapeOptions, schema.ReshapeOptionsT()),
        (kinds.MUL, [2, 2], 3, options.MulOptions, schema.MulOptionsT()),
        (kinds.FULLY_CONNECTED, [3, 4, -1], 5, options.FullyConnectedOptions, schema.FullyConnectedOptionsT()),
    ]
    operators = [
        filled(
            schema.OperatorT(),
            opcodeIndex=index,
            inputs=inputs,
            outputs=[output],
            builtinOptionsType=kind,
            builtinOptions=own,
        )
        for index, (_, inputs, output, kind, own) in enumerate(steps)
    ]
    codes = [filled(schema.OperatorCodeT(), builtinCode=step[0], deprecatedBuiltinCode=step[0]) for step in steps]
    graph = filled(schema.SubGraphT(), tensors=tensors, inputs=[0], outputs=[3, 5], operators=operators)
    builder = flatbuffers.Builder()
    builder.Finish(
        filled(schema.ModelT(), version=3, operatorCodes=codes, subgraphs=[graph], buffers=buffers).Pack(builder),
        b"TFL3",
    )
    path.write_bytes(builder.Output())
    return path


@pytest.mark.parametrize("shape", [[-1, FRAME], [1, FRAME], [FRAME]], ids=["BirdNET", "one clip", "YAMNet, fixed"])
def test_a_fixed_window(tmp_path, shape):
    model = earmark.load_model(
        write_graph(tmp_path / "m.tflite", shape), sample_rate=RATE, outputs="log-odds", classes=list("abc")
    )
    batch = np.stack([noise(0.1, seed) for seed in range(5)])
    assert model.max_samples == FRAME
    np.testing.assert_allclose(model(batch), batch**2 @ WEIGHTS.T, atol=1e-4)
    np.testing.assert_array_equal(model(batch[3:4]), model(batch)[3:4])


def test_yamnets_frames_of_any_length_with_its_class_map(tmp_path):
    (tmp_path / "map.csv").write_text('index,mid,display_name\n0,/m/1,Speech\n1,/m/2,"Child speech, kid"\n2,/m/3,Dog\n')
    path, said = write_graph(tmp_path / "m.tflite", [-1]), {"sample_rate": RATE, "outputs": "log-odds"}
    model = earmark.load_model(path, classes=tmp_path / "map.csv", pool="mean", **said)
    assert model.classes == ("Speech", "Child speech, kid", "Dog")
    for audio in (noise(1), noise(0.3), noise(1, 1)):
        np.testing.assert_allclose(
            model(audio[None])[0], (audio.reshape(-1, FRAME) ** 2 @ WEIGHTS.T).mean(axis=0), atol=1e-4
        )
    with pytest.raises(earmark.EarmarkError, match="several outputs"):
        earmark.load_model(path, pool="mean", **said)


def test_what_is_no_graph_or_takes_no_waveform_is_refused(tmp_path):
    (tmp_path / "broken.tflite").write_bytes(b"not a graph at all")
    for path, cause in (
        (tmp_path / "broken.tflite", "Cannot load"),
        (write_graph(tmp_path / "m.tflite", [1, 96, 64], 64), "not waveforms"),
    ):
        with pytest.raises(earmark.EarmarkError, match=cause):
            earmark.load_model(path, sample_rate=RATE, outputs="logits")
