"""Choosing a mask that really hides a clip's evidence from its model."""

import numpy as np

from earmark.base.arrays import Flags, sigmoid
from earmark.explaining.queries import Queries, Target
from earmark.methods.halving import floor_for
from earmark.methods.method import DEFAULT
from earmark.reading.clip import Clip

ENOUGH, NEEDED = 0.8, 0.2  # of the class's probability on the whole clip
NEGLIGIBLE = 0.05  # a probability, or a change in one
PROBES = 3
MOST_IN_VAIN = 2 * PROBES + 1  # queries with the masks that are not chosen
CLEARLY = 1.0  # log-odds
FILLERS = {"background": "the clip's own background", "zeros": "silence", "noise": "noise"}


def mask_that_hides(queries: Queries, target: Target) -> str:
    """The first under which some lone segment (over tiles, the empty clip) has lost the class; or else the usual.

    Silence fails where quiet is the evidence. It misleads a model that turns up whatever is left, which shows when
    any lone segment scores clearly above silence. The tiles' background fails where it is the evidence itself.
    """
    unmasked = queries.unmasked_score(target)
    if sigmoid(unmasked) < NEGLIGIBLE:
        return DEFAULT.mask

    def lowest(mask: str, patterns: Flags) -> float:
        return float(np.fmin.reduce(queries.scores_or_nan(mask, patterns, target)))

    empty = np.zeros((1, queries.clip.features), bool)
    probes, masks = empty, [DEFAULT.mask, "zeros", "noise"]
    if queries.clip.hertz is None:
        probes, silence = lone_segments(queries.clip), np.fmax(lowest(DEFAULT.mask, empty), floor_for(unmasked))
        misleads = lowest(DEFAULT.mask, probes) > silence + CLEARLY
        masks[:2] = ["background", DEFAULT.mask] if misleads else [DEFAULT.mask, "background"]
    return next((mask for mask in masks if sigmoid(lowest(mask, probes)) <= NEEDED * sigmoid(unmasked)), DEFAULT.mask)


def lone_segments(clip: Clip) -> Flags:
    """Patterns that each keep one segment, from places spread over the clip."""
    places = np.arange(1, PROBES + 1) * clip.segments // (PROBES + 1)
    return np.arange(clip.segments) == places[:, None]
