"""How metrics are named, explained and rounded, wherever people read them."""

import math

from earmark.scoring.metrics import FF_ADAPT, PROOF_SIZE, SHARE, SIGN_TEST, STEADINESS, ff_percent, is_ff

CONTROL_NAMES = {"loudness": "Loudness (control)", "random": "Random (control)"}
NAMES = {
    "auc": "AUC",
    SHARE: "Share inside",
    PROOF_SIZE: "Proof size",
    STEADINESS: "Steadiness",
    SIGN_TEST: "Sign test",
    FF_ADAPT: "FF-adapt",
}
HELPS = {
    "auc": "The chance that a segment or tile inside an event outranks one outside. 1 is perfect, and 0.5 is chance.",
    SHARE: "The share of all importance that lies on the tiles that the events' boxes touch. 1 is perfect.",
    PROOF_SIZE: "The smallest share of the clip, taken from the top of the ranking, that is enough alone to keep the "
    "class, and without which it is lost. Lower is better, and 1 means that no part will do.",
    STEADINESS: "The correlation between a clip's map and that of the same clip one segment later, with another seed. "
    "1 is perfect. A steady map need not be right: loudness is steady too.",
    SIGN_TEST: "The share of the clips where what is drawn as opposing the class passes the test of being hidden. A "
    "method without signs has no score.",
}


def control_title(name: str, metric: str, mask: str) -> str:
    """A control's FF depends on the mask, and its AUC does not."""
    return name.replace(" (", f"-{mask} (") if is_ff(metric) else name


def metric_name(metric: str) -> str:
    return NAMES.get(metric) or f"FF-top{ff_percent(metric)}"


def metric_help(metric: str) -> str:
    if metric in HELPS:
        return HELPS[metric]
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
