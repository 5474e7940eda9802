"""Picking example clips by their AUC and FF."""

from collections.abc import Callable

import pandas as pd

from earmark.base.arrays import rank_correlation
from earmark.scoring.formatting import metric_name
from earmark.study.bootstrap import FEWEST_CLIPS

COUNT = 6
AGREEMENTS = ((0.7, "follows"), (0.3, "loosely follows"), (-0.3, "says little about"), (-2, "runs against"))


def _paper_six(auc: pd.Series, ff: pd.Series) -> pd.Index:
    """As in the paper: three with a high AUC and a poor FF, then the three worst by AUC."""
    worst = auc.nsmallest(COUNT // 2).index
    return (auc - ff).drop(worst).nlargest(COUNT // 2).index.append(worst)


# Each takes the clips' percentile ranks by AUC and by FF.
PRESETS: dict[str, Callable[[pd.Series, pd.Series], pd.Index]] = {
    "Paper's six": _paper_six,
    "Best": lambda auc, ff: (auc + ff).nlargest(COUNT).index,
    "Worst": lambda auc, ff: (auc + ff).nsmallest(COUNT).index,
    "Typical": lambda auc, ff: ((auc - 0.5).abs() + (ff - 0.5).abs()).nsmallest(COUNT).index,
    "High AUC, low FF": lambda auc, ff: (auc - ff).nlargest(COUNT).index,
    "Low AUC, high FF": lambda auc, ff: (ff - auc).nlargest(COUNT).index,
}
FF_ONLY_PRESETS = ("Best", "Worst", "Typical")


def presets_for(table: pd.DataFrame) -> list[str]:
    return list(PRESETS if table["auc"].notna().any() else FF_ONLY_PRESETS)


def pick_clips(table: pd.DataFrame, preset: str, ff: str) -> list[str]:
    """Clip names from a clips × metrics table. Where one metric is undefined throughout, the other decides."""
    ranks = table[["auc", ff]].dropna(axis=1, how="all").dropna().rank(pct=True)
    return [] if ranks.empty else list(PRESETS[preset](ranks.iloc[:, 0], ranks.iloc[:, -1]))


def examples_headline(table: pd.DataFrame, system: str, ff: str) -> str:
    both = table[["auc", ff]].dropna()
    if len(both) < FEWEST_CLIPS or (agreement := rank_correlation(*both.to_numpy().T)) is None:
        return (
            f"These are the explanations by {system}. {len(both)} of {len(table)} clips have both AUC and "
            f"{metric_name(ff)}, which is too little to tell whether the two agree."
        )
    verdict = next(words for least, words in AGREEMENTS if agreement >= least)
    return (
        f"For {system}, how much hiding its top segments hurts the model ({metric_name(ff)}) {verdict} how well it "
        f"found the events (AUC): their rank correlation over {len(both)} clips is {agreement:.2f}."
    )
