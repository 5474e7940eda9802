"""The paper's five findings, each tested by one rule on its figures and on a study's.

A rule is also applied to each resample of the study's clips. It gives a verdict only if nearly all of them agree.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark.base.arrays import Flags, Floats
from earmark.methods.method import PAPER_BEST
from earmark.methods.samplings import parse_cell
from earmark.reading.tiling import TIME
from earmark.scoring.formatting import CONTROL_NAMES, metric_name
from earmark.scoring.metrics import FF_METRICS, METRICS
from earmark.study import published
from earmark.study.bootstrap import FEWEST_CLIPS, correlation_interval
from earmark.study.grid import cell_title, grid_comparison, grid_means, pooling_wins
from earmark.study.rankings import Rankings, agreement_with_auc
from earmark.study.verdicts import verdict

SIX = list(published.MEANS.index)
FIXED = list(FF_METRICS[:-1])
NEARLY_ALL, FOLLOWS, SURE = 0.8, 0.5, 0.975
HOLDS, FAILS, TOO_CLOSE, NOT_TESTED = "Holds", "Does not hold", "Too close to call", "Not tested"

Outcome = tuple[str, str]  # what the study shows, and the verdict
LACKING: Outcome = ("This study lacks the systems or ground truth for it.", NOT_TESTED)


@dataclass(frozen=True)
class Finding:
    claim: str
    published: str
    ours: str
    verdict: str


def findings(rankings: Rankings) -> list[Finding]:
    means = rankings.means.reindex(SIX)[list(METRICS)]

    def tested(claim: str, paper: str, test: Callable[[Rankings], Outcome], *, needs_six: bool = True) -> Finding:
        if needs_six and means.isna().any(axis=None):
            return Finding(claim, paper, *LACKING)
        return Finding(claim, paper, *(_obstacle(rankings) or test(rankings)))

    return [
        tested("RF-noise has the best AUC of the six systems.", _top_two(published.MEANS), _best_auc),
        tested("Pooling beats the single cells nearly everywhere.", _wins(published.GRID), _pooling, needs_six=False),
        tested(
            "FF and AUC rank the systems differently, and FF's ranking changes with X.",
            _orders(published.MEANS),
            lambda rankings: (_orders(means), _by_resamples(rankings_differ(_resampled_ranks(rankings)))),
        ),
        tested(
            "FF-adapt ranks them more like AUC than any fixed X does.",
            _closest(published.MEANS),
            lambda rankings: (_closest(means), _by_resamples(adaptive_agrees(_resampled_ranks(rankings)))),
        ),
        tested("On single clips, no FF follows AUC.", "Six clips where they disagree.", _single_clips, needs_six=False),
    ]


def _obstacle(rankings: Rankings) -> Outcome | None:
    """Why the study can test no finding, if so."""
    if rankings.study.manifest.over != TIME:
        return "The paper explains time alone.", NOT_TESTED
    found = verdict(rankings, "auc")
    if found is None:
        return LACKING
    if not found.enough_clips:
        return f"It takes at least {FEWEST_CLIPS} clips with an AUC.", NOT_TESTED
    if CONTROL_NAMES["random"] in found.unbeaten:
        return "No method finds the labelled events better than chance.", NOT_TESTED
    return None


def _by_resamples(holds: Flags) -> str:
    if holds.mean() >= SURE:
        return HOLDS
    return FAILS if holds.mean() <= 1 - SURE else TOO_CLOSE


def _top_two(means: pd.DataFrame) -> str:
    return ", then ".join(f"{name} {value:.2f}" for name, value in means["auc"].nlargest(2).items()) + "."


def _best_auc(rankings: Rankings) -> Outcome:
    found, text = verdict(rankings, "auc", SIX), _top_two(rankings.means.loc[SIX])
    assert found
    if PAPER_BEST.name not in found.leaders:
        return text, FAILS
    return text, HOLDS if found.winner else TOO_CLOSE


def _wins(grid: pd.DataFrame) -> str:
    return "Higher in {} of {} cells.".format(*pooling_wins(grid))


def _pooling(rankings: Rankings) -> Outcome:
    grid = grid_means(rankings.study, "auc")
    if not pooling_wins(grid)[1]:
        return LACKING
    found, cells, _ = grid_comparison(rankings.study, "auc")
    pooled = {(each.mask, each.surrogate): cell_title(each) for each in cells.values() if each.sampling == "pooled"}
    wins = [
        found.resampled[pooled[method.mask, method.surrogate]] > found.resampled[title]
        for title, method in cells.items()
        if parse_cell(method.sampling) and (method.mask, method.surrogate) in pooled
    ]
    return _wins(grid), _by_resamples(np.mean(wins, axis=0) >= NEARLY_ALL)


def ranks_of(means: Floats) -> Floats:
    """(…, metrics, systems) means -> ranks among the systems, where ties share their mean rank."""
    rounded = means.round(9)
    return (np.sign(rounded[..., :, None] - rounded[..., None, :]).sum(axis=-1) + means.shape[-1] + 1) / 2


def _resampled_ranks(rankings: Rankings) -> Floats:
    return ranks_of(np.stack([rankings.comparison(metric).resampled[SIX].to_numpy() for metric in METRICS], axis=1))


def rankings_differ(ranks: Floats) -> Flags:
    """For (resamples, METRICS, systems) ranks."""
    fixed = ranks[:, 1:-1]
    like_auc = (fixed == ranks[:, :1]).all(axis=2).sum(axis=1)
    return (fixed != fixed[:, :1]).any(axis=(1, 2)) & (like_auc < len(FIXED) / 2)


def adaptive_agrees(ranks: Floats) -> Flags:
    """For (resamples, METRICS, systems) ranks."""
    centred = ranks - ranks.mean(axis=2, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=2, keepdims=True), 1e-12)
    agreement = (unit[:, 1:] * unit[:, :1]).sum(axis=2)
    return agreement[:, -1] > agreement[:, :-1].max(axis=1) + 1e-9


def _orders(means: pd.DataFrame) -> str:
    orders = [tuple(means[metric].rank()) for metric in FIXED]
    alike = orders.count(tuple(means["auc"].rank()))
    return f"{len(FIXED)} values of X give {len(set(orders))} distinct rankings; {alike} match AUC's."


def _closest(means: pd.DataFrame) -> str:
    agreement = agreement_with_auc(means)
    if agreement.isna().any():
        return "A metric gives all six the same score."
    rival = agreement[FIXED].idxmax()
    return f"Rank correlation {agreement['ff_adapt']:z.2f}, against {agreement[rival]:z.2f} for {metric_name(rival)}."


def _single_clips(rankings: Rankings) -> Outcome:
    clips = rankings.by_system.get(PAPER_BEST.name)
    if clips is None or clips["auc"].count() < FEWEST_CLIPS:
        return LACKING
    agreement = agreement_with_auc(clips).dropna()
    if agreement.empty:
        return "RF-noise has the same AUC on every clip.", NOT_TESTED
    closest = agreement.idxmax()
    text = f"For RF-noise, the closest is {metric_name(closest)}, with a rank correlation of {agreement[closest]:z.2f}."
    low, high = correlation_interval(agreement[closest], clips["auc"].count())
    if high < FOLLOWS:
        return text, HOLDS
    return text, FAILS if low >= FOLLOWS else TOO_CLOSE
