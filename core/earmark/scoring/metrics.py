"""The metrics' ids, as studies store them."""

FF_PERCENTS = (1, 5, 10, 20, 50)
FF_ADAPT = "ff_adapt"
FF_METRICS = (*(f"ff_{percent}" for percent in FF_PERCENTS), FF_ADAPT)
METRICS = ("auc", *FF_METRICS)
SHARE = "share"  # only explanations over time and frequency have it
LOCATING = ("auc", SHARE)  # the metrics that compare with the events, and need no mask
ALL_METRICS = (*LOCATING, *FF_METRICS)
PROOF_SIZE, STEADINESS, SIGN_TEST = "proof_size", "steadiness", "sign_test"
LABEL_FREE = (PROOF_SIZE, STEADINESS, SIGN_TEST)  # only studies measure these, all with one common mask
STUDY_METRICS = (*ALL_METRICS, *LABEL_FREE)
CURVE_PERCENTS = range(101)
ANY_FF = (*(f"ff_{percent}" for percent in CURVE_PERCENTS[1:]), FF_ADAPT)


def is_ff(metric: str) -> bool:
    """Only an FF depends on which mask a method has."""
    return metric.startswith("ff_")


def better_sign(metric: str) -> int:
    """1 where higher is better, and -1 where lower is."""
    return -1 if metric == PROOF_SIZE else 1


def ff_percent(metric: str) -> int:
    """The X of an id such as "ff_20"."""
    return int(metric.removeprefix("ff_"))
