"""Surrogates: from patterns and their scores to one importance for each segment."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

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
    """Fit, and drop rounding noise, which would otherwise rank equal segments and flat explanations."""
    fit = SURROGATES[name].fit(evidence)
    if np.abs(evidence.scores - evidence.unmasked).max() <= 1e-7 * abs(evidence.unmasked):
        return replace(fit, importance=np.zeros(evidence.segments))
    scale = 2.0 ** np.ceil(np.log2(np.abs(fit.importance).max() or 1.0))
    return replace(fit, importance=np.round(fit.importance / scale * 2**34) / 2**34 * scale + 0.0)
