"""Waveforms: mono float32 arrays, full scale at ±1."""

from typing import Any

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Waveform, as_array
from earmark.base.errors import EarmarkError

LOUDEST_PEAK = 32  # 30 dB over full scale, which is more than a float recorder's headroom


class LoadedAudio(np.ndarray):
    """An array that remembers its rate and its place in the recording, so that `explain` can mistake neither.

    Attributes
    ----------
    sample_rate : int or None
        In Hz. None for an array of another size that was computed from loaded audio.
    start : float
        The time of the first sample, in seconds into the recording.
    notes : tuple of str
        What could not be read, in sentences.
    """

    sample_rate: int | None = None
    start = 0.0
    notes: tuple[str, ...] = ()

    def __array_finalize__(self, source: Any) -> None:
        if not isinstance(source, LoadedAudio) or source.sample_rate is None:
            return
        is_view = self.size > 0 and np.may_share_memory(self, source)
        if is_view or self.size == source.size:
            vars(self).update(vars(source))
        if is_view:
            # Every kind of slice shows in the memory: where it begins, and how far it steps.
            old_step, new_step = _step(source), _step(self)
            skipped = (_first_address(self) - _first_address(source)) / old_step
            self.start = source.start + skipped / source.sample_rate
            self.sample_rate = max(round(source.sample_rate * old_step / new_step), 1)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        return super().__array_wrap__(array, context, return_scalar)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.copy and len(arguments) < 3:
            keywords = {"subok": True, **keywords}
        return super().__array_function__(function, types, arguments, keywords)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return loaded_audio, (np.asarray(self), self.sample_rate, self.start, self.notes)


def loaded_audio(samples: Waveform, sample_rate: int | None, start: float, notes: tuple[str, ...] = ()) -> LoadedAudio:
    audio = np.asarray(samples).view(LoadedAudio)
    audio.sample_rate, audio.start, audio.notes = sample_rate, start, notes
    return audio


def _step(array: np.ndarray) -> int:
    """Bytes from one sample to the next."""
    strides = [abs(stride) for stride, size in zip(array.strides, array.shape, strict=True) if size > 1 and stride]
    return min(strides, default=array.itemsize)


def _first_address(array: np.ndarray) -> int:
    return int(np.lib.array_utils.byte_bounds(array)[0])


def as_waveform(samples: Any, *, name: str = "The audio") -> Waveform:
    """Check an array or tensor, and make it plain float32."""
    expected = f"{name} must be an array of floats between -1 and 1. load_audio reads a file into one."
    try:
        array = as_array(samples)
    except (TypeError, ValueError) as error:
        raise EarmarkError(expected) from error
    if array.dtype.kind != "f":
        raise EarmarkError(expected)
    if array.ndim != 1:
        raise EarmarkError(f"{name} must be mono, with one axis, but has the shape {array.shape}.")
    if not array.size:
        raise EarmarkError(f"{name} is empty: it holds no samples.")
    peak = np.maximum(array.max(), -array.min())
    if not np.isfinite(peak):
        raise EarmarkError(f"{name} holds NaN or infinite samples.")
    if peak > LOUDEST_PEAK:
        raise EarmarkError(
            f"{name} peaks at {peak:.0f}, where full scale is 1. It seems to be scaled like integers: divide 16-bit "
            "values by 32768. If your model wants that scale, multiply inside its function."
        )
    return np.ascontiguousarray(array, dtype=np.float32)


def check_sample_rate(sample_rate: object) -> None:
    if not isinstance(sample_rate, int | np.integer) or not 0 < sample_rate <= limits.SAMPLE_RATE:
        raise EarmarkError(f"The sample rate must be a whole number from 1 to {limits.SAMPLE_RATE}, not {sample_rate}.")
