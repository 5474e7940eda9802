"""A layout says what an explanation's features are, and how a pattern over them becomes audio."""

from functools import cached_property
from typing import Any

import numpy as np

from earmark.base.arrays import Floats, as_array, without_rounding_noise
from earmark.base.errors import EarmarkError
from earmark.methods.masks import Masker
from earmark.methods.tile_masks import TileMasker
from earmark.reading.clip import Clip


class Segments:
    """One feature for each segment of the clip."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip

    def masker(self, mask: str, seed: int) -> Masker | TileMasker:
        return Masker(self.clip, mask, seed)

    @cached_property
    def loudness(self) -> Floats:
        return self.clip.loudness()

    def importance_from(self, values: Any, whose: str) -> Floats:
        """One importance for each feature, from values that are evenly spaced over the clip."""
        return self._over_time(checked_values(values, whose), whose)

    def _over_time(self, values: Floats, whose: str) -> Floats:
        if len(values) > len(self.clip.audio):
            raise EarmarkError(
                f"{whose} has {len(values)} values, but the clip has only {len(self.clip.audio)} samples."
            )
        return segment_means(values, self.clip.edges)


class Tiles(Segments):
    """One feature for each row of each segment. A pattern lists the lowest row's segments first."""

    def masker(self, mask: str, seed: int) -> TileMasker:
        return TileMasker(self.clip, mask, seed)

    @cached_property
    def loudness(self) -> Floats:
        return self.masker("zeros", 0).levels()

    def importance_from(self, values: Any, whose: str) -> Floats:
        """From a map of (frequencies, times), the lowest first. Values over time alone hold for every row.

        A map with as many rows as the clip is taken row by row. Any other runs evenly from 0 Hz to half of the rate.
        """
        table, hertz = np.atleast_2d(checked_values(values, whose, most_axes=2)), self.clip.hertz
        assert hertz is not None
        columns = np.array([self._over_time(row, whose) for row in table]).T
        if len(table) == len(hertz) - 1:
            return columns.T
        places = hertz / (self.clip.sample_rate / 2) * len(table)
        return np.array([_means_between(column, places) for column in columns]).T


def layout_of(clip: Clip) -> Segments:
    return Segments(clip) if clip.hertz is None else Tiles(clip)


def checked_values(values: Any, whose: str, most_axes: int = 1) -> Floats:
    expected = "one number for each sample, frame or segment" + ", in one row or several" * (most_axes > 1)
    try:
        array = as_array(values)
    except (TypeError, ValueError) as error:
        raise EarmarkError(f"{whose} must be an array with {expected}.") from error
    if array.dtype.kind not in "fiub":
        raise EarmarkError(f"{whose} must be an array with {expected}, not {type(values).__name__}.")
    if not 1 <= array.squeeze().ndim <= most_axes or array.size < 2:
        raise EarmarkError(f"{whose} has the shape {array.shape}, but must have {expected}.")
    if not np.isfinite(array).all():
        raise EarmarkError(f"{whose} holds NaN or infinite values.")
    return array.squeeze().astype(float)


def segment_means(values: Floats, edges: Floats) -> Floats:
    """The mean over each segment of values that are evenly spaced from the first edge to the last.

    As many values as there are segments are taken as they are, although the last segment may be shorter.
    """
    if len(values) == len(edges) - 1:
        return values
    return _means_between(values, (edges - edges[0]) / (edges[-1] - edges[0]) * len(values))


def _means_between(values: Floats, places: Floats) -> Floats:
    """Value i lies between the places i and i + 1."""
    level = np.median(values)  # taken out, so that long sums do not drown small differences
    sums = np.interp(places, np.arange(len(values) + 1), np.concatenate([[0], np.cumsum(values - level)]))
    return level + without_rounding_noise(np.diff(sums) / np.diff(places))
