"""Scoring an explanation: AUC against the ground truth, and faithfulness (FF) to the model, in log-odds."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from earmark.base.arrays import Flags, Floats, ceil_share, mean_ranks, random_stream
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import FLAT, Explanation
from earmark.explaining.queries import Queries, Watcher
from earmark.methods.method import Method
from earmark.models.model import Model
from earmark.reading.clip import Clip
from earmark.reading.events import Event, Spans, as_events
from earmark.scoring import truth

FF_PERCENTS = (1, 5, 10, 20, 50)


def auc(result: Explanation, events: Spans, *, first_seconds: float | None = None) -> float:
    """The chance that a segment inside an event outranks one that no event touches; ties count a half.

    With `first_seconds`, only that much of each event counts. Raises UndefinedMetric where it has no value.
    """
    if result.flat:
        raise UndefinedMetric(FLAT)
    return importance_auc(result.importance, result.clip, as_events(events), first_seconds)


def importance_auc(importance: Floats, clip: Clip, events: list[Event], first_seconds: float | None = None) -> float:
    positive, negative = truth.positives(clip.edges, events, first_seconds), ~truth.touched(clip.edges, events)
    if negative.all():
        raise UndefinedMetric("No event lies in the clip, so AUC is undefined.")
    if not positive.any():
        raise UndefinedMetric("No event covers more than 90 % of a segment, so AUC is undefined. Try shorter segments.")
    if not negative.any():
        raise UndefinedMetric("Events touch every segment, so AUC is undefined: nothing is left to compare them with.")
    inside, outside = importance[positive], importance[negative]
    wins = mean_ranks(np.concatenate([inside, outside]))[: len(inside)].sum() - len(inside) * (len(inside) + 1) / 2
    return float(wins / (len(inside) * len(outside)))


def control_importances(clip: Clip, seed: int) -> dict[str, Floats]:
    """Importances that never ask the model. An AUC says something about the model only where it beats these."""
    rng = random_stream(seed, "control", clip.digest)
    return {"random": rng.random(clip.segments), "loudness": clip.loudness()}


def faithfulness(
    model: Model, audio: ArrayLike, result: Explanation, *, top: float | Spans = 0.2, mask: str | None = None
) -> float:
    """How far the explained class's log-odds fall when the most important segments are hidden.

    `top` is the share of segments to hide, or the events, to hide as many segments as they touch (FF-adapt).
    `mask` is the explanation's own unless given.
    """
    count = top_count(result.clip, float(top)) if isinstance(top, Real) else adaptive_count(result.clip, top)  # type: ignore[arg-type]
    return float(score_drops(_queries(model, audio, result), result, [count], mask)[0])


def deletion_curve(model: Model, audio: ArrayLike, result: Explanation, *, mask: str | None = None) -> Floats:
    """(segments + 1,) log-odds with the 0, 1, 2, … most important segments hidden."""
    counts = range(result.clip.segments + 1)
    return ranked_scores(_queries(model, audio, result), result, counts, mask)


def insertion_curve(model: Model, audio: ArrayLike, result: Explanation, *, mask: str | None = None) -> Floats:
    """(segments + 1,) log-odds with only the 0, 1, 2, … most important segments kept."""
    counts = range(result.clip.segments + 1)
    return ranked_scores(_queries(model, audio, result), result, counts, mask, keep=True)


def top_count(clip: Clip, share: float) -> int:
    if not 0 <= share <= 1:
        raise EarmarkError(f"`top` is a share between 0 and 1, such as 0.2 for 20 %, not {share:g}.")
    return ceil_share(share, clip.segments)


def adaptive_count(clip: Clip, events: Spans) -> int:
    if not (count := int(truth.touched(clip.edges, as_events(events)).sum())):
        raise UndefinedMetric("No event lies in the clip, so FF-adapt is undefined.")
    return count


def top_segments(result: Explanation, counts: Sequence[int]) -> Flags:
    """(counts, segments), True for the `count` most important segments."""
    if result.flat:
        raise UndefinedMetric(FLAT)
    return np.argsort(result.ranking()) < np.array(counts)[:, None]


def ranked_scores(
    queries: Queries,
    result: Explanation,
    counts: Sequence[int],
    mask: str | None = None,
    *,
    keep: bool = False,
    watch: Watcher | None = None,
) -> Floats:
    """Log-odds with each count of top segments hidden or, with `keep`, with all others hidden."""
    top = top_segments(result, counts)
    mask = Method.chosen(mask or result.method.mask).mask
    return queries.log_odds(mask, top if keep else ~top, watch, column=result.target)


def score_drops(queries: Queries, result: Explanation, counts: Sequence[int], mask: str | None = None) -> Floats:
    return queries.unmasked[result.target] - ranked_scores(queries, result, counts, mask)


def _queries(model: Model, audio: ArrayLike, result: Explanation) -> Queries:
    if not np.array_equal(Clip.heard_by(model, audio, segment=result.clip.segment_seconds).audio, result.clip.audio):
        raise EarmarkError("This is not the audio that was explained.")
    return Queries(model, result.clip, seed=result.seed)
