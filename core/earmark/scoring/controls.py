"""Controls: rankings that never ask the model. A score says something about the model only where it beats them."""

import contextlib
import math
from dataclasses import dataclass, field

import numpy as np

from earmark.base.arrays import Floats, random_stream, ranked
from earmark.base.errors import UndefinedMetric
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.methods.whole_sounds import averaged_over
from earmark.reading.events import Event
from earmark.scoring.deletion import Deletion
from earmark.scoring.localisation import inside_and_outside, ranking_auc, share_on
from earmark.scoring.metrics import SHARE

RANDOM_ORDERS, ORDERS_FOR_A_SPREAD = 8, 50


@dataclass(frozen=True)
class Control:
    values: dict[str, float] = field(default_factory=dict)  # by metric, where defined
    spreads: dict[str, float] = field(default_factory=dict)  # one standard deviation over random orders


def loudness_map(queries: Queries, *, whole_sounds: bool = False) -> Floats:
    layout = queries.layout
    return averaged_over(layout.sounds, layout.loudness) if whole_sounds else layout.loudness


def _random_maps(queries: Queries, count: int, *, whole_sounds: bool) -> list[Floats]:
    clip, rng = queries.clip, random_stream(queries.seed, "control", queries.clip.digest)
    maps = [-np.argsort(rng.permutation(clip.features)).reshape(clip.shape).astype(float) for _ in range(count)]
    return [averaged_over(queries.layout.sounds, each) for each in maps] if whole_sounds else maps


def control_deletions(
    queries: Queries, target: Target, mask: str, *, whole_sounds: bool = False
) -> dict[str, list[Deletion]]:
    maps = {
        "loudness": [loudness_map(queries, whole_sounds=whole_sounds)],
        "random": _random_maps(queries, RANDOM_ORDERS, whole_sounds=whole_sounds),
    }
    return {
        name: [Deletion(queries, ranked(each, queries.seed), target, mask) for each in own]
        for name, own in maps.items()
    }


def auc_controls(queries: Queries, events: list[Event] | None, *, whole_sounds: bool = False) -> dict[str, Control]:
    """Over all random orders, AUC's mean is known exactly. So is its spread, by Mann and Whitney's test, unless whole
    sounds move together.
    """
    controls = {"loudness": Control(), "random": Control()}
    clip, loudness = queries.clip, loudness_map(queries, whole_sounds=whole_sounds)
    with contextlib.suppress(UndefinedMetric):
        if clip.hertz is not None:
            controls["loudness"].values[SHARE] = share_on(loudness**2, clip, events or [])
            controls["random"].values[SHARE] = share_on(np.ones(clip.shape), clip, events or [])
    with contextlib.suppress(UndefinedMetric):
        inside, outside = inside_and_outside(clip.edges, events or [], hertz=clip.hertz)
        positives, negatives = int(inside.sum()), int(outside.sum())
        controls["loudness"].values["auc"] = ranking_auc(loudness, inside, outside)
        controls["random"].values["auc"] = 0.5
        spread = math.sqrt((positives + negatives + 1) / (12 * positives * negatives))
        if whole_sounds:
            maps = _random_maps(queries, ORDERS_FOR_A_SPREAD, whole_sounds=True)
            spread = float(np.std([ranking_auc(each, inside, outside) for each in maps], ddof=1))
        controls["random"].spreads["auc"] = spread
    return controls


def score_controls(
    queries: Queries,
    target: Target,
    mask: str,
    events: list[Event] | None,
    counts: dict[str, int],
    watch: Watcher | None = None,
    *,
    whole_sounds: bool = False,
) -> dict[str, Control]:
    """AUC, and each FF that `counts` has a number of segments for."""
    controls = auc_controls(queries, events, whole_sounds=whole_sounds)
    for name, deletions in control_deletions(queries, target, mask, whole_sounds=whole_sounds).items():
        drops = np.array([deletion.drops(list(counts.values()), watch) for deletion in deletions])
        for metric, draws in zip(counts, drops.T, strict=True):
            if np.isnan(draws).any():
                continue
            controls[name].values[metric] = float(draws.mean())
            if len(draws) > 1:
                controls[name].spreads[metric] = float(draws.std(ddof=1))
    return controls
