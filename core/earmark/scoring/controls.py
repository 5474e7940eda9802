"""Controls: rankings that never ask the model. A score says something about the model only where it beats them."""

import contextlib
import math
from dataclasses import dataclass, field

import numpy as np

from earmark.base.arrays import random_stream
from earmark.base.errors import UndefinedMetric
from earmark.explaining.explanation import ranked
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.reading.events import Event
from earmark.scoring.deletion import Deletion
from earmark.scoring.localisation import inside_and_outside, ranking_auc, share_on
from earmark.scoring.metrics import SHARE

RANDOM_ORDERS = 8


@dataclass(frozen=True)
class Control:
    values: dict[str, float] = field(default_factory=dict)  # by metric, where defined
    spreads: dict[str, float] = field(default_factory=dict)  # one standard deviation over random orders


def control_deletions(queries: Queries, target: Target, mask: str) -> dict[str, list[Deletion]]:
    clip, rng = queries.clip, random_stream(queries.seed, "control", queries.clip.digest)
    orders = {
        "loudness": [ranked(queries.layout.loudness, queries.seed)],
        "random": [rng.permutation(clip.features) for _ in range(RANDOM_ORDERS)],
    }
    return {name: [Deletion(queries, order, target, mask) for order in own] for name, own in orders.items()}


def auc_controls(queries: Queries, events: list[Event] | None) -> dict[str, Control]:
    """Over all random orders, AUC's mean and spread are known exactly, from Mann and Whitney's test."""
    controls = {"loudness": Control(), "random": Control()}
    clip, loudness = queries.clip, queries.layout.loudness
    with contextlib.suppress(UndefinedMetric):
        if clip.hertz is not None:
            controls["loudness"].values[SHARE] = share_on(loudness**2, clip, events or [])
            controls["random"].values[SHARE] = share_on(np.ones(clip.shape), clip, events or [])
    with contextlib.suppress(UndefinedMetric):
        inside, outside = inside_and_outside(clip.edges, events or [], hertz=clip.hertz)
        positives, negatives = int(inside.sum()), int(outside.sum())
        controls["loudness"].values["auc"] = ranking_auc(loudness, inside, outside)
        controls["random"].values["auc"] = 0.5
        controls["random"].spreads["auc"] = math.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return controls


def score_controls(
    queries: Queries,
    target: Target,
    mask: str,
    events: list[Event] | None,
    counts: dict[str, int],
    watch: Watcher | None = None,
) -> dict[str, Control]:
    """AUC, and each FF that `counts` has a number of segments for."""
    controls = auc_controls(queries, events)
    for name, deletions in control_deletions(queries, target, mask).items():
        drops = np.array([deletion.drops(list(counts.values()), watch) for deletion in deletions])
        for metric, draws in zip(counts, drops.T, strict=True):
            if np.isnan(draws).any():
                continue
            controls[name].values[metric] = float(draws.mean())
            if len(draws) > 1:
                controls[name].spreads[metric] = float(draws.std(ddof=1))
    return controls
