"""Picking example clips by their AUC and FF."""

from collections.abc import Callable

import pandas as pd

from earmark.base.arrays import rank_correlation
from earmark.scoring.formatting import format_metric, metric_name
from earmark.study.bootstrap import FEWEST_CLIPS, correlation_interval
from earmark.study.sentences import counted

COUNT = 6
PAPER_PRESET = "Paper's six"


def _paper_six(auc: pd.Series, ff: pd.Series) -> pd.Index:
    """As in the paper: three with a high AUC and a poor FF, then the three worst by AUC."""
    worst = auc.nsmallest(COUNT // 2).index
    return (auc - ff).drop(worst).nlargest(COUNT // 2).index.append(worst)


# Each takes the clips' percentile ranks by AUC and by FF.
PRESETS: dict[str, Callable[[pd.Series, pd.Series], pd.Index]] = {
    PAPER_PRESET: _paper_six,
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


def preset_remark(preset: str, count: int) -> str:
    if preset != PAPER_PRESET or count < COUNT:
        return ""
    return "As in the paper: three clips that rank high by AUC and low by FF, then the three worst by AUC."


def examples_headline(table: pd.DataFrame, system: str, ff: str) -> str:
    both, opening = table[["auc", ff]].dropna(), f"These are explanations by {system}."
    if len(both) < FEWEST_CLIPS:
        return (
            f"{opening} Only {len(both)} of {counted(len(table), 'clip')} can be scored both against the labels (AUC) "
            f"and against the model ({metric_name(ff)}), which is too few to tell whether the two scores agree."
        )
    agreement = rank_correlation(*both.to_numpy().T)
    if agreement is None:
        metric = "auc" if both["auc"].nunique() == 1 else ff
        value = format_metric(metric, both[metric].iloc[0])
        return f"{opening} All {len(both)} clips have the same {metric_name(metric)}, {value}, so it cannot rank them."
    low, high = correlation_interval(agreement, len(both))
    if low > 0:
        relation = "tend to score well"
    elif high < 0:
        relation = "tend to score badly"
    else:
        relation = "score neither clearly better nor worse"
    return (
        f"{opening} Clips where it finds the labelled events (AUC) {relation} when its top segments are hidden from "
        f"the model ({metric_name(ff)}): the rank correlation is {agreement:z.2f} ({low:z.2f} to {high:z.2f})."
    )
