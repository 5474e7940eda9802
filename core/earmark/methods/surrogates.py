"""Surrogates: from patterns and their scores to one importance for each segment."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from earmark.base.arrays import without_rounding_noise
from earmark.methods import forests, least_squares
from earmark.methods.effects import hiding_effects
from earmark.methods.evidence import Evidence, Fit


@dataclass(frozen=True)
class Surrogate:
    fit: Callable[[Evidence], Fit]
    help: str
    signed: bool = True


SURROGATES = {
    "effect": Surrogate(hiding_effects, "How much the score depends on each segment, from few samples."),
    "lr": Surrogate(least_squares.linear_regression, "Coefficients of a linear regression."),
    "shap": Surrogate(least_squares.kernel_shap, "Coefficients of a linear regression under the Shapley kernel."),
    "rf": Surrogate(forests.impurity_importance, "Impurity importance of a random forest.", signed=False),
    "tree-shap": Surrogate(forests.tree_shap, "TreeSHAP values of a random forest."),
}


def fit_surrogate(name: str, evidence: Evidence) -> Fit:
    """Where no pattern moves the score, the importance is flat, whatever the surrogate makes of rounding noise."""
    fit = SURROGATES[name].fit(evidence)
    if evidence.is_deaf:
        return replace(fit, importance=np.zeros(evidence.segments))
    return replace(fit, importance=without_rounding_noise(fit.importance))
