"""The black box: any function from waveforms to class scores, read as log-odds."""

import contextlib
import copy
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Floats, Waveform, as_array
from earmark.base.errors import EarmarkError, UndefinedMetric, listing, nearest_names
from earmark.base.names import name_forms, same_name
from earmark.base.places import where_raised
from earmark.models.fixed_sounds import fading_copies, fixed_sounds, usual_samples
from earmark.models.margins import Margins, strictly_inside
from earmark.models.outputs import (
    OUTPUTS,
    POOLS,
    adds_up_to_one,
    check_probabilities,
    chosen_output,
    frame_scores,
    score_array,
    to_log_odds,
)
from earmark.models.torch_module import is_out_of_memory, module_behind, padded, placement, run_module
from earmark.models.windows import WindowScores
from earmark.reading.waveform import check_sample_rate

SILENT_SAMPLES = 64  # so many zeros in a row are no chance
FADING_COPIES, TELLING_VALUES = 16, 3  # to find the smallest step between probabilities
PAUSE_SECONDS = 0.2  # between two calls of one explanation, at most


@dataclass
class _Seen:
    """What a model's calls have shown so far. Its copies share this."""

    all_between_0_and_1: bool = True
    all_add_up_to_1: bool = True
    most_rows: int = sys.maxsize  # that fit the memory of its device
    columns_are_frames: bool | None = None  # of a window's scores, where no class names tell
    probabilities: Floats | None = None  # the distinct ones that it gives the fixed sounds
    explained_until: float = -math.inf  # by the monotonic clock


class Model:
    """A classifier as a black box. Calling it on a batch gives each class's log-odds.

    Parameters
    ----------
    fn : callable or torch.nn.Module
        Takes float32 waveforms of shape (batch, samples). Returns an array or tensor of shape (batch, classes) or
        (batch,); or, with `pool`, (batch, frames, classes). A function gets a NumPy array. A PyTorch module gets a
        tensor on its own device, and runs in evaluation mode without gradients.
    sample_rate : int
        The rate that `fn` expects, in Hz.
    outputs : {"logits", "log-odds", "probabilities"}
        What `fn` returns. A softmax over logits picks one class. Log-odds each have their own sigmoid, as in a
        multi-label head. A lone logit column is log-odds already.
    classes : sequence of str, optional
        The columns' names. By default they are numbered.
    pool : {"mean", "max"}, optional
        How to make one score from a score for each frame. It is applied to the scores as `fn` returns them. With
        `max_samples` it also pools over windows that overlap by half, so that the model takes a clip of any length.
    output_name : str or int, optional
        Which entry holds the scores, where `fn` returns a dict or a tuple.
    max_samples : int, optional
        The most samples that `fn` hears: its window.
    pad : bool
        Whether to fill shorter clips to `max_samples` with silence.
    batch_size : int, optional
        How many clips to give `fn` at once. With 1, it never gets more.

    Examples
    --------
    >>> def level(batch):
    ...     return np.log(batch.std(axis=1) + 1e-6) + 5
    >>> model = earmark.Model(level, sample_rate=16000, outputs="log-odds", classes=["loud"])
    >>> model(np.zeros((2, 16000))).shape
    (2, 1)
    """

    def __init__(
        self,
        fn: Callable[[Waveform], Any],
        sample_rate: int | None = None,
        outputs: str | None = None,
        *,
        classes: Sequence[str] | None = None,
        pool: str | None = None,
        output_name: str | int | None = None,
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
        if pool is not None and pool not in POOLS:
            raise EarmarkError(f"Unknown pool {pool!r}. Choose from {listing(POOLS)}.")
        self.fn, self.sample_rate, self.outputs = fn, int(sample_rate), str(outputs)
        self.classes = None if classes is None else tuple(map(str, classes))
        self.pool, self.output_name = pool, output_name
        self.window_samples, self.pad, self.batch_size = max_samples, pad, batch_size
        self.digest = ""  # of the files behind it; set by load_model
        self.probed = False
        self.recent: Any = None  # kept by `explain`, for more classes of one clip
        self.returned_shape: tuple[int, ...] = ()  # of one clip's scores in the last call, before pooling
        self._seen = _Seen()
        self._margins: Margins | None = None  # found when a probability first reaches 0 or 1
        self._clip: Waveform | None = None  # this and the next are set by `for_clip`
        self.window_scores: WindowScores | None = None
        self._lock = threading.Lock()  # users' models may keep state, and the app serves many tabs

    def __call__(self, batch: Waveform) -> Floats:
        """(batch, samples) waveforms -> (batch, classes) log-odds."""
        frames = self._frames(batch)
        self._note(self._pooled(frames))
        if self.outputs == "probabilities":
            check_probabilities(frames)
            if frames.min() <= 0 or frames.max() >= 1:
                self._margins = self._margins or self._find_margins()
                frames = self._margins.hold(frames)
        return to_log_odds(self._pooled(frames), self.outputs)

    @property
    def pools_windows(self) -> bool:
        """Whether it scores a clip window by window."""
        return bool(self.pool and self.window_samples)

    @property
    def max_samples(self) -> int | None:
        """The most samples of a clip that it hears; None if it takes any length."""
        return None if self.pools_windows else self.window_samples

    @property
    def margins(self) -> Margins:
        """How far from 0 and 1 it has held the probabilities that reached them."""
        return self._margins or Margins()

    @property
    def window_seconds(self) -> float | None:
        """The most of a clip that it hears; None if it takes any length."""
        return self.max_samples / self.sample_rate if self.max_samples else None

    @property
    def accelerator(self) -> Any:
        """The device of a PyTorch module that is not on the CPU; otherwise None."""
        module = module_behind(self.fn)
        device = None if module is None else placement(module)["device"]
        return None if device is None or device.type == "cpu" else device

    @property
    def picks_one_class(self) -> bool:
        """Whether the classes exclude each other. Probabilities do so if they have added up to 1 for every sound."""
        return self.outputs == "logits" or (self.outputs == "probabilities" and self._seen.all_add_up_to_1)

    @property
    def looks_like_probabilities(self) -> bool:
        """Whether it is declared to return something else, and yet no score has left the range from 0 to 1."""
        return self.outputs != "probabilities" and self._seen.all_between_0_and_1

    @property
    def is_being_explained(self) -> bool:
        """Whether a clip's copies wait for it, or had an answer a moment ago. Long work can then give way."""
        return time.monotonic() < self._seen.explained_until

    def for_clip(self, audio: Waveform) -> Model:
        """A copy for the masked versions of one clip. It asks about no window twice, and is dropped with the clip."""
        own = copy.copy(self)
        own.recent, own._margins, own._clip, own.window_scores = None, None, audio, WindowScores()
        return own

    def observed(self, on_batch: Callable[[int], object]) -> Model:
        """A copy that reports the size of each batch, also when its `fn` is called directly, as for gradients."""

        def fn(batch: Any, *arguments: Any, **keywords: Any) -> Any:
            on_batch(len(batch))
            with self._lock:
                return self.fn(batch, *arguments, **keywords)

        observed = copy.copy(self)
        observed.recent = None
        observed.fn, observed._lock = LikeOriginal(fn, self.fn), threading.Lock()
        return observed

    def raw_scores(self, batch: Waveform) -> Floats:
        """What `fn` returns, pooled and checked: finite, and (batch, classes)."""
        scores = self._pooled(self._frames(batch))
        self._note(scores)
        return scores

    def _note(self, scores: Floats) -> None:
        seen = self._seen
        seen.all_between_0_and_1 = bool(seen.all_between_0_and_1 and scores.min() >= 0 and scores.max() <= 1)
        seen.all_add_up_to_1 = seen.all_add_up_to_1 and adds_up_to_one(scores)

    def _pooled(self, frames: Floats) -> Floats:
        return POOLS[self.pool](frames, axis=1) if self.pool else frames[:, 0]

    def _frames(self, batch: Any) -> Floats:
        """(batch, frames, classes), with the frames of all its windows."""
        if self.pools_windows or module_behind(self.fn) is None or not hasattr(batch, "detach"):
            batch = np.ascontiguousarray(as_array(batch), dtype=np.float32)
        if batch.ndim != 2:
            raise EarmarkError(f"A model takes a batch of shape (batch, samples), not {batch.shape}.")
        if self.pool and self.window_samples:
            memory = self.window_scores or WindowScores()
            return memory.of(batch, self.window_samples, self._frames_heard_at_once, self.batch_size)
        return self._frames_heard_at_once(batch)

    def _frames_heard_at_once(self, batch: Any) -> Floats:
        rows = 1 if self.batch_size == 1 else self._seen.most_rows
        if len(batch) > rows:
            firsts = range(0, len(batch), rows)
            return np.concatenate([self._frames_heard_at_once(batch[first : first + rows]) for first in firsts])
        output = self._run(batch, pad=self.pad)
        if len(batch) > self._seen.most_rows:
            return self._frames_heard_at_once(batch)
        returned = score_array(chosen_output(output, self.output_name), len(batch), self.pool)
        self.returned_shape = returned.shape[1:]
        may_be_frames = not self.pools_windows or self._columns_are_frames(returned)
        frames = frame_scores(returned, self.classes, pooled=bool(self.pool), may_be_frames=may_be_frames)
        finite = np.isfinite(self._pooled(frames)).all(axis=1)
        if not finite.all():
            raise _not_finite(as_array(batch[int(finite.argmin())]))
        return frames

    def _columns_are_frames(self, returned: Floats) -> bool:
        """For one row of scores a window. Without class names, they are frames if their number goes by the length."""
        if self.classes or returned[0].squeeze().ndim != 1 or returned.ndim == 3:
            return len(self.classes or ()) == 1 or returned.ndim == 3
        if self._seen.columns_are_frames is None:
            sound = fixed_sounds(self.window_samples or 0)[0][None]
            try:
                outputs = [self._run(each, pad=False) for each in (sound, sound[:, : sound.shape[1] // 2])]
            except EarmarkError as error:
                raise EarmarkError(
                    f"The model gives a window {returned[0].size} scores, which may be classes or frames. Name its "
                    "classes with `classes` (--classes): one name, if they are the frames of one class."
                ) from error
            whole, half = (as_array(chosen_output(output, self.output_name)).size for output in outputs)
            self._seen.columns_are_frames = whole != half
        return self._seen.columns_are_frames

    def _find_margins(self) -> Margins:
        """From fixed sounds or, where those tell too little, from the clip too. So no earlier call can change them."""
        if self._seen.probabilities is None:
            sounds = fixed_sounds(usual_samples(self.sample_rate, self.window_samples))
            self._seen.probabilities = self._probabilities_for(sounds)
        values = self._seen.probabilities
        if len(values) < TELLING_VALUES and self._clip is not None:
            values = np.union1d(values, self._probabilities_for([self._clip]))
        return Margins.shown_by(values)

    def _probabilities_for(self, sounds: list[Waveform]) -> Floats:
        found = [np.zeros(0)]
        for sound in sounds:
            for faded in fading_copies(sound, FADING_COPIES // len(sounds)):
                with contextlib.suppress(EarmarkError):  # it may take only certain lengths
                    found.append(self._frames(faded[None]).ravel())
        return strictly_inside(np.concatenate(found))

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        explains = self._clip is not None
        if explains:
            self._seen.explained_until = math.inf
        try:
            with self._lock:
                yield
        finally:
            if explains:
                self._seen.explained_until = time.monotonic() + PAUSE_SECONDS

    def _run(self, batch: Any, *, pad: bool) -> Any:
        """Where the device's memory runs out, this lowers the batch size and returns nothing."""
        module = module_behind(self.fn)
        missing = self.window_samples - batch.shape[1] if pad and self.window_samples else 0
        if missing > 0:
            batch = padded(batch, missing)
        try:
            with self._turn():
                return self.fn(batch) if module is None else run_module(self.fn, module, batch)
        except EarmarkError:
            raise
        except Exception as error:
            if is_out_of_memory(error) and len(batch) > 1:
                self._seen.most_rows = len(batch) // 2
                return None
            given = "float32 NumPy batch" if module is None else "tensor"
            raise EarmarkError(
                f"The model raised {type(error).__name__} on a {given} of shape {tuple(batch.shape)}"
                f"{where_raised(error)}: {error}"
            ) from error


def check_model(model: object) -> None:
    if not isinstance(model, Model):
        raise EarmarkError("Wrap the model first: earmark.Model(fn, sample_rate=..., outputs=...).")


class LikeOriginal:
    """A function with another's attributes, so that an explainer can still reach a PyTorch module's layers."""

    def __init__(self, fn: Callable[..., Any], original: object) -> None:
        self._fn, self.__wrapped__ = fn, original

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._fn(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)


def _not_finite(audio: Waveform) -> EarmarkError:
    zeros = sliding_window_view(audio == 0, min(SILENT_SAMPLES, len(audio)))
    if not zeros.all(axis=1).any():
        return EarmarkError("The model returned NaN or infinite scores.")
    return UndefinedMetric(
        f"The model returned NaN or infinite scores for a {'partly' if audio.any() else 'wholly'} silent clip. "
        "Guard its divisions and logarithms, or use the noise mask."
    )


def class_index(classes: Sequence[str], target: int | str) -> int:
    """A name wins over an index, and an exact name over one in another letter case."""
    if isinstance(target, str):
        if target in classes:
            return classes.index(target)
        for index, name in enumerate(classes):
            if same_name(name, target):
                return index
        halves = [index for index, name in enumerate(classes) if any(same_name(f, target) for f in name_forms(name))]
        if len(halves) == 1:
            return halves[0]
    number = str(target).strip()
    if number.isdecimal() and len(number) < 10 and int(number) < len(classes):
        return int(number)
    nearest = nearest_names(target, classes) if isinstance(target, str) and not number.isdecimal() else []
    if nearest:
        raise EarmarkError(f"Unknown class {target!r}. The nearest names are {listing(nearest)}.")
    raise EarmarkError(
        f"Unknown class {target!r}. Give an index from 0 to {len(classes) - 1} or a name: {listing(classes)}."
    )
