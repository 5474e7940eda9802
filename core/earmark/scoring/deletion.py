"""Faithfulness (FF): how far the class's log-odds fall when the segments that an explanation ranks first are hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from earmark.base.arrays import Flags, Floats, Integers, ceil_share, ranked
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import FLAT, Explanation
from earmark.explaining.own_explainer import USUAL_MASK
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.methods.maps import importance_from
from earmark.methods.method import check_mask
from earmark.models.model import Model, check_model
from earmark.reading.clip import Clip
from earmark.reading.events import Spans, as_events
from earmark.scoring import truth
from earmark.scoring.metrics import CURVE_PERCENTS


@dataclass(frozen=True, eq=False)
class Deletion:
    """Hides a clip's segments in one order."""

    queries: Queries
    order: Integers  # the segments, the first to hide first
    target: Target
    mask: str

    @classmethod
    def of(cls, queries: Queries, result: Explanation, mask: str | None = None) -> Deletion:
        if result.flat:
            raise UndefinedMetric(FLAT)
        check_mask(mask or result.method.mask)
        return cls(queries, result.ranking(), result.explained, mask or result.method.mask)

    def scores(self, counts: Sequence[int], *, keep: bool = False, watch: Watcher | None = None) -> Floats:
        """The log-odds with each count of first segments hidden or, with `keep`, with all the others hidden."""
        first = first_segments(self.order, counts)
        return self.queries.scores(self.mask, first if keep else ~first, self.target, watch)

    def scores_or_nan(self, counts: Sequence[int], *, keep: bool = False, watch: Watcher | None = None) -> Floats:
        """`scores`, with NaN where the model has none."""
        first = first_segments(self.order, counts)
        return self.queries.scores_or_nan(self.mask, first if keep else ~first, self.target, watch)

    def drops(self, counts: Sequence[int], watch: Watcher | None = None) -> Floats:
        """FF for each count, or NaN."""
        return self.queries.unmasked_score(self.target) - self.scores_or_nan(counts, watch=watch)

    def classes_after(self, counts: Sequence[int]) -> list[int | None]:
        """The class that the model gives with each count hidden, if it has an answer."""
        defined = ~np.isnan(self.scores_or_nan(counts))
        given = iter(self.queries.classes_given(self.mask, ~first_segments(self.order, counts)[defined]).tolist())
        return [next(given) if has_answer else None for has_answer in defined]


def first_segments(order: Integers, counts: Sequence[int]) -> Flags:
    """(counts, segments), True for the first `count` segments of the order."""
    return np.argsort(order) < np.array(counts, int)[:, None]


def top_count(clip: Clip, share: float) -> int:
    if not 0 <= share <= 1:
        raise EarmarkError(f"`top` is a share between 0 and 1, such as 0.2 for 20 %, not {share:g}.")
    return ceil_share(share, clip.features)


def percent_counts(clip: Clip, percents: Sequence[int] = CURVE_PERCENTS) -> list[int]:
    return [top_count(clip, percent / 100) for percent in percents]


def adaptive_count(clip: Clip, events: Spans) -> int:
    count = int(truth.touched_features(clip.edges, clip.hertz, as_events(events)).sum())
    if not count:
        raise UndefinedMetric("No event lies in the clip, so FF-adapt is undefined.")
    return count


def faithfulness(
    model: Model,
    audio: Any,
    result: Explanation | Any,
    *,
    top: float | Spans = 0.2,
    mask: str | None = None,
    target: int | str | None = None,
) -> float:
    """Compute how far the explained class's log-odds fall when the most important segments are hidden.

    Parameters
    ----------
    model : Model
        The model that was explained.
    audio : array of float, shape (samples,)
        The clip that was explained.
    result : Explanation, or array of shape (values,)
        An explanation; or plain importances that are evenly spaced over the clip, which are averaged over segments of
        0.1 s.
    top : float, or list of Event
        The share of the segments to hide. Or the events, to hide as many segments as they touch (FF-adapt).
    mask : str, optional
        What hides them. By default the explanation's own mask, and "zeros" for a plain array.
    target : int or str, optional
        For a plain array: the class that it explains. By default, the predicted class.

    Returns
    -------
    float
        The fall in log-odds. Higher is better; its scale belongs to the model and the mask.

    Raises
    ------
    UndefinedMetric
        If the importance is flat, no event lies in the clip, or the model has no score for the masked clip.

    Examples
    --------
    >>> result = earmark.explain(model, audio)
    >>> earmark.faithfulness(model, audio, result, top=kicks) > earmark.faithfulness(model, audio, audio**2, top=0.05)
    True
    """
    deletion = _deletion(model, audio, result, mask, target)
    clip = deletion.queries.clip
    count = top_count(clip, float(top)) if isinstance(top, Real) else adaptive_count(clip, top)  # type: ignore[arg-type]
    return float(deletion.queries.unmasked_score(deletion.target) - deletion.scores([count])[0])


def deletion_curve(
    model: Model, audio: Any, result: Explanation | Any, *, mask: str | None = None, target: int | str | None = None
) -> Floats:
    """Compute the class's log-odds as the most important segments are hidden, one by one.

    Parameters
    ----------
    model, audio, result, mask, target
        As for `faithfulness`.

    Returns
    -------
    ndarray, shape (segments + 1,)
        The log-odds with 0, 1, 2, … segments hidden. A good explanation makes it fall early.

    Examples
    --------
    >>> curve = earmark.deletion_curve(model, audio, earmark.explain(model, audio))
    >>> curve.shape, bool(curve[0] > 0 > curve[-1])
    ((49,), True)
    """
    deletion = _deletion(model, audio, result, mask, target)
    return deletion.scores(range(len(deletion.order) + 1))


def insertion_curve(
    model: Model, audio: Any, result: Explanation | Any, *, mask: str | None = None, target: int | str | None = None
) -> Floats:
    """Compute the class's log-odds as the most important segments are put back into a hidden clip, one by one.

    Parameters
    ----------
    model, audio, result, mask, target
        As for `faithfulness`.

    Returns
    -------
    ndarray, shape (segments + 1,)
        The log-odds with only 0, 1, 2, … segments kept. A good explanation makes it rise early.

    Examples
    --------
    >>> curve = earmark.insertion_curve(model, audio, earmark.explain(model, audio))
    >>> curve.shape, bool(curve[0] < 0 < curve[-1])
    ((49,), True)
    """
    deletion = _deletion(model, audio, result, mask, target)
    return deletion.scores(range(len(deletion.order) + 1), keep=True)


def _deletion(model: Model, audio: Any, result: Any, mask: str | None, target: int | str | None) -> Deletion:
    check_model(model)
    if isinstance(result, Explanation):
        queries = result.queries_for(model, audio)
        if target is not None and queries.target_index(target) != result.target:
            raise EarmarkError(f"The explanation is for {result.target_name!r}. Leave `target` out.")
        return Deletion.of(queries, result, mask)
    queries = Queries(model, Clip.heard_by(model, audio))
    if queries.clip.unheard_seconds:
        raise EarmarkError(f"The model hears only {queries.clip.seconds:g} s. Pass that much of the audio and values.")
    importance = importance_from(result, queries.clip, "The importance")
    if np.ptp(importance) == 0:
        raise UndefinedMetric(FLAT)
    check_mask(mask or USUAL_MASK)
    return Deletion(queries, ranked(importance, queries.seed), queries.target_index(target), mask or USUAL_MASK)
