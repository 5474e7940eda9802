"""The random-forest surrogates. scikit-learn and shap load on first use: each takes a second or more."""

from typing import Any

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.base.threads import thread_count
from earmark.methods.evidence import Evidence, Fit

TREES, FEWEST_SAMPLES = 100, 10


def impurity_importance(evidence: Evidence) -> Fit:
    forest = _grown(evidence)
    return Fit(forest.feature_importances_, forest.predict)


def tree_shap(evidence: Evidence) -> Fit:
    """The forest's SHAP values at the unmasked clip."""
    import shap

    forest = _grown(evidence)
    values = shap.TreeExplainer(forest).shap_values(np.ones((1, evidence.segments)), check_additivity=False)
    return Fit(values[0], forest.predict)


def _grown(evidence: Evidence) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    if len(evidence.scores) < FEWEST_SAMPLES:
        raise EarmarkError(f"Too few samples for this fit: a forest needs at least {FEWEST_SAMPLES}.")
    patterns, scores = evidence.with_unmasked()
    forest = RandomForestRegressor(round(TREES * evidence.share), random_state=evidence.seed, n_jobs=thread_count())
    return forest.fit(np.asfortranarray(patterns, dtype=np.float32), scores)
