"""What ONNX and TFLite graphs share: an input of a declared shape, fed one clip to a thread."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError, listing
from earmark.base.threads import in_threads

MOST_BANDS = 512  # a fixed axis as short as this, beside another, is not samples


class Graph(ABC):
    """Feeds waveforms in the shape that the graph declares: (samples), or (batch, samples) with any axes of size 1."""

    def __init__(self, path: Path, shape: Sequence[object], kind: str, dtype: type | None) -> None:
        """`kind` is the input's type in the format's own words; `dtype` is None unless that is a float."""
        sizes = [size if isinstance(size, int) and size > 0 else None for size in shape]
        self.batched, self.dtype = len(sizes) > 1, dtype
        self.rows = sizes[0] if self.batched else 1
        of_clip = sizes[1:] if self.batched else sizes
        long_axes = [axis for axis, size in enumerate(of_clip) if size != 1]
        self.samples = of_clip[long_axes[-1]] if long_axes else None
        takes_bands = len(long_axes) > 1 and self.samples and self.samples <= MOST_BANDS
        if not long_axes or any(of_clip[axis] for axis in long_axes[:-1]) or takes_bands or dtype is None:
            raise EarmarkError(
                f"{path} takes {kind} of shape {list(shape)}, not waveforms of shape (batch, samples). "
                "Wrap it in a Python function that computes its features."
            )
        self.clip_shape = [-1 if axis == long_axes[-1] else 1 for axis in range(len(of_clip))]

    @abstractmethod
    def compute(self, shaped: np.ndarray) -> np.ndarray: ...

    def run(self, batch: Waveform) -> np.ndarray:
        filled = batch if self.rows in (None, len(batch)) else np.resize(batch, (self.rows or 1, batch.shape[1]))
        shaped = filled.reshape(len(filled), *self.clip_shape) if self.batched else filled[0]
        returned = self.compute(shaped.astype(self.dtype, copy=False))
        if len(filled) == 1 and (not self.batched or returned.shape[:1] != (1,)):
            return returned[None]  # its first axis is the frames or the classes, not the batch
        return returned[: len(batch)]

    def run_apart(self, batch: Waveform) -> np.ndarray:
        """Each thread takes whole clips: the rounding would otherwise vary with batch size and threads."""
        size = self.rows or 1
        parts = [batch[first : first + size] for first in range(0, len(batch), size)]
        return np.concatenate(in_threads(self.run, parts))


def check_one_input(path: Path, names: Sequence[str]) -> None:
    if len(names) != 1:
        raise EarmarkError(f"{path} takes the inputs {listing(names)}, not one waveform. Wrap it in a Python function.")
