"""The training loop and the ONNX export that all recipes share."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from earmark.base.arrays import Waveform
from earmark.tasks.drums.synthesizer import SAMPLE_RATE

MODELS = Path(__file__).parents[1] / "data" / "models"
Batch = tuple[Waveform, Sequence[int] | np.ndarray]  # with a class for each clip, or a 0 or 1 for each class


def fit(network: nn.Module, next_batch: Callable[[], Batch], *, steps: int, report: Callable[[], str]) -> None:
    """Minimise cross-entropy on clip labels. `report` describes the network on development data."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.15)
    for step in range(1, steps + 1):
        audio, labels = next_batch()
        logits = network.train()(torch.from_numpy(audio))
        optimiser.zero_grad()
        _loss(logits, torch.tensor(labels)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        if step % (steps // 10) == 0:
            network.eval()
            print(f"step {step}: {report()}", flush=True)


def _loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    if labels.ndim == 2:
        return nn.functional.binary_cross_entropy_with_logits(logits, labels)
    if logits.shape[1] == 1:
        logits = nn.functional.pad(logits, (1, 0))  # a lone column is log-odds against zero
    return nn.functional.cross_entropy(logits, labels)


@torch.no_grad()
def accuracy(network: nn.Module, examples: Sequence[tuple[Waveform, int]]) -> float:
    outputs = [network(torch.from_numpy(audio[None]))[0] for audio, _ in examples]
    predicted = [int(logits.argmax() if len(logits) > 1 else logits[0] > 0) for logits in outputs]
    return float(np.mean(np.equal(predicted, [label for _, label in examples])))


def export(
    network: nn.Module, name: str, classes: Sequence[str], outputs: str = "logits", folder: Path = MODELS
) -> None:
    path = folder / f"{name}.onnx"
    torch.onnx.export(
        network.eval(),
        (torch.zeros(2, SAMPLE_RATE + 1),),
        path,
        input_names=["audio"],
        output_names=["logits"],
        dynamic_axes={"audio": {0: "batch", 1: "samples"}, "logits": {0: "batch"}},
        dynamo=False,
    )
    model = onnx.load(path)
    about = {"sample_rate": str(SAMPLE_RATE), "outputs": outputs, "classes": json.dumps(list(classes))}
    onnx.helper.set_model_props(model, about)
    onnx.save(model, path)
