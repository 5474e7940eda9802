"""The black box: any function from waveforms to class scores, read as log-odds."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from earmark.base.arrays import Floats, Waveform, log_sum_of_others
from earmark.base.errors import EarmarkError, UndefinedMetric, listing
from earmark.reading.audio import check_sample_rate
from earmark.reading.events import same_name

OUTPUTS = ("logits", "log-odds", "probabilities")
EPSILON = 1e-12  # probabilities are held this far from 0 and 1
CLIPPED_LOG_ODDS = float(np.log1p(-EPSILON) - np.log(EPSILON))


class Model:
    """Wraps `fn`: float32 (batch, samples) -> (batch, classes). Calling the wrapper gives log-odds.

    `outputs` says what `fn` returns: "logits" (a softmax over the columns gives the probabilities), "log-odds" (each
    column on its own, as in a multi-label head) or "probabilities". A lone logit column is log-odds already.
    `max_samples` is the most that the model hears; with `pad`, shorter clips are filled to it with silence.
    """

    def __init__(
        self,
        fn: Callable[[Waveform], Any],
        sample_rate: int | None = None,
        outputs: str | None = None,
        *,
        classes: Sequence[str] | None = None,
        max_samples: int | None = None,
        pad: bool = False,
        batch_size: int | None = None,
    ) -> None:
        if outputs not in OUTPUTS:
            raise EarmarkError(
                "Say what the model returns with `outputs` (--outputs): 'logits' (a softmax picks one class), "
                "'log-odds' (a sigmoid on each column, as in multi-label models) or 'probabilities'."
            )
        if sample_rate is None:
            raise EarmarkError("Say which rate the model expects with `sample_rate` (--sample-rate).")
        check_sample_rate(sample_rate)
        if not callable(fn):
            raise EarmarkError(f"A model must be a function from waveforms to scores, not a {type(fn).__name__}.")
        self.fn, self.sample_rate, self.outputs = fn, int(sample_rate), outputs
        self.classes = None if classes is None else tuple(map(str, classes))
        self.max_samples, self.pad, self.batch_size = max_samples, pad, batch_size
        self.digest = ""  # of the files behind it; set by load_model
        self.probed = False
        self._lock = threading.Lock()  # users' models may keep state, and the app serves many tabs

    def __call__(self, batch: Waveform) -> Floats:
        scores = self.raw_scores(batch)
        if self.outputs == "probabilities":
            return _probabilities_to_log_odds(scores)
        if self.outputs == "logits" and scores.shape[1] > 1:
            return scores - log_sum_of_others(scores)
        return scores

    def raw_scores(self, batch: Waveform) -> Floats:
        """What `fn` returns, checked: finite, and (batch, classes)."""
        batch = np.ascontiguousarray(batch, dtype=np.float32)
        if batch.ndim != 2:
            raise EarmarkError(f"A model takes a batch of shape (batch, samples), not {batch.shape}.")
        if self.pad and self.max_samples:
            batch = np.pad(batch, ((0, 0), (0, max(self.max_samples - batch.shape[1], 0))))
        try:
            with self._lock:
                returned = self.fn(batch)
        except EarmarkError:
            raise
        except Exception as error:
            raise EarmarkError(
                f"The model raised {type(error).__name__} on a float32 NumPy batch of shape {batch.shape}: {error}"
            ) from error
        scores = self._as_table(returned, len(batch))
        if not np.isfinite(scores).all():
            if batch[~np.isfinite(scores).all(axis=1)].any():
                raise EarmarkError("The model returned NaN or infinite scores.")
            raise UndefinedMetric(
                "The model returned NaN or infinite scores for a wholly silent clip. "
                "Guard its divisions and logarithms, or use the noise mask."
            )
        return scores

    def _as_table(self, returned: Any, rows: int) -> Floats:
        try:
            scores = np.array(returned.detach().cpu().tolist() if hasattr(returned, "detach") else returned, float)
        except (TypeError, ValueError) as error:
            raise EarmarkError(f"The model must return an array of numbers, not {type(returned).__name__}.") from error
        if scores.ndim not in (1, 2) or len(scores) != rows or not scores.size:
            hint = " It seems to take one clip at a time: call it on each row and stack the results."
            raise EarmarkError(
                f"The model returned the shape {scores.shape} for a batch of {rows}; it must return "
                f"({rows}, classes).{hint if scores.ndim < 2 or len(scores) == 1 else ''}"
            )
        scores = scores.reshape(rows, -1)
        if self.classes and len(self.classes) != scores.shape[1]:
            raise EarmarkError(f"The model has {len(self.classes)} class names but returns {scores.shape[1]} columns.")
        return scores


def _probabilities_to_log_odds(scores: Floats) -> Floats:
    if scores.min() < -1e-6 or scores.max() > 1 + 1e-6:
        raise EarmarkError(
            f"The model is declared to return probabilities, but returned values from {scores.min():.3g} to "
            f"{scores.max():.3g}. Set `outputs` to 'logits' or 'log-odds'."
        )
    inside = np.clip(scores, 0, 1)
    with np.errstate(divide="ignore"):
        return np.clip(np.log(inside) - np.log1p(-inside), -CLIPPED_LOG_ODDS, CLIPPED_LOG_ODDS)


def class_index(classes: Sequence[str], target: int | str) -> int:
    """A name wins over an index, and an exact name over one in another letter case."""
    if isinstance(target, str):
        if target in classes:
            return classes.index(target)
        for index, name in enumerate(classes):
            if same_name(name, target):
                return index
    number = str(target).strip()
    if number.isdecimal() and len(number) < 10 and int(number) < len(classes):
        return int(number)
    raise EarmarkError(
        f"Unknown class {target!r}. Give an index from 0 to {len(classes) - 1} or a name: {listing(classes)}."
    )
