"""From whatever a model returns to a table of log-odds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from earmark.base.arrays import Floats, as_array, log_sum_of_others
from earmark.base.errors import EarmarkError, Question
from earmark.models.margins import LEAST_MARGIN

OUTPUTS = ("logits", "log-odds", "probabilities")
POOLS: dict[str, Callable[..., Floats]] = {"mean": np.mean, "max": np.max}
EXTREME_LOG_ODDS = float(np.log1p(-LEAST_MARGIN) - np.log(LEAST_MARGIN))
NO_FRAMES = (
    "The model gives one score for each class and has no fixed window, so there are no frames to pool. Leave `pool` "
    "out."
)
SUM_TOLERANCE = 0.01  # bfloat16 keeps between two and three digits


def chosen_output(returned: Any, name: str | int | None) -> Any:
    """The scores, from a model that also returns other things, such as an embedding."""
    if isinstance(returned, Mapping):
        entries = {str(key): value for key, value in returned.items()}
    elif isinstance(returned, tuple) and (name is not None or len({np.shape(part) for part in returned}) > 1):
        entries = dict(zip(getattr(returned, "_fields", map(str, range(len(returned)))), returned, strict=True))
    elif name is None:
        return returned
    else:
        raise EarmarkError(f"The model returns one {type(returned).__name__}, so it has no output {name!r}.")
    return entries[output_among(list(entries), name, "The model")]


def output_among(names: Sequence[str], wanted: str | int | None, model: str) -> str:
    """The output with that name or index; or else the only one that can be meant."""
    if wanted is None:
        named = [name for name in names if len(names) == 1 or name.lower() in ("logits", "scores", "probabilities")]
        if len(named) != 1:
            raise Question(f"{model} has several outputs, and any could be the scores.", "output_name", names)
        return named[0]
    if wanted in names:
        return str(wanted)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise Question(f"{model} has no output {wanted!r}.", "output_name", names)


def score_array(returned: Any, rows: int, pool: str | None) -> Floats:
    """Numbers, with one entry of the first axis for each clip."""
    try:
        scores = np.array(as_array(returned), float)
    except (TypeError, ValueError) as error:
        raise EarmarkError(f"The model must return an array of numbers, not {type(returned).__name__}.") from error
    if pool and rows == 1 and scores.ndim == 2 and len(scores) > 1:
        scores = scores[None]  # one clip's (frames, classes)
    if not scores.ndim or len(scores) != rows or not scores.size:
        raise EarmarkError(
            f"The model returned the shape {scores.shape} for a batch of {rows}; it must return ({rows}, classes). "
            "If it takes one clip at a time, call it on each row and stack the results."
        )
    return scores


def frame_scores(returned: Floats, classes: Sequence[str] | None, *, pooled: bool, may_be_frames: bool) -> Floats:
    """(clips, frames, classes), with one frame if the model has none.

    `may_be_frames` says how a `pooled` model's only axis after the batch is read: as one class's frames, or as classes.
    """
    sizes = [size for size in returned.shape[1:] if size > 1]
    if len(sizes) > 2:
        raise EarmarkError(f"The model returned the shape {returned.shape}, which is not (batch, frames, classes).")
    if not pooled and (len(sizes) > 1 or (sizes and classes and len(classes) == 1)):
        raise frames_question(f"The model returned the shape {returned.shape}")
    if not pooled or (len(sizes) < 2 and not may_be_frames):
        scores = returned.reshape(len(returned), 1, -1)
    else:
        scores = _by_frame(returned, sizes, classes)
    if classes and len(classes) != scores.shape[2]:
        raise EarmarkError(f"The model has {len(classes)} class names but returns {scores.shape[2]} columns.")
    return scores


def _by_frame(scores: Floats, sizes: list[int], classes: Sequence[str] | None) -> Floats:
    if scores.ndim < 3 and classes and len(classes) > 1:
        raise EarmarkError(NO_FRAMES)
    if scores.ndim != 3:
        scores = scores.reshape(len(scores), *sizes, *[1] * (2 - len(sizes)))
    if classes and scores.shape[1] == len(classes) != scores.shape[2]:
        return scores.transpose(0, 2, 1)  # (batch, classes, frames), as convolutions give it
    return scores


def frames_question(sign: str) -> Question:
    return Question(f"{sign}, so it seems to score each frame. How should the frames be pooled?", "pool", list(POOLS))


def adds_up_to_one(scores: Floats) -> bool:
    return bool(scores.shape[1] > 1 and scores.min() >= 0 and np.abs(scores.sum(axis=1) - 1).max() < SUM_TOLERANCE)


def check_probabilities(scores: Floats) -> None:
    if scores.min() < -1e-6 or scores.max() > 1 + 1e-6:
        raise EarmarkError(
            f"The model is declared to return probabilities, but returned values from {scores.min():.3g} to "
            f"{scores.max():.3g}. Set `outputs` to 'logits' or 'log-odds'."
        )


def to_log_odds(scores: Floats, outputs: str) -> Floats:
    """Probabilities must lie strictly between 0 and 1."""
    if outputs == "logits" and scores.shape[1] > 1:
        return scores - log_sum_of_others(scores)
    if outputs != "probabilities":
        return scores
    return np.clip(np.log(scores) - np.log1p(-scores), -EXTREME_LOG_ODDS, EXTREME_LOG_ODDS)
