"""The metrics' ids, as studies store them."""

FF_PERCENTS = (1, 5, 10, 20, 50)
FF_ADAPT = "ff_adapt"
FF_METRICS = (*(f"ff_{percent}" for percent in FF_PERCENTS), FF_ADAPT)
METRICS = ("auc", *FF_METRICS)
SHARE = "share"  # only explanations over time and frequency have it
LOCATING = ("auc", SHARE)  # the metrics that compare with the events, and need no mask
ALL_METRICS = (*LOCATING, *FF_METRICS)
CURVE_PERCENTS = range(101)
ANY_FF = (*(f"ff_{percent}" for percent in CURVE_PERCENTS[1:]), FF_ADAPT)


def ff_percent(metric: str) -> int:
    """The X of an id such as "ff_20"."""
    return int(metric.removeprefix("ff_"))
