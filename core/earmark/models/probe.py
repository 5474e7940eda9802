"""A first look at a model, to catch the mistakes that would otherwise give a plausible but wrong explanation."""

import numpy as np

from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.models.margins import LEAST_MARGIN
from earmark.models.model import Model
from earmark.models.outputs import NO_FRAMES, adds_up_to_one, frames_question

PROBE_QUERIES = 4  # and one more for a model whose rounding varies with the batch size
# Reduced-precision GPU kernels vary with the batch size, but hardly between repeats of one call.
BETWEEN_BATCHES, BETWEEN_REPEATS = 5e-3, 1e-4
MANY_CLASSES = 8  # so many logits do not all fall between 0 and 1 by chance
TRAINING_MODE = "It seems to be in training mode: call .eval() on a PyTorch module, or pass training=False."


def probe(model: Model, audio: Waveform) -> None:
    """Ask about a faint copy of the clip, beside the clip and then alone; and about half of it. Done once a model."""
    if model.probed:
        return
    faint = _faint_copy(audio)
    together = model.raw_scores(np.stack([faint, audio]))
    alone = model.raw_scores(faint[None].copy())
    if alone.shape[1] != together.shape[1]:
        raise EarmarkError("The model's number of columns changes with the batch. It must return (batch, classes).")
    suspect = _differ(model, together[0], alone[0], BETWEEN_REPEATS)
    if suspect and _differ(model, alone[0], model.raw_scores(faint[None].copy())[0], BETWEEN_REPEATS):
        raise EarmarkError(f"The model gives one clip different scores each time. {TRAINING_MODE}")
    if _differ(model, together[0], alone[0], BETWEEN_BATCHES):
        raise EarmarkError(
            "The model's score for a clip depends on the rest of the batch. If it normalises its input, as librosa's "
            "power_to_db does with ref=np.max or top_db, do that for each clip alone, or give it batch_size=1. "
            f"Otherwise: {TRAINING_MODE}"
        )
    if not model.classes and not model.pools_windows and (model.pool or together.shape[1] > 1):
        _check_frames(model, audio)
    if together.shape[1] > 1:
        _check_not_normalised(model, together)
    model.probed = True


def _faint_copy(audio: Waveform) -> Waveform:
    """Quieter, to show a scale taken from the batch; and nearly silent at its end, to show a floor taken from it."""
    faint = 0.3 * audio
    faint[len(faint) * 3 // 4 :] *= 1e-4
    return faint


def _differ(model: Model, first: Floats, second: Floats, tolerance: float) -> bool:
    if model.outputs == "probabilities":  # a faint clip's are tiny, so compare their ratio
        first, second = (np.log(np.maximum(scores, LEAST_MARGIN)) for scores in (first, second))
        return bool((np.abs(first - second) > tolerance * (1 + np.abs(first))).any())
    return bool(np.abs(first - second).max() > 1e-4 + tolerance * np.abs(first).max())


def _check_not_normalised(model: Model, scores: Floats) -> None:
    declared = f"The model is declared to return {model.outputs}, but"
    if model.outputs != "probabilities" and adds_up_to_one(scores):
        raise EarmarkError(f"{declared} its scores are positive and add up to 1. Set `outputs` to 'probabilities'.")
    if model.looks_like_probabilities and scores.shape[1] >= MANY_CLASSES:
        raise EarmarkError(f"{declared} every score lies between 0 and 1. Set `outputs` to 'probabilities'.")
    if model.outputs == "log-odds" and scores.max() <= 0 and _is_log_softmax(scores):
        raise EarmarkError("The model returns a log-softmax, not log-odds. Set `outputs` to 'logits'.")


def _is_log_softmax(scores: Floats) -> bool:
    return adds_up_to_one(np.exp(scores))


def _check_frames(model: Model, audio: Waveform) -> None:
    """Classes are as many for any length, and frames are not. Named classes are counted at every call instead."""
    whole = model.returned_shape
    try:
        model.raw_scores(audio[None, : len(audio) // 2].copy())
    except EarmarkError:
        return  # it takes only certain lengths
    half = model.returned_shape
    if not model.pool:
        if half != whole:
            raise frames_question("The model's number of columns changes with the clip's length")
    elif len(whole) == 1 and half == whole and not model.pad:
        raise EarmarkError(NO_FRAMES)
    elif len(whole) > 1 and half[-1] != whole[-1]:
        raise EarmarkError(
            "The model seems to return (batch, classes, frames). Swap its last axes, or name its classes."
        )
