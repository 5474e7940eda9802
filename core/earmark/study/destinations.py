"""Where the probability went: what the model says once a system's top segments are hidden.

FF counts any fall in the explained class, whichever class gains. Hiding can take evidence away, but its cuts can also
make new sounds.
"""

import numpy as np
import pandas as pd

from earmark.base.names import short_name
from earmark.explaining.queries import NO_CLASS
from earmark.study.rankings import Rankings

SAME, LOWER, HIGHER = "the explained class", "a lower count", "a higher count"
ABSENT, OTHERS = "not that class", "any other class"
MOST_NAMED = 4


def destinations(rankings: Rankings, ff: str) -> pd.DataFrame:
    """Systems × answers, as shares of the clips. Empty for a study of format 1."""
    study = rankings.study
    answers = {}
    for name in rankings.order:
        given = study.classes_after(study.systems[name], ff, rankings.mask).dropna().astype(int)
        if len(given):
            answers[name] = _described(given, study.clip_facts["target"][given.index], rankings)
    if not answers:
        return pd.DataFrame()
    shares = pd.DataFrame({name: said.value_counts(normalize=True) for name, said in answers.items()}).T.fillna(0.0)
    if study.manifest.counts_events:
        return shares.reindex(columns=[LOWER, SAME, HIGHER], fill_value=0.0)
    changed = shares.drop(columns=SAME, errors="ignore")
    named = list(changed.sum().sort_values(ascending=False, kind="stable").index[:MOST_NAMED])
    table = shares.reindex(columns=[SAME, *named], fill_value=0.0)
    if len(named) < len(changed.columns):
        table[OTHERS] = changed.drop(columns=named).sum(axis=1)
    return table


def _described(given: pd.Series, targets: pd.Series, rankings: Rankings) -> pd.Series:
    manifest = rankings.study.manifest
    if manifest.counts_events:
        others = np.where(given < targets, LOWER, HIGHER)
    else:
        names = {index: f"“{short_name(name)}”" for index, name in enumerate(manifest.classes)} | {NO_CLASS: ABSENT}
        others = np.array([names.get(index, f"class {index}") for index in given])
    return pd.Series(np.where(given == targets, SAME, others), given.index)
