"""How metrics are named, explained and rounded, wherever people read them."""

import math

from earmark.scoring.metrics import FF_ADAPT, LOCATING, SHARE, ff_percent

CONTROL_NAMES = {"loudness": "Loudness (control)", "random": "Random (control)"}


def control_title(name: str, metric: str, mask: str) -> str:
    """A control's FF depends on the mask, and its AUC does not."""
    return name if metric in LOCATING else name.replace(" (", f"-{mask} (")


def metric_name(metric: str) -> str:
    if metric == "auc":
        return "AUC"
    if metric == SHARE:
        return "Share inside"
    return "FF-adapt" if metric == FF_ADAPT else f"FF-top{ff_percent(metric)}"


def metric_help(metric: str) -> str:
    if metric == "auc":
        return (
            "The chance that a segment or tile inside an event outranks one outside. 1 is perfect, and 0.5 is chance."
        )
    if metric == SHARE:
        return "The share of all importance that lies on the tiles that the events' boxes touch. 1 is perfect."
    if metric == FF_ADAPT:
        hidden = "as many top segments as the events touch"
    else:
        hidden = f"the top {ff_percent(metric)} % of segments"
    return f"Faithfulness: how far the class's log-odds fall when {hidden} are hidden. Higher is better."


def metric_digits(metric: str, *, brief: bool = False) -> int:
    """Decimals for AUC, or for an FF or any other figure. Crowded charts are `brief`, with one fewer."""
    return (3 if metric == "auc" else 2) - brief


def format_metric(metric: str, value: float | None, *, brief: bool = False, missing: str = "–") -> str:
    if value is None or math.isnan(value):
        return missing
    return f"{value:z.{metric_digits(metric, brief=brief)}f}"
