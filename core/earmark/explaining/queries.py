"""Asking the model about masked copies of one clip. Queries are the expensive part, so none is asked twice."""

import contextlib
import math
import time
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Flags, Floats, Integers, Waveform
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.base.threads import core_count
from earmark.explaining.answers import Answers, Reading
from earmark.methods.layouts import layout_of
from earmark.models.model import Model, class_index
from earmark.models.probe import probe
from earmark.reading.clip import Clip

BATCH_SAMPLES, BATCH_CLIPS = 2**21, 256  # 8 MB of audio, which stays in the processor's cache
ACCELERATOR_FACTOR = 4  # the model halves a batch that its device has no room for
NO_CLASS = -1  # the answer of a model with one class, where it does not hear it

Target = int | tuple[int, int]  # a class; or one class rather than another
Watcher = Callable[[int, int], None]  # (answered, wanted), after each batch; it may raise to stop the work


def usual_batch_size(clip: Clip, *, on_accelerator: bool = False) -> int:
    """The same number of clips for each core, where there are enough."""
    clips = min(math.ceil(BATCH_SAMPLES * (ACCELERATOR_FACTOR if on_accelerator else 1) / len(clip.audio)), BATCH_CLIPS)
    return clips if clips < core_count() else -(-clips // core_count()) * core_count()


def leading_classes(log_odds: Floats) -> Integers:
    """The class that the model gives, for each row of (queries, classes) log-odds."""
    if log_odds.shape[1] == 1:
        return np.where(log_odds[:, 0] > 0, 0, NO_CLASS)
    return log_odds.argmax(axis=1)


class Queries:
    """Asks the model and remembers its answers. Explainers, metrics and target classes share one of these.

    A pattern is a row of flags, one for each feature of the layout, True where it is kept.
    """

    def __init__(
        self,
        model: Model,
        clip: Clip,
        *,
        seed: int = 0,
        batch_size: int | None = None,
        batch_seconds: float | None = None,
    ) -> None:
        """With `batch_seconds`, a slow model gets smaller batches, so that progress shows and a stop takes effect."""
        if batch_size is None:
            batch_size = model.batch_size
        if batch_size is not None and batch_size < 1:
            raise EarmarkError(f"The batch size must be at least 1, not {batch_size}.")
        limits.check_whole("seed", seed, 0, limits.SEED)
        self.model, self.clip, self.seed = model, clip, seed
        self.listener = model.for_clip(clip.audio)  # the model, for this clip's copies
        self.layout = layout_of(clip)
        self.device = model.accelerator  # where the masked copies are made; None for NumPy
        self.batch_size = batch_size or usual_batch_size(clip, on_accelerator=self.device is not None)
        self._batch_seconds = batch_seconds
        self.copies = Copies(model, batch_size, batch_seconds)
        self._next_size = 1 if batch_seconds else self.batch_size
        self.asked, self.seconds_asking = 0, 0.0  # about masked copies
        self._maskers: dict[tuple[str, Any], Any] = {}
        self.answers = Answers()

    @cached_property
    def unmasked(self) -> Floats:
        """(classes,) log-odds of the whole clip."""
        probe(self.model, self.clip.audio)
        return self.listener(self.clip.audio[None].copy())[0]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes or tuple(map(str, range(len(self.unmasked))))

    def target_index(self, target: int | str | None) -> int:
        """The class with this name or index; for None, the predicted one."""
        if target is None:
            return int(self.unmasked.argmax())
        return class_index(self.classes, target)

    def contrast(self, target: int, rather_than: int | str | None) -> Target:
        if rather_than is None:
            return target
        other = self.target_index(rather_than)
        if other == target:
            raise EarmarkError(f"Both classes are {self.classes[target]!r}. Choose two different ones.")
        return target, other

    @property
    def nbytes(self) -> int:
        """Roughly the memory held, for caches."""
        maskers = sum(masker.nbytes for masker in list(self._maskers.values()))
        windows = self.listener.window_scores.nbytes if self.listener.window_scores else 0
        return self.clip.audio.nbytes + maskers + windows + self.answers.nbytes + self.copies.nbytes

    def masked_audio(self, mask: str, patterns: Flags, device: Any = None) -> Waveform:
        if (mask, device) not in self._maskers:
            masker = self.layout.masker(mask, self.seed)
            self._maskers[mask, device] = masker if device is None else masker.on(device)
        return self._maskers[mask, device](patterns)

    def scores(self, mask: str, patterns: Flags, target: Target, watch: Watcher | None = None) -> Floats:
        """(queries,) log-odds of the target."""
        return self._read(mask, patterns, target, partial(self._score, target), watch)

    def scores_or_nan(self, mask: str, patterns: Flags, target: Target, watch: Watcher | None = None) -> Floats:
        """`scores`, with NaN where the model has none, as one that divides by the peak has none for silence."""
        self.unmasked_score(target)  # it must have one for the clip itself
        with contextlib.suppress(UndefinedMetric):
            return self.scores(mask, patterns, target, watch)
        scores = np.full(len(patterns), np.nan)
        for place, pattern in enumerate(patterns):
            with contextlib.suppress(UndefinedMetric):
                scores[place] = self.scores(mask, pattern[None], target, watch)[0]
        return scores

    def unmasked_score(self, target: Target) -> float:
        return float(self._score(target, self.unmasked[None])[0])

    def _score(self, target: Target, log_odds: Floats) -> Floats:
        """For two classes that exclude each other, the odds of the first if it is one of the two."""
        if not isinstance(target, tuple):
            return log_odds[:, target]
        pair = log_odds[:, list(target)]
        if self.model.picks_one_class:
            pair = -np.logaddexp(0, -pair)  # log-probabilities
        return pair[:, 0] - pair[:, 1]

    def classes_given(self, mask: str, patterns: Flags) -> Integers:
        """(queries,) the class that the model gives."""
        return self._read(mask, patterns, "class", leading_classes, None).astype(np.int64)

    def _read(self, mask: str, patterns: Flags, name: Hashable, read: Reading, watch: Watcher | None) -> Floats:
        known = self.answers.column(name, read)
        *keys, whole = pattern_keys(mask, np.vstack([patterns, np.ones(self.clip.features, bool)]))
        known[whole] = read(self.unmasked[None]).item()
        first_rows = dict(zip(keys[::-1], range(len(keys))[::-1], strict=True))
        waiting = iter(sorted(row for key, row in first_rows.items() if key not in known))
        while batch := list(islice(waiting, self._next_size)):
            self.answers.add(list(map(keys.__getitem__, batch)), self._ask(mask, patterns[batch]), name, read)
            if watch:
                watch(batch[-1] + 1, len(keys))
        return np.fromiter(map(known.__getitem__, keys), float, len(keys))

    def _ask(self, mask: str, patterns: Flags) -> Floats:
        began = time.perf_counter()
        scores = self.listener(self.masked_audio(mask, patterns, self.device))
        if scores.shape[1] != len(self.unmasked):
            raise EarmarkError(f"The model returned {len(self.unmasked)} columns, and then {scores.shape[1]}.")
        seconds = time.perf_counter() - began
        if self._batch_seconds:
            rounds = math.ceil(len(patterns) * self._batch_seconds / seconds / core_count())
            self._next_size = min(rounds * core_count(), self.batch_size)
        self.asked += len(patterns)
        self.seconds_asking += seconds
        return scores


class Copies:
    """Queries about shifted copies of a clip. It keeps their answers, so that work which was stopped loses none."""

    def __init__(self, model: Model, batch_size: int | None, batch_seconds: float | None) -> None:
        self._model, self._batch_size, self._batch_seconds = model, batch_size, batch_seconds
        self._known: dict[tuple[str, int], tuple[Answers, Floats]] = {}

    @property
    def nbytes(self) -> int:
        return sum(answers.nbytes for answers, _ in list(self._known.values()))

    def queries(self, clip: Clip, seed: int) -> Queries:
        queries = Queries(self._model, clip, seed=seed, batch_size=self._batch_size, batch_seconds=self._batch_seconds)
        if (clip.digest, seed) not in self._known:
            self._known[clip.digest, seed] = queries.answers, queries.unmasked
        queries.answers, queries.unmasked = self._known[clip.digest, seed]
        return queries


def pattern_keys(mask: str, patterns: Flags) -> list[bytes]:
    """The mask's name and the packed pattern, made without a Python loop."""
    name = np.frombuffer(mask.encode(), np.uint8)
    packed = np.hstack([np.broadcast_to(name, (len(patterns), len(name))), np.packbits(patterns, axis=1)])
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel().tolist()
