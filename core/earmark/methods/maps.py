"""Reading the importances that other people's code gives: values over time, or a map of frequencies and times."""

from typing import Any

import numpy as np

from earmark.base.arrays import Floats, as_array, without_rounding_noise
from earmark.base.errors import EarmarkError
from earmark.reading.clip import Clip

FOURIER_ROWS = {2**power + 1 for power in range(5, 17)}  # no bank of mel bands has so many
LEAST_TOP = 0.01  # of half the rate; frequencies that end below this are in another unit


def importance_from(given: Any, clip: Clip, whose: str) -> Floats:
    """One value for each segment or tile, from values that are evenly spaced over the clip.

    They may be a (frequencies, times) map, or a pair of that and its rows' frequencies. Over time, a map is summed.
    """
    has_hertz = isinstance(given, tuple) and len(given) == 2 and _numbers(given[0], whose).ndim > 0
    table = np.atleast_2d(checked_values(given[0] if has_hertz else given, whose, most_axes=2))
    bounds = None
    if has_hertz:
        table, bounds = _with_bounds(table, _numbers(given[1], whose).ravel(), clip.sample_rate, whose)
    if len(table) >= len(clip.audio):
        raise EarmarkError(f"{whose} has the shape {table.shape}. Put the times last: (frequencies, times).")
    if table.shape[1] > len(clip.audio):
        raise EarmarkError(f"{whose} has {table.shape[1]} values, but the clip has only {len(clip.audio)} samples.")
    if clip.hertz is None:
        return segment_means(table.sum(axis=0), clip.edges)
    rows = np.array([segment_means(row, clip.edges) for row in table])
    if bounds is None:
        if len(rows) in (1, clip.row_count):
            return np.broadcast_to(rows, clip.shape).copy()
        bounds = _fourier_bounds(len(rows), clip.sample_rate, whose)
    places = np.interp(clip.hertz, bounds, np.arange(len(bounds)))
    return np.array([_means_between(column, places) for column in rows.T]).T


def checked_values(values: Any, whose: str, most_axes: int = 1) -> Floats:
    array = _numbers(values, whose)
    if not 1 <= array.squeeze().ndim <= most_axes or array.size < 2:
        expected = "one number for each sample, frame or segment" + ", in one row or several" * (most_axes > 1)
        raise EarmarkError(f"{whose} has the shape {array.shape}, but must have {expected}.")
    return array.squeeze()


def _numbers(values: Any, whose: str) -> Floats:
    expected = f"{whose} must be an array with one number for each sample, frame or segment"
    try:
        array = as_array(values)
    except (TypeError, ValueError) as error:
        raise EarmarkError(f"{expected}.") from error
    if array.dtype.kind not in "fiub":
        raise EarmarkError(f"{expected}, not {type(values).__name__}.")
    if not np.isfinite(array).all():
        raise EarmarkError(f"{whose} holds NaN or infinite values.")
    return array.astype(float)


def _with_bounds(table: Floats, hertz: Floats, sample_rate: int, whose: str) -> tuple[Floats, Floats]:
    """The map with its lowest row first, and the rows' bounds. `hertz` has their middles, or else their bounds."""
    if len(hertz) < 2 or len(hertz) - len(table) not in (0, 1):
        raise EarmarkError(
            f"{whose} has the shape {table.shape}, read as (frequencies, times), but {len(hertz)} frequencies. Give "
            f"the middles of its {len(table)} rows, or their {len(table) + 1} bounds."
        )
    if hertz[0] > hertz[-1]:
        table, hertz = table[::-1], hertz[::-1]
    top = sample_rate / 2
    if (np.diff(hertz) <= 0).any() or hertz[0] < 0 or not LEAST_TOP * top <= hertz[-1] <= 1.001 * top:
        raise EarmarkError(
            f"{whose} has frequencies from {hertz.min():g} to {hertz.max():g}. They must be in Hz, in order, and "
            f"between 0 and {top:g}, which is half of the model's rate."
        )
    return table, hertz if len(hertz) > len(table) else _bounds_around(hertz)


def _fourier_bounds(rows: int, sample_rate: int, whose: str) -> Floats:
    if rows not in FOURIER_ROWS:
        raise EarmarkError(
            f"{whose} has {rows} rows, and it is unclear at which frequencies they lie: mel bands are not evenly "
            "spaced. Say so with `return values, hertz`, where hertz has each row's middle."
        )
    return _bounds_around(np.linspace(0, sample_rate / 2, rows))


def _bounds_around(middles: Floats) -> Floats:
    between = (middles[:-1] + middles[1:]) / 2
    return np.concatenate([[2 * middles[0] - between[0]], between, [2 * middles[-1] - between[-1]]])


def segment_means(values: Floats, edges: Floats) -> Floats:
    """The mean over each segment of values that are evenly spaced from the first edge to the last.

    As many values as there are segments are taken as they are, although the last segment may be shorter.
    """
    if len(values) == len(edges) - 1:
        return values
    return _means_between(values, (edges - edges[0]) / (edges[-1] - edges[0]) * len(values))


def _means_between(values: Floats, places: Floats) -> Floats:
    """Value i lies between the places i and i + 1. Between two equal places, which are outside of all, it is 0."""
    level, widths = np.median(values), np.diff(places)  # taken out, so that long sums do not drown small differences
    sums = np.interp(places, np.arange(len(values) + 1), np.concatenate([[0], np.cumsum(values - level)]))
    means = level + without_rounding_noise(np.diff(sums) / np.where(widths > 0, widths, 1))
    return np.where(widths > 0, means, 0)
