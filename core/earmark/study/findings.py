"""The paper's five findings, each tested by one rule on its figures and on a study's."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from earmark.methods.method import PAPER_BEST
from earmark.scoring.formatting import metric_name
from earmark.scoring.metrics import FF_METRICS
from earmark.study import published
from earmark.study.bootstrap import FEWEST_CLIPS
from earmark.study.grid import grid_means, pooling_wins
from earmark.study.rankings import Rankings, agreement_with_auc

FIXED = list(FF_METRICS[:-1])
NEARLY_ALL, FOLLOWS = 0.8, 0.5
Outcome = tuple[str, bool | None]
UNTESTED: Outcome = ("This study lacks the systems, clips or ground truth for it.", None)


@dataclass(frozen=True)
class Finding:
    claim: str
    published: str
    ours: str
    holds: bool | None  # None: the study cannot test it

    @property
    def verdict(self) -> str:
        return {True: "Holds", False: "Does not hold", None: "Not tested"}[self.holds]


def findings(rankings: Rankings) -> list[Finding]:
    means = rankings.means.reindex(published.MEANS.index)

    def on_means(claim: str, rule: Callable[[pd.DataFrame], Outcome]) -> Finding:
        return Finding(claim, rule(published.MEANS)[0], *(rule(means) if means.notna().all(axis=None) else UNTESTED))

    return [
        on_means("RF-noise has the best AUC of the six systems.", _best_auc),
        Finding(
            "Pooling beats the single cells nearly everywhere.",
            _pooling(published.GRID)[0],
            *_pooling(grid_means(rankings.study, "auc")),
        ),
        on_means("FF and AUC rank the systems differently, and FF's ranking changes with X.", _rankings_differ),
        on_means("FF-adapt ranks them more like AUC than any fixed X does.", _adaptive_agrees),
        Finding("On single clips, no FF follows AUC.", "Six clips where they disagree.", *_single_clips(rankings)),
    ]


def _best_auc(means: pd.DataFrame) -> Outcome:
    top = means["auc"].nlargest(2)
    return ", then ".join(f"{name} {value:.2f}" for name, value in top.items()) + ".", top.index[0] == PAPER_BEST.name


def _pooling(grid: pd.DataFrame) -> Outcome:
    wins, pairs = pooling_wins(grid)
    return (f"Higher in {wins} of {pairs} cells.", wins >= NEARLY_ALL * pairs) if pairs else UNTESTED


def _rankings_differ(means: pd.DataFrame) -> Outcome:
    orders = [tuple(means[metric].rank()) for metric in FIXED]
    alike, distinct = orders.count(tuple(means["auc"].rank())), len(set(orders))
    text = f"{len(FIXED)} values of X give {distinct} distinct rankings; {alike} match AUC's."
    return text, distinct > 1 and alike < len(FIXED) / 2


def _adaptive_agrees(means: pd.DataFrame) -> Outcome:
    agreement = agreement_with_auc(means)
    if agreement.isna().any():
        return UNTESTED
    rival = agreement[FIXED].idxmax()
    text = f"Rank correlation {agreement['ff_adapt']:.2f}, against {agreement[rival]:.2f} for {metric_name(rival)}."
    return text, bool(agreement["ff_adapt"] > agreement[rival] + 1e-9)


def _single_clips(rankings: Rankings) -> Outcome:
    clips = rankings.by_system.get(PAPER_BEST.name)
    if clips is None or clips["auc"].count() < FEWEST_CLIPS or (agreement := agreement_with_auc(clips).dropna()).empty:
        return UNTESTED
    closest = agreement.idxmax()
    text = f"For RF-noise, the closest is {metric_name(closest)}, with a rank correlation of {agreement[closest]:.2f}."
    return text, bool(agreement[closest] < FOLLOWS)
