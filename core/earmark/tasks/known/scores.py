"""Scoring an explanation against evidence that is known exactly."""

import numpy as np

from earmark.base.arrays import Floats
from earmark.explaining.explanation import Explanation
from earmark.scoring import truth
from earmark.scoring.localisation import inside_and_outside, ranking_auc
from earmark.tasks.known.cases import RATE, Case

CLEAR_LOG_ODDS = 1.0


def known_scores(case: Case, result: Explanation) -> dict[str, float]:
    """`auc` and `share` are of the importance's size. `signs` counts the stretches that clearly move the score when
    hidden alone, and `right_signs` those of them that have the sign of that move.

    Evidence with no place has only a `peak`: the largest importance, as a multiple of the mean.
    """
    size, edges = np.abs(result.importance), result.clip.edges
    if not case.events:
        return {"peak": float(size.max() / size.mean()) if size.any() else 1.0}
    sums = np.array([result.importance[truth.touched(edges, [event])].sum() for event in case.events])
    moves = _moves(case)
    clear = (np.abs(moves) >= CLEAR_LOG_ODDS) & result.signed
    return {
        "auc": ranking_auc(size, *inside_and_outside(edges, case.events)),
        "share": float(size[truth.touched(edges, case.events)].sum() / (size.sum() or 1)),
        "signs": float(clear.sum()),
        "right_signs": float((np.sign(sums) == np.sign(moves))[clear].sum()),
    }


def _moves(case: Case) -> Floats:
    """How far the score falls without each stretch. A silence is hidden by filling it."""
    copies = np.tile(case.audio, (len(case.events), 1))
    filler = case.audio.std() if case.kind in ("silence", "dropout") else 0
    for copy, event in zip(copies, case.events, strict=True):
        copy[round(event.start * RATE) : round(event.end * RATE)] = filler
    return case.log_odds(case.audio[None])[0] - case.log_odds(copies)
