import numpy as np
import pytest

import earmark
from earmark.explaining.queries import Queries
from earmark.methods.masks import MASKS
from earmark.reading.clip import Clip
from earmark.reading.tiling import Tiling
from tests.helpers import RATE, noise

torch = pytest.importorskip("torch", reason="needs PyTorch")
BATCH = np.stack([noise(1, seed) for seed in range(3)])


def network():
    nn = torch.nn
    layers = [
        nn.Unflatten(1, (1, -1)),
        nn.Conv1d(1, 4, 400, 400),
        nn.BatchNorm1d(4),
        nn.Dropout(),
        nn.AdaptiveMaxPool1d(1),
    ]
    return nn.Sequential(*layers, nn.Flatten())


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_module_runs_as_it_is_and_is_left_as_it_was(dtype):
    module = network().to(dtype)
    before = {name: value.clone() for name, value in module.state_dict().items()}
    model = earmark.load_model(module, sample_rate=RATE, outputs="log-odds")
    assert not earmark.explain(model, noise(1)).flat
    found = model(BATCH)
    assert all(part.training for part in module.modules())
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    np.testing.assert_array_equal(found, module.eval()(torch.tensor(BATCH, dtype=dtype)).detach())


def test_a_module_in_a_file_also_serves_gradients(tmp_path):
    (tmp_path / "m.py").write_text("import torch\nnet = torch.nn.Linear(16000, 2)\n")
    model = earmark.load_model(f"{tmp_path}/m.py:net", sample_rate=RATE, outputs="logits")

    def gradient(model, audio, target):
        given = torch.tensor(audio[None], requires_grad=True)
        return torch.autograd.grad(model.fn(given)[0, target], given)[0]

    expected = model.fn.weight[1].detach().numpy().reshape(10, -1).mean(axis=1)
    np.testing.assert_allclose(
        earmark.explain(model, noise(1), target=1, explainer=gradient).importance, expected, atol=1e-7
    )


def test_batches_shrink_until_they_fit_the_memory():
    class Small(torch.nn.Module):
        def __init__(self, most):
            super().__init__()
            self.most, self.failures = most, 0

        def forward(self, batch):
            if len(batch) > self.most:
                self.failures += 1
                raise torch.OutOfMemoryError("CUDA out of memory")
            return batch[:, :2]

    module, batch = Small(3), np.stack([noise(0.1, seed) for seed in range(20)])
    model = earmark.Model(module, RATE, "log-odds")
    for _ in range(2):
        np.testing.assert_array_equal(model(batch), batch[:, :2])
    assert module.failures == 3
    with pytest.raises(earmark.EarmarkError, match="OutOfMemoryError"):
        earmark.Model(Small(0), RATE, "log-odds")(batch)


@pytest.mark.parametrize("mask", MASKS)
@pytest.mark.parametrize("tiling", [None, Tiling(5, 300, 6000)], ids=["segments", "tiles"])
def test_copies_made_on_a_device_equal_numpys(mask, tiling):
    model = earmark.Model(network(), RATE, "log-odds", max_samples=2 * RATE, pad=True)
    clip = Clip.heard_by(model, noise(1.03), tiling=tiling)
    patterns = np.random.default_rng(0).random((6, clip.features)) < 0.6
    usual, moved = Queries(model, clip), Queries(model, clip)
    moved.device = torch.device("cpu")
    np.testing.assert_allclose(
        moved.masked_audio(mask, patterns, moved.device), usual.masked_audio(mask, patterns), atol=1e-6
    )
    np.testing.assert_allclose(moved.scores(mask, patterns, 0), usual.scores(mask, patterns, 0), atol=1e-4)
    # The meta device holds no numbers, but refuses to mix with the CPU just as a GPU does.
    assert usual.masked_audio(mask, patterns, torch.device("meta")).device.type == "meta"


def test_a_module_on_another_device_has_its_copies_made_there():
    model = earmark.Model(network().to("meta"), RATE, "log-odds")
    assert Queries(model, Clip.heard_by(model, noise(1))).device.type == "meta"
