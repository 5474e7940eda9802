"""Three measures that need no labels: the proof size of a ranking, its steadiness, and the sign test.

All methods are measured with one mask. Each measure is None where it is undefined.
"""

from collections.abc import Sequence

import numpy as np

from earmark.base.arrays import Integers, sigmoid
from earmark.base.errors import UndefinedMetric
from earmark.explaining.explanation import Explanation
from earmark.explaining.hiding import ENOUGH, NEEDED
from earmark.explaining.queries import Queries
from earmark.explaining.trust import delayed
from earmark.methods.method import DEFAULT
from earmark.scoring.deletion import Deletion, percent_counts

COMMON_MASK = DEFAULT.mask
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
    whole = sigmoid(deletion.queries.unmasked_score(deletion.target))
    for first in range(0, len(counts), COUNTS_AT_ONCE):
        tried = np.array(counts[first : first + COUNTS_AT_ONCE])
        needed = tried[sigmoid(deletion.scores_or_nan(tried.tolist())) <= NEEDED * whole]
        proofs = needed[sigmoid(deletion.scores_or_nan(needed.tolist(), keep=True)) >= ENOUGH * whole]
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
    return bool(sigmoid(after) >= ENOUGH * sigmoid(before) if result.recognised else after > before)


def delayed_queries(queries: Queries) -> Queries:
    """For the repeat that steadiness is measured by."""
    return queries.copies.queries(*delayed(queries.clip, queries.seed))
