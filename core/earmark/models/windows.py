"""Hearing a clip of any length with a model that has a fixed window."""

import hashlib
import threading
from collections.abc import Callable

import numpy as np
from cachetools import LRUCache

from earmark.base.arrays import Floats, Waveform

MEMORY_BYTES = 32 * 2**20
ENTRY_BYTES = 300  # Python's overhead for one remembered window
BATCH_SAMPLES = 2**22


def window_starts(samples: int, window: int) -> list[int]:
    """The windows overlap by half, and the last one ends with the clip."""
    return [*range(0, samples - window, max(window // 2, 1)), max(samples - window, 0)]


class WindowScores:
    """The model's scores for windows, remembered by their sound. So a window that a mask left alone costs nothing."""

    def __init__(self) -> None:
        self._known: LRUCache[bytes, Floats] = LRUCache(MEMORY_BYTES, lambda scores: scores.nbytes + ENTRY_BYTES)
        self._lock = threading.Lock()  # the app's tabs share their queries

    @property
    def nbytes(self) -> int:
        return int(self._known.currsize)

    def of(self, batch: Waveform, window: int, score: Callable[[Waveform], Floats], at_once: int | None) -> Floats:
        """(clips, frames of all windows, classes). `score` gives (windows, frames, classes)."""
        starts = window_starts(batch.shape[1], window)
        windows = [clip[start : start + window] for clip in batch for start in starts]
        keys = [hashlib.sha256(each.data).digest() for each in windows]
        with self._lock:
            found = {key: self._known[key] for key in keys if key in self._known}
        new = list({key: each for key, each in zip(keys, windows, strict=True) if key not in found}.items())
        at_once = at_once or max(BATCH_SAMPLES // window, 1)
        for first in range(0, len(new), at_once):
            new_keys, sounds = zip(*new[first : first + at_once], strict=True)
            scored = dict(zip(new_keys, map(np.copy, score(np.stack(sounds))), strict=True))
            found |= scored
            with self._lock:
                self._known.update(scored)
        scores = np.stack([found[key] for key in keys])
        return scores.reshape(len(batch), -1, scores.shape[-1])
