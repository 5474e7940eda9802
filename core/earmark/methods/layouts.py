"""A layout says what an explanation's features are, and how a pattern over them becomes audio."""

from typing import Any

import numpy as np

from earmark.base.arrays import Floats, as_array, without_rounding_noise
from earmark.base.errors import EarmarkError
from earmark.methods.masks import Masker
from earmark.reading.clip import Clip


class Segments:
    """One feature for each segment of the clip."""

    def __init__(self, clip: Clip) -> None:
        self.clip, self.features = clip, clip.segments

    def masker(self, mask: str, seed: int) -> Masker:
        return Masker(self.clip, mask, seed)

    def importance_from(self, values: Any, whose: str) -> Floats:
        """One importance for each feature, from values that are evenly spaced over the clip."""
        checked, samples = checked_values(values, whose), len(self.clip.audio)
        if len(checked) > samples:
            raise EarmarkError(f"{whose} has {len(checked)} values, but the clip has only {samples} samples.")
        return segment_means(checked, self.clip.edges)


def checked_values(values: Any, whose: str) -> Floats:
    expected = "one number for each sample, frame or segment"
    try:
        array = as_array(values)
    except (TypeError, ValueError) as error:
        raise EarmarkError(f"{whose} must be an array with {expected}.") from error
    if array.dtype.kind not in "fiub":
        raise EarmarkError(f"{whose} must be an array with {expected}, not {type(values).__name__}.")
    if array.squeeze().ndim != 1 or array.size < 2:
        raise EarmarkError(f"{whose} has the shape {array.shape}, but must have {expected}.")
    if not np.isfinite(array).all():
        raise EarmarkError(f"{whose} holds NaN or infinite values.")
    return array.ravel().astype(float)


def segment_means(values: Floats, edges: Floats) -> Floats:
    """The mean over each segment of values that are evenly spaced from the first edge to the last.

    As many values as there are segments are taken as they are, although the last segment may be shorter.
    """
    if len(values) == len(edges) - 1:
        return values
    places = (edges - edges[0]) / (edges[-1] - edges[0]) * len(values)
    level = np.median(values)  # taken out, so that long sums do not drown small differences
    sums = np.interp(places, np.arange(len(values) + 1), np.concatenate([[0], np.cumsum(values - level)]))
    return level + without_rounding_noise(np.diff(sums) / np.diff(places))
