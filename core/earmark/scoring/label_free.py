"""Three measures that need no labels: the proof size of a ranking, its steadiness, and the sign test.

All methods are measured with one mask. Each measure is None where it is undefined.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, Integers, correlation, sigmoid
from earmark.base.errors import UndefinedMetric
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.methods.masks import Masker
from earmark.methods.method import DEFAULT
from earmark.scoring.deletion import Deletion, percent_counts

COMMON_MASK = DEFAULT.mask
ENOUGH, NEEDED = 0.8, 0.2  # of the class's probability on the whole clip
COUNTS_AT_ONCE = 4


def proof_size(queries: Queries, target: int, order: Integers) -> float | None:
    """The smallest share of the clip, taken from the top of `order`, that is both enough and needed; 1 if none is.

    A class that the model also gives for an empty clip has no proof.
    """
    if _is_given_for_an_empty_clip(queries, target):
        return None
    deletion, features = Deletion(queries, order, target, COMMON_MASK), len(order)
    steps = sorted(set(percent_counts(queries.clip)))  # every count, up to 100 features
    count = _first_proof(deletion, steps[1:-1])
    if count is None:
        return 1.0
    skipped = range(steps[steps.index(count) - 1] + 1, count)
    return (_first_proof(deletion, skipped) or count) / features


def _is_given_for_an_empty_clip(queries: Queries, target: int) -> bool:
    empty = np.zeros((1, queries.clip.features), bool)
    try:
        if queries.model.picks_one_class and len(queries.classes) > 1:
            return bool(queries.classes_given(COMMON_MASK, empty)[0] == target)
        return bool(queries.scores(COMMON_MASK, empty, target)[0] > 0)
    except UndefinedMetric:  # it has no score for pure silence
        return False


def _first_proof(deletion: Deletion, counts: Sequence[int]) -> int | None:
    """Each is tried in turn, since more of a ranking need not be more of a proof."""
    whole = _probability(deletion.queries.unmasked_score(deletion.target))
    for first in range(0, len(counts), COUNTS_AT_ONCE):
        tried = np.array(counts[first : first + COUNTS_AT_ONCE])
        needed = tried[_probability(deletion.scores_or_nan(tried.tolist())) <= NEEDED * whole]
        proofs = needed[_probability(deletion.scores_or_nan(needed.tolist(), keep=True)) >= ENOUGH * whole]
        if len(proofs):
            return int(proofs[0])
    return None


def sign_test(queries: Queries, result: Explanation) -> bool | None:
    """Whether what is drawn as opposing the class does oppose it.

    For a class that the model gives, hiding all of that must leave most of its probability. For one that it does not
    give, hiding that of the sound which opposes most must raise it.
    """
    opposing = result.importance < 0
    if not result.signed or result.flat or not (result.recognised or opposing.any()):
        return None
    if not result.recognised:
        against = np.minimum(result.importance, 0)
        sound = min(queries.layout.sounds, key=lambda sound: against[..., sound].sum())
        opposing &= np.isin(np.arange(result.clip.segments), sound)
    try:
        after = queries.scores(COMMON_MASK, ~opposing.reshape(1, -1), result.target)[0]
    except UndefinedMetric:
        return None
    before = queries.unmasked_score(result.target)
    return bool(_probability(after) >= ENOUGH * _probability(before) if result.recognised else after > before)


def delayed(queries: Queries) -> Queries:
    """With another seed, and the clip one segment later: it opens with its own background, and loses its end."""
    clip, seed = queries.clip, (queries.seed + 1) % (limits.SEED + 1)
    background = Masker(clip, "background", seed)(np.zeros((1, clip.segments), bool))[0]
    audio = np.concatenate([background[: clip.segment_samples], clip.audio[: -clip.segment_samples]])
    return Queries(queries.model, replace(clip, audio=audio), seed=seed)


def steadiness(importance: Floats, of_delayed: Floats) -> float | None:
    """The correlation between a clip's map and that of the `delayed` clip, shifted back. A map that vanishes gets 0."""
    shared = importance[..., :-1]
    if np.ptp(shared) == 0:
        return None
    return correlation(shared, of_delayed[..., 1:]) or 0.0


def _probability(log_odds: Floats | float) -> Floats:
    """NaN stays NaN, and so fails every comparison."""
    with np.errstate(invalid="ignore"):
        return sigmoid(np.asarray(log_odds))
