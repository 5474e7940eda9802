"""The model's answers about masked copies of one clip. They are the expensive part, so none is asked for twice."""

import math
import time
from collections.abc import Callable
from functools import cached_property
from itertools import islice

import numpy as np

from earmark.base.arrays import Flags, Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.methods.masks import Masker
from earmark.models.model import Model, class_index
from earmark.models.probe import probe
from earmark.reading.clip import Clip

BATCH_SAMPLES, BATCH_CLIPS = 2**21, 256  # 8 MB of audio, which stays in the processor's cache
MEMORY_BYTES = 32 * 2**20
ENTRY_BYTES = 150  # Python's overhead for one remembered answer

Watcher = Callable[[int, int], None]  # (answered, wanted), after each batch; it may raise to stop the work


def usual_batch_size(clip: Clip) -> int:
    return min(math.ceil(BATCH_SAMPLES / len(clip.audio)), BATCH_CLIPS)


class Queries:
    """Asks the model and remembers the answers for all classes. Surrogates, metrics and targets share one of these."""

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
        batch_size = model.batch_size if batch_size is None else batch_size
        if batch_size is not None and batch_size < 1:
            raise EarmarkError(f"The batch size must be at least 1, not {batch_size}.")
        self.model, self.clip, self.seed = model, clip, seed
        self.batch_size = batch_size or usual_batch_size(clip)
        self._batch_seconds, self._next_size = batch_seconds, 1 if batch_seconds else self.batch_size
        self.asked = 0
        self._maskers: dict[str, Masker] = {}
        self._answers: dict[bytes, bytes] = {}  # small arrays would cost more in time and memory

    @cached_property
    def unmasked(self) -> Floats:
        """(classes,) log-odds of the whole clip."""
        probe(self.model, self.clip.audio)
        self.asked += 1
        return self.model(self.clip.audio[None].copy())[0]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes or tuple(map(str, range(len(self.unmasked))))

    def target_index(self, target: int | str | None) -> int:
        """The class with this name or index; for None, the predicted one."""
        return int(self.unmasked.argmax()) if target is None else class_index(self.classes, target)

    @property
    def nbytes(self) -> int:
        """Roughly the memory held, for caches."""
        return (
            self.clip.audio.nbytes
            + sum(masker.nbytes for masker in list(self._maskers.values()))
            + self._answer_bytes()
        )

    def _answer_bytes(self) -> int:
        return len(self._answers) and len(self._answers) * (
            ENTRY_BYTES + self.unmasked.nbytes + self.clip.segments // 8
        )

    def masked_audio(self, mask: str, patterns: Flags) -> Waveform:
        if mask not in self._maskers:
            self._maskers[mask] = Masker(self.clip, mask, self.seed)
        return self._maskers[mask](patterns)

    def log_odds(
        self, mask: str, patterns: Flags, watch: Watcher | None = None, *, column: int | slice = slice(None)
    ) -> Floats:
        """(queries, classes), or one class's column, for (queries, segments) patterns, True where kept."""
        if self._answer_bytes() > MEMORY_BYTES:
            self._answers = {}
        answers = self._answers
        *keys, whole = _keys(mask, np.vstack([patterns, np.ones(self.clip.segments, bool)]))
        answers[whole] = bytes(self.unmasked)
        first_rows = dict(zip(keys[::-1], range(len(keys))[::-1], strict=True))
        waiting = iter(sorted(row for key, row in first_rows.items() if key not in answers))
        while batch := list(islice(waiting, self._next_size)):
            scores = self._ask(mask, patterns[batch])
            answers.update(zip(map(keys.__getitem__, batch), map(bytes, scores), strict=True))
            if watch:
                watch(batch[-1] + 1, len(keys))
        table = np.frombuffer(b"".join(map(answers.__getitem__, keys))).reshape(len(keys), len(self.unmasked))
        return table[:, column].copy()

    def _ask(self, mask: str, patterns: Flags) -> Floats:
        began = time.perf_counter()
        scores = self.model(self.masked_audio(mask, patterns))
        if scores.shape[1] != len(self.unmasked):
            raise EarmarkError(f"The model returned {len(self.unmasked)} columns, and then {scores.shape[1]}.")
        if self._batch_seconds:
            affordable = len(patterns) * self._batch_seconds / (time.perf_counter() - began)
            self._next_size = min(math.ceil(affordable) + 1, self.batch_size)
        self.asked += len(patterns)
        return scores


def _keys(mask: str, patterns: Flags) -> list[bytes]:
    """The mask's name and the packed pattern, made without a Python loop."""
    name = np.frombuffer(mask.encode(), np.uint8)
    packed = np.hstack([np.broadcast_to(name, (len(patterns), len(name))), np.packbits(patterns, axis=1)])
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel().tolist()
