import inspect

import numpy as np
import pytest

import earmark
from tests.helpers import RATE, ROOT, noise


def example(name, needs):
    pytest.importorskip(needs, reason=f"the example needs {needs}")
    return earmark.load_model(f"{ROOT}/examples/{name}.py:model")


def test_the_pytorch_module_and_its_training_mode():
    model, torch = example("pytorch_module", "torch"), pytest.importorskip("torch")
    expected, network = earmark.explain(model, noise(1), target="bass"), inspect.unwrap(model.fn).train()
    assert not expected.flat
    as_it_is = earmark.Model(network, RATE, "logits")
    assert np.allclose(earmark.explain(as_it_is, noise(1), target=1).importance, expected.importance)
    behind_a_function = earmark.Model(lambda batch: network(torch.from_numpy(batch)), RATE, "logits")
    for seed in range(10):  # dropout moves this model's score by under 1 %
        torch.manual_seed(seed)
        with pytest.raises(earmark.EarmarkError, match="training mode"):
            earmark.explain(behind_a_function, noise(1))


def test_the_pipeline_hears_the_whistle():
    audio = noise(3, level=0.02)
    audio[RATE : RATE + 8000] += 0.2 * np.sin(2 * np.pi * 2000 * np.arange(8000) / RATE)
    result = earmark.explain(example("sklearn_pipeline", "librosa"), audio)
    assert result.target_name == "whistle" and earmark.auc(result, [(1, 1.5)]) > 0.95


def test_grad_cam_on_a_log_mel_network_lands_at_the_whistles_pitch():
    pytest.importorskip("captum", reason="needs the bench extra")
    model, audio = example("grad_cam", "librosa"), noise(3, level=0.02)
    audio[RATE : RATE + 8000] += 0.2 * np.sin(2 * np.pi * 1000 * np.arange(8000) / RATE)
    options = {"explainer": f"{ROOT}/examples/grad_cam.py:grad_cam", "target": "whistle"}
    tiles = earmark.explain(model, audio, over="time-frequency", **options)
    assert tiles.recognised and earmark.share_inside(tiles, [earmark.Event(0.95, 1.55, low=900, high=1100)]) > 0.95
    assert earmark.auc(earmark.explain(model, audio, **options), [(1, 1.5)]) == 1


def test_silero_hears_the_speech(real_data):
    audio = noise(4, level=0.002)
    audio[RATE : 2 * RATE] += earmark.load_audio(real_data / "recordings/speech/4088-158077-0018.flac", start=2, end=3)
    assert earmark.auc(earmark.explain(example("silero", "silero_vad"), audio), [(1, 2)]) > 0.9
