"""The linear surrogates: ordinary least squares, and least squares under the Shapley kernel."""

import math

import numpy as np

from earmark.base.arrays import Flags, Floats
from earmark.base.errors import EarmarkError
from earmark.methods.evidence import Evidence, Fit

ROWS_AT_ONCE = 4096


def linear_regression(evidence: Evidence) -> Fit:
    patterns, scores = evidence.with_unmasked()
    _check_enough(len(patterns) - 1, evidence.segments)
    centre, level = patterns.mean(axis=0), float(scores.mean())
    return _solve(patterns, scores, np.ones(len(scores)), centre, level)


def kernel_shap(evidence: Evidence) -> Fit:
    """The fit passes through the unmasked clip's score, and leaves the intercept free."""
    n, kept = evidence.segments, evidence.patterns.sum(axis=1)
    log_kernel = [math.lgamma(size) + math.lgamma(n - size) if 0 < size < n else -math.inf for size in range(n + 1)]
    log_weights = np.array(log_kernel)[kept]
    weights = np.exp(log_weights - log_weights.max())
    _check_enough(weights.sum() ** 2 / (weights**2).sum(), n)
    return _solve(evidence.patterns, evidence.scores, weights, np.ones(n), evidence.unmasked)


def _check_enough(effective: float, segments: int) -> None:
    if not effective >= segments - 1e-6:
        raise EarmarkError(
            f"Too few samples for this fit: they are worth {effective:.0f} (the effective sample size), "
            f"and {segments} segments or tiles need at least {segments}. Raise the number of samples."
        )


def normal_equations(
    patterns: Flags, scores: Floats, weights: Floats, centre: Floats, level: float
) -> tuple[Floats, Floats]:
    """Of weighted least squares, for the plane through (centre, level)."""
    gram, moments = np.zeros((len(centre), len(centre))), np.zeros(len(centre))
    for first in range(0, len(patterns), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        roots = np.sqrt(weights[rows])
        design = (patterns[rows] - centre) * roots[:, None]
        gram += design.T @ design
        moments += ((scores[rows] - level) * roots) @ design
    return gram, moments


def _solve(patterns: Flags, scores: Floats, weights: Floats, centre: Floats, level: float) -> Fit:
    gram, moments = normal_equations(patterns, scores, weights, centre, level)
    try:
        determined = bool(np.linalg.cholesky(gram).diagonal().min() ** 2 > 1e-10 * gram.diagonal().max())
    except np.linalg.LinAlgError:
        determined = False
    if not determined:
        raise EarmarkError("Too few samples for this fit: the patterns do not tell all segments apart. Ask for more.")
    coefficients = np.linalg.solve(gram, moments).astype(float)
    return Fit(coefficients, lambda others: level + (others - centre) @ coefficients)
