"""Models as people export them: by frame, with several outputs, or with something undeclared."""

import librosa
import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser
from scipy.special import expit, softmax

import earmark
from earmark.base.errors import Question
from tests.helpers import RATE, kept, noise

WEIGHTS = np.array([40.0, -40, 5])
BATCH = np.stack([noise(2, seed) * np.linspace(0, seed + 1, 2 * RATE, dtype=np.float32) for seed in range(3)])


def by_frame(batch):
    return np.abs(batch).reshape(len(batch), -1, 800).mean(axis=2)[..., None] * WEIGHTS


def write_graph(path, takes, frames_shape, more_outputs=""):
    graph = parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 18]>
        g (float{takes} x) => (float[?] clipwise {more_outputs})
        <int64[{len(frames_shape)}] shape = {{{",".join(map(str, frames_shape))}}}, int64[1] last = {{-1}}>
        {{ f = Reshape(x, shape) a = Abs(f) embedding = ReduceMean(a, last) clipwise = MatMul(embedding, w) }}""")
    graph.graph.initializer.append(numpy_helper.from_array(WEIGHTS[None].astype(np.float32), "w"))
    for output in graph.graph.output:
        output.type.tensor_type.ClearField("shape")
    onnx.save(graph, path)
    return path


def load(path, **options):
    return earmark.load_model(path, sample_rate=RATE, outputs="log-odds", **options)


@pytest.mark.parametrize(("takes", "shape"), [("[n]", [-1, 800]), ("[1,n]", [-1, 800]), ("[b,n]", [0, -1, 800])])
@pytest.mark.parametrize("pool", ["mean", "max"])
def test_onnx_frames_are_pooled_as_the_user_says(tmp_path, takes, shape, pool):
    path = write_graph(tmp_path / "m.onnx", takes, shape)
    with pytest.raises(Question, match="--pool"):
        earmark.explain(load(path), BATCH[0])
    np.testing.assert_allclose(load(path, pool=pool)(BATCH), getattr(by_frame(BATCH), pool)(axis=1), rtol=1e-4)
    assert load(path, pool="mean").digest != load(path, pool="max").digest


def test_python_frames_in_any_arrangement():
    expected = by_frame(BATCH).max(axis=1)
    for fn, options in (
        (by_frame, {}),
        (lambda batch: by_frame(batch).transpose(0, 2, 1), {"classes": "abc"}),
        (lambda batch: by_frame(batch)[0], {"batch_size": 1}),
    ):
        np.testing.assert_allclose(earmark.Model(fn, RATE, "log-odds", pool="max", **options)(BATCH), expected)
    one_class = earmark.Model(lambda batch: by_frame(batch)[..., 0], RATE, "log-odds", pool="max")
    np.testing.assert_allclose(one_class(BATCH), expected[:, :1])


@pytest.mark.parametrize(
    ("fn", "pool", "cause"),
    [
        (lambda batch: by_frame(batch)[..., 0], None, "changes with the clip's length.*--pool"),
        (lambda batch: by_frame(batch)[..., :1], None, "--pool"),
        (lambda batch: by_frame(batch).transpose(0, 2, 1), "mean", r"\(batch, classes, frames\)"),
        (lambda batch: by_frame(batch).mean(axis=1), "mean", "no frames to pool"),
    ],
)
def test_frames_never_pass_for_classes_nor_classes_for_frames(fn, pool, cause):
    with pytest.raises(earmark.EarmarkError, match=cause):
        earmark.explain(earmark.Model(fn, RATE, "log-odds", pool=pool), BATCH[0])


def test_channels_last_and_an_output_chosen_by_name(tmp_path):
    expected = np.abs(BATCH).mean(axis=1, keepdims=True) * WEIGHTS
    np.testing.assert_allclose(load(write_graph(tmp_path / "l.onnx", "[b,n,1]", [0, -1]))(BATCH), expected, rtol=1e-4)
    path = write_graph(tmp_path / "two.onnx", "[b,n]", [0, -1], ", float[?] embedding")
    with pytest.raises(Question, match="--output-name.*'clipwise', 'embedding'"):
        load(path)
    np.testing.assert_allclose(load(path, output_name="clipwise")(BATCH), expected, rtol=1e-4)
    for returned, name in (({"a": BATCH, "b": expected}, "b"), ((BATCH, expected), 1)):
        with pytest.raises(Question):
            earmark.Model(lambda _, given=returned: given, RATE, "log-odds")(BATCH)
        model = earmark.Model(lambda _, given=returned: given, RATE, "log-odds", output_name=name)
        np.testing.assert_array_equal(model(BATCH), expected)


def test_external_weights_count_in_the_digest(tmp_path):
    graph = onnx.load(write_graph(tmp_path / "m.onnx", "[b,n]", [0, -1]))
    onnx.save(graph, tmp_path / "m.onnx", save_as_external_data=True, location="weights.bin", size_threshold=0)
    before = load(tmp_path / "m.onnx").digest
    (tmp_path / "weights.bin").write_bytes(np.float32([1, 2, 3]).tobytes())
    assert load(tmp_path / "m.onnx").digest != before


def level(batch):
    return np.abs(batch).mean(axis=1, keepdims=True) * WEIGHTS


def decibels(batch, **options):
    """On two axes, since from version 1 librosa takes each spectrogram of a stack alone."""
    power = np.abs(librosa.stft(batch, n_fft=256)) ** 2
    return librosa.power_to_db(power.reshape(len(batch), -1), **options).mean(axis=1)


@pytest.mark.parametrize(
    ("fn", "outputs"),
    [
        (lambda batch: level(batch / np.abs(batch).max()), "logits"),
        (lambda batch: expit(level(batch / np.abs(batch).max())[:, 0] - 20), "probabilities"),
        (lambda batch: decibels(batch, ref=np.max, top_db=None), "log-odds"),
        (decibels, "log-odds"),
    ],
)
def test_normalising_across_the_batch_is_caught_and_batches_of_one_cure_it(fn, outputs):
    with pytest.raises(earmark.EarmarkError, match="rest of the batch"):
        earmark.explain(earmark.Model(fn, RATE, outputs), noise(1))
    assert not earmark.explain(earmark.Model(fn, RATE, outputs, batch_size=1), noise(1), samples=20).flat


def test_probabilities_declared_as_logits():
    for fn in (lambda b: softmax(level(b), axis=1).astype(np.float16), lambda b: expit(np.tile(level(b), 5))):
        with pytest.raises(earmark.EarmarkError, match="Set `outputs` to 'probabilities'"):
            earmark.explain(earmark.Model(fn, RATE, "logits"), noise(1))
    few = earmark.explain(earmark.Model(lambda batch: expit(level(batch)), RATE, "logits"), noise(1))
    assert "between 0 and 1" in " ".join(few.notes)
    assert "between 0 and 1" not in " ".join(earmark.explain(earmark.Model(level, RATE, "logits"), noise(1)).notes)


def test_independent_classes_that_happen_to_add_up_to_one_stay_independent():
    def thirds(batch):
        return np.log(np.array([0.4, 0.3, 0.3]) / [0.6, 0.7, 0.7]) - (~kept(batch)).sum(axis=1, keepdims=True)

    for fn, outputs in ((thirds, "log-odds"), (lambda batch: expit(thirds(batch)), "probabilities")):
        model = earmark.Model(lambda batch, fn=fn: fn(batch * (np.abs(batch) > 1e-4)), RATE, outputs)
        assert not earmark.explain(model, noise(1), target=0).recognised
    assert earmark.explain(earmark.Model(thirds, RATE, "logits"), noise(1), target=0).recognised


def test_pairs_and_tensors_are_taken_as_they_come():
    torch = pytest.importorskip("torch", reason="needs the hf extra")
    weights, audio = torch.tensor(WEIGHTS, requires_grad=True), noise(1)
    expected = earmark.explain(earmark.Model(level, RATE, "log-odds"), audio).importance

    def rows(batch):
        return [torch.from_numpy(row).abs().mean() * weights for row in batch]

    for fn in (rows, lambda batch: torch.stack(rows(batch)).bfloat16()):
        for given in ((audio, RATE), torch.tensor(audio, requires_grad=True), torch.tensor(audio).bfloat16()):
            found = earmark.explain(earmark.Model(fn, RATE, "log-odds"), given).importance
            np.testing.assert_allclose(found, expected, rtol=0.02)
    with pytest.raises(earmark.EarmarkError, match="loaded at 22050 Hz"):
        earmark.explain(earmark.Model(level, RATE, "log-odds"), (audio, 22050))


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_nan_on_silence_suggests_the_noise_mask_which_works():
    model = earmark.Model(lambda batch: np.log(by_frame(batch)[..., 0]).mean(axis=1), RATE, "log-odds")
    with pytest.raises(earmark.EarmarkError, match="partly silent.*noise mask"):
        earmark.explain(model, noise(1))
    assert not earmark.explain(model, noise(1), mask="noise").flat


@pytest.mark.parametrize("typed", ["Thrush", "wood trush", "Hylocichla"])
def test_an_unknown_class_suggests_the_nearest_names(typed):
    names = [f"Avis {number}_Bird {number}" for number in range(6521)] + ["Hylocichla mustelina_Wood Thrush"]
    model = earmark.Model(lambda batch: np.tile(level(batch), 2174), RATE, "log-odds", classes=names)
    with pytest.raises(earmark.EarmarkError, match=r"nearest names are 'Hylocichla mustelina_Wood Thrush'\.$"):
        earmark.explain(model, noise(1), target=typed)
