"""The `effect` surrogate: the effect of keeping a segment, together with the neighbours that usually go with it.

A plain difference of means (kept minus hidden) measures that too, but with few samples it is noisy: by chance, some
segments are kept along with the evidence. So fit all segments at once by ridge regression, and then pool each
coefficient with its neighbours'. It sees patterns and scores only, and negating the scores negates it.
"""

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.base.errors import EarmarkError
from earmark.methods.evidence import Evidence, Fit
from earmark.methods.least_squares import normal_equations

RIDGE, REWEIGHTINGS, LEAST_WEIGHT = 0.06, 2, 0.05
SHARPENING = 1.75  # above 1, a segment's own coefficient counts for more than the patterns alone would give it
FEWEST_SAMPLES = 8


def hiding_effects(evidence: Evidence) -> Fit:
    patterns, scores = evidence.patterns, evidence.scores
    if len(scores) < FEWEST_SAMPLES:
        raise EarmarkError(f"Too few samples for this fit: it needs at least {FEWEST_SAMPLES}.")
    centre, level = patterns.mean(axis=0), float(scores.mean())
    gram, moments = normal_equations(patterns, scores, np.ones(len(scores)), centre, level)
    together = _togetherness(patterns)
    # A long stretch gets the same prior in all as a short one, so that neither is favoured.
    penalty, diagonal = RIDGE * len(scores) * together.sum(axis=1), gram.diagonal().copy()
    weights = np.ones(evidence.segments)
    for _ in range(1 + REWEIGHTINGS):
        np.fill_diagonal(gram, diagonal + penalty / weights)
        coefficients = np.linalg.solve(gram, moments)
        effects = together @ coefficients
        # Evidence is sparse: shrink harder where the last round found little.
        weights = np.abs(effects) / (np.abs(effects).mean() or 1) + LEAST_WEIGHT
    return Fit(effects, lambda others: level + (others - centre) @ coefficients)


def _togetherness(patterns: Flags) -> Floats:
    """(segments, segments): how alike two segments' fates are, as the product over the neighbours between them."""
    kept = patterns.mean(axis=1)
    by_chance = 2 * np.mean(kept * (1 - kept))
    parted = (patterns[:, 1:] != patterns[:, :-1]).mean(axis=0)
    alike = np.clip(1 - parted / (by_chance or 1), 1e-6, 1)
    distance = np.concatenate([[0], np.cumsum(-SHARPENING * np.log(alike))])
    return np.exp(-np.minimum(np.abs(distance[:, None] - distance), 50))  # the cap avoids slow subnormal numbers
