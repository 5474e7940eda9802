"""A first look at a model, to catch the mistakes that would otherwise give a plausible but wrong explanation."""

import numpy as np

from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.models.model import Model

PROBE_QUERIES = 4
TRAINING_MODE = "It seems to be in training mode: call .eval() on a PyTorch module, or pass training=False."


def probe(model: Model, audio: Waveform) -> None:
    """Ask about the clip twice in one batch, beside another sound, and then alone. Done once for each model."""
    if model.probed:
        return
    together = model.raw_scores(np.stack([audio, 0.3 * audio[::-1], audio]))
    alone = model.raw_scores(audio[None].copy())
    if alone.shape[1] != together.shape[1]:
        raise EarmarkError("The model's number of columns changes with the batch. It must return (batch, classes).")
    if _differ(together[0], together[2]):
        raise EarmarkError(f"The model gives one clip different scores each time. {TRAINING_MODE}")
    if _differ(together[0], alone[0]):
        raise EarmarkError(
            f"The model's score for a clip depends on the rest of the batch. {TRAINING_MODE} "
            "If it normalises its input, do that for each clip alone."
        )
    if model.outputs != "probabilities" and together.shape[1] > 1:
        _check_not_normalised(model.outputs, together)
    model.probed = True


def _differ(first: Floats, second: Floats) -> bool:
    # Loose enough for reduced-precision GPU kernels, which vary with the batch size.
    return bool(np.abs(first - second).max() > 1e-4 + 5e-3 * np.abs(first).max())


def _check_not_normalised(outputs: str, scores: Floats) -> None:
    if scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-5):
        raise EarmarkError(
            f"The model is declared to return {outputs}, but its scores are positive and add up to 1. "
            "Set `outputs` to 'probabilities'."
        )
    if outputs == "log-odds" and scores.max() <= 0 and np.allclose(np.exp(scores).sum(axis=1), 1, atol=1e-5):
        raise EarmarkError("The model returns a log-softmax, not log-odds. Set `outputs` to 'logits'.")
