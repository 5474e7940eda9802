"""AUC and the share inside: how well an explanation finds the labelled events."""

import math
from typing import Any

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Flags, Floats, ceil_share, mean_ranks
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import FLAT, Explanation
from earmark.methods.maps import checked_values, segment_means
from earmark.reading.clip import SEGMENT_SECONDS, Clip
from earmark.reading.events import Event, Spans, as_events
from earmark.scoring import truth


def auc(
    result: Explanation | Any,
    events: Spans,
    *,
    first_seconds: float | None = None,
    segment: float | None = None,
    start: float = 0.0,
    duration: float | None = None,
) -> float:
    """Compute the chance that a segment inside an event outranks one that no event touches.

    A segment is inside when events cover more than 90 % of it. Segments that they only touch are left out, and ties
    count a half. An explanation over time and frequency is scored tile by tile. An event then lies in the rows that its
    box covers at least half of, and in the one that holds its middle; without bounds, it spans all rows.

    Parameters
    ----------
    result : Explanation, or array of shape (segments,)
        An explanation, or plain importances. Those do not say when they are, so give `segment` or `duration`.
    events : list of Event, or of (start, end) pairs
        The ground truth, in seconds on the recording's clock.
    first_seconds : float, optional
        Count only the segments that touch this much of each event's start, and leave out the rest of it.
    segment : float, optional
        For a plain array with one value a segment: their length in seconds. With `duration`, by default 0.1.
    start : float
        For a plain array: the time at which it begins, in seconds.
    duration : float, optional
        For a plain array with one value a sample or frame: the seconds that its values are evenly spaced over.

    Returns
    -------
    float
        From 0 to 1. Chance is 0.5.

    Raises
    ------
    UndefinedMetric
        If the importance is flat, no segment is inside an event, or none is outside.

    Examples
    --------
    >>> earmark.auc(earmark.explain(model, audio).over_whole_sounds(), kicks) > 0.9
    True
    >>> earmark.auc([0, 1, 9, 8, 2], [(0.2, 0.4)], segment=0.1)
    1.0
    """
    if isinstance(result, Explanation):
        importance, edges, hertz = result.importance, result.clip.edges, result.hertz
    else:
        values = checked_values(result, "The importance")
        edges = _edges(len(values), segment, start, duration)
        importance, hertz = segment_means(values, edges), None
    if np.ptp(importance) == 0:
        raise UndefinedMetric(FLAT)
    return ranking_auc(importance, *inside_and_outside(edges, as_events(events), first_seconds, hertz))


def share_inside(result: Explanation, events: Spans) -> float:
    """Compute the share of all importance, whatever its sign, that lies on the segments or tiles that events touch.

    Where nearly all tiles are outside of the events, AUC is close to 1 for very different maps. This tells them apart.

    Parameters
    ----------
    result : Explanation
        Over time, or over time and frequency.
    events : list of Event, or of (start, end) pairs
        The ground truth. An event without ``low`` and ``high`` spans all rows.

    Returns
    -------
    float
        From 0 to 1. Chance is the share of the tiles that the events touch.

    Raises
    ------
    UndefinedMetric
        If the importance is flat, or no event lies in the clip.

    Examples
    --------
    >>> earmark.share_inside(earmark.explain(model, audio, over="time-frequency"), kicks) > 0.8
    True
    """
    if result.flat:
        raise UndefinedMetric(FLAT)
    return share_on(result.importance, result.clip, as_events(events))


def share_on(values: Floats, clip: Clip, events: list[Event]) -> float:
    touched = truth.touched_features(clip.edges, clip.hertz, events)
    if not touched.any() or not values.any():
        raise UndefinedMetric("No event lies in the clip, so the share inside is undefined.")
    return float(np.abs(values[touched]).sum() / np.abs(values).sum())


def _edges(count: int, segment: float | None, start: float, duration: float | None) -> Floats:
    if segment is None and duration is None:
        raise EarmarkError(
            f"It is unclear when the array's {count} values are. Give `duration`, the seconds that they are evenly "
            "spaced over, or `segment`, the seconds that each one covers. An Explanation knows its own times."
        )
    segment = SEGMENT_SECONDS if segment is None else segment
    seconds = count * segment if duration is None else duration
    if not (0 < segment < math.inf and 0 < seconds < math.inf and 0 <= start < math.inf):
        raise EarmarkError("`segment` and `duration` must be positive numbers of seconds, and `start` not negative.")
    segments = ceil_share(seconds / segment, 1)
    if segments > limits.SEGMENTS:
        raise EarmarkError(
            f"That makes {segments} segments of {segment:g} s, and Earmark takes at most {limits.SEGMENTS}. "
            "For one value a sample or frame, give the clip's `duration` in seconds."
        )
    return start + np.minimum(np.arange(segments + 1) * segment, seconds)


def inside_and_outside(
    edges: Floats, events: list[Event], first_seconds: float | None = None, hertz: Floats | None = None
) -> tuple[Flags, Flags]:
    """The segments or tiles that AUC compares. Raises UndefinedMetric unless there are both kinds."""
    inside = truth.positive_features(edges, hertz, events, first_seconds)
    outside = ~truth.touched_features(edges, hertz, events)
    if outside.all():
        raise UndefinedMetric("No event lies in the clip, so AUC is undefined.")
    if not inside.any():
        raise UndefinedMetric("No event covers more than 90 % of a segment, so AUC is undefined. Try shorter segments.")
    if not outside.any():
        raise UndefinedMetric("Events touch every segment, so AUC is undefined: nothing is left to compare them with.")
    return inside, outside


def ranking_auc(importance: Floats, inside: Flags, outside: Flags) -> float:
    """Mann and Whitney's U, as a share of all pairs."""
    positives, negatives = int(inside.sum()), int(outside.sum())
    ranks = mean_ranks(np.concatenate([importance[inside], importance[outside]]))
    wins = ranks[:positives].sum() - positives * (positives + 1) / 2
    return float(wins / (positives * negatives))
