"""Two kinds of small classifier that train in seconds. Each is saved in a folder, and its spec is returned."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.base.arrays import Waveform
from earmark.reading.spectrogram import mel_decibels
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Rng

STEPS, BATCH = 300, 24
Examples = Sequence[tuple[Waveform, int]]
LINEAR_SOURCE = """
import json, sys
from pathlib import Path
import numpy as np
import earmark
sys.path.insert(0, {root!r})
from benchmarks.small_models import statistics

weights, bias = map(np.array, json.loads(Path(__file__).with_name("weights.json").read_text()))
def logits(batch):
    return np.array([statistics(audio) for audio in batch]) @ weights + bias
model = earmark.Model(logits, 16000, "logits", classes={classes!r})
"""


def train_network(examples: Examples, classes: list[str], rng: Rng, folder: Path) -> str:
    """The bundled models' convolutional network."""
    import torch

    from training import fitting
    from training.networks import Detector

    torch.manual_seed(int(rng.integers(2**31)))
    network = Detector(len(classes), dropout=0.1)
    with torch.no_grad():
        bands = [network.frames[0](torch.from_numpy(audio[None]))[0] for audio, _ in examples]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS, pct_start=0.15)
    for _ in range(STEPS):
        drawn = rng.integers(len(examples), size=BATCH)
        lengths = torch.tensor([bands[index].shape[1] for index in drawn])
        filled = [
            torch.nn.functional.pad(bands[index], (0, int(lengths.max()) - bands[index].shape[1])) for index in drawn
        ]
        scores = network.frames[1:](torch.stack(filled))
        beyond = 4 * torch.arange(scores.shape[2]) >= lengths[:, None, None]
        logits = scores.masked_fill(beyond, -torch.inf).logsumexp(dim=2)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, torch.tensor([examples[index][1] for index in drawn])).backward()
        optimiser.step()
        schedule.step()
    with warnings.catch_warnings(action="ignore"):
        fitting.export(network, "model", classes, folder=folder)
    return "model.onnx"


def statistics(audio: Waveform) -> np.ndarray:
    """Each mel band's mean, spread, lowest and highest level; and the clip's level, offset and length."""
    level = 10 * np.log10(np.mean(audio**2) + 1e-12)
    bands = mel_decibels(audio, SAMPLE_RATE, hop=512, bands=32) + level
    extremes = np.quantile(bands, [0.05, 0.99], axis=1).ravel()
    return np.concatenate([bands.mean(axis=1), bands.std(axis=1), extremes, [level, audio.mean(), len(audio)]])


def train_regression(examples: Examples, classes: list[str], rng: Rng, folder: Path) -> str:
    """A logistic regression on those statistics."""
    from sklearn.linear_model import LogisticRegression

    drawn = rng.permutation(len(examples))[: len(examples) * 9 // 10]
    table = np.array([statistics(examples[index][0]) for index in drawn])
    centre, scale = table.mean(axis=0), table.std(axis=0) + 1e-3
    scale[-1] += SAMPLE_RATE / 10  # where all clips are equally long
    fitted = LogisticRegression(C=0.3, max_iter=2000).fit(
        (table - centre) / scale, [examples[index][1] for index in drawn]
    )
    weights = (fitted.coef_ / scale).T
    (folder / "weights.json").write_text(
        json.dumps([weights.tolist(), (fitted.intercept_ - centre @ weights).tolist()])
    )
    (folder / "model.py").write_text(LINEAR_SOURCE.format(root=str(Path(__file__).parents[1]), classes=classes))
    return "model.py:model"


TRAINERS = {"network": train_network, "regression": train_regression}
