"""The default explainer, whose later queries depend on the earlier answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from earmark.base.arrays import Flags, Floats, correlation, random_stream
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.drafts import with_drafts
from earmark.explaining.explainers import BaseExplainer, OnDraft, PeerExplainer, SurrogateExplainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.explaining.trust import Trust
from earmark.methods.evidence import Evidence
from earmark.methods.method import Method
from earmark.methods.search.finding import Finding
from earmark.methods.search.game import Game
from earmark.methods.search.search import FEWEST_QUERIES, search

TYPICAL_QUERIES = 120  # for the progress bar, since the search does not know when it will settle
NO_EFFECT, CLEAR_EFFECT = 0.1, 1.0  # log-odds
QUIET = 0.1  # of the clip's level
STUDENT_95 = (6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81, 1.80, 1.78)  # by degrees of freedom
FILLED = "Hiding sound changes nothing, but filling the quiet does: this explanation shows where the model wants quiet."
STEADY = (
    "The evidence is in the clip's steady background, which cannot hide itself. So this explanation hides with "
    "silence. For an FF or a what-if that does the same, choose the zeros mask."
)
LEAST_DROP_SHARE = 0.25  # of what silence takes from the score


def built_in_explainer(method: Method) -> BaseExplainer:
    if method.explainer:
        return PeerExplainer(method)
    return SearchExplainer(method) if method.searches else SurrogateExplainer(method)


class SearchExplainer(BaseExplainer):
    def __init__(self, method: Method) -> None:
        method.check()
        self.method = replace(method, signed=True)

    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation:
        budget = self.method.samples_for(queries.clip)
        if budget < FEWEST_QUERIES:
            raise EarmarkError(f"Too few samples for the search: it needs at least {FEWEST_QUERIES}.")
        run = _Run(queries, self.method, target, budget, watch, on_draft)
        if run.hears_the_background():
            result = replace(run.searched("zeros"), remarks=(STEADY,))
        else:
            result = run.searched(self.method.mask)
        if run.wants_quiet():
            result = replace(run.searched("noise"), remarks=(FILLED,))
        if watch:
            watch(run.answered, run.answered)
        return replace(result, method=replace(result.method, samples=budget))


class _Run:
    def __init__(
        self,
        queries: Queries,
        method: Method,
        target: Target,
        budget: int,
        watch: Watcher | None,
        on_draft: OnDraft | None,
    ) -> None:
        self.queries, self.method, self.target, self.budget = queries, method, target, budget
        self.unmasked = queries.unmasked_score(target)
        self.answered, self.largest_move = 0, 0.0
        self.so_far: Callable[[], Explanation] | None = None
        self.watch = with_drafts(watch, lambda _: self._draft(on_draft)) if on_draft else watch

    def searched(self, mask: str) -> Explanation:
        clip = self.queries.clip
        game = Game(partial(self._ask, mask), clip.row_count, clip.segments, self.unmasked, self.budget - self.answered)

        def keep(finding: Finding) -> None:
            self.so_far = partial(self._explanation, game, finding)

        return self._explanation(game, search(game, clip, random_stream(self.queries.seed, "search"), keep))

    def hears_the_background(self) -> bool:
        """Whether the tiles' usual filler, with nothing else, keeps most of the score that silence would lose."""
        if not self.method.is_default or self.queries.clip.hertz is None or self.budget < 4 * FEWEST_QUERIES:
            return False
        nothing = np.zeros((1, self.queries.clip.features), bool)
        try:
            filled, silent = (self._ask(mask, nothing)[0] - self.unmasked for mask in (self.method.mask, "zeros"))
        except UndefinedMetric:
            return False
        return bool(abs(filled) < LEAST_DROP_SHARE * abs(silent))

    def wants_quiet(self) -> bool:
        """Silence cannot hide silence. So where it has had no effect, try noise on the quiet segments."""
        clip = self.queries.clip
        loud = clip.loudness() > QUIET * clip.audio.std()
        if self.largest_move > NO_EFFECT or self.method.mask == "noise" or loud.all():
            return False
        if self.budget - self.answered <= 4 * FEWEST_QUERIES:
            return False
        return bool(abs(self._ask("noise", np.tile(loud, (1, clip.row_count)))[0] - self.unmasked) > CLEAR_EFFECT)

    def _ask(self, mask: str, patterns: Flags) -> Floats:
        before, at_least = self.answered, self.answered + len(patterns) + 10

        def watch(answered: int, wanted: int) -> None:
            if self.watch:
                self.watch(
                    before + answered, max(min(TYPICAL_QUERIES * len(self.queries.clip.shape), self.budget), at_least)
                )

        scores = self.queries.scores(mask, patterns, self.target, watch)
        self.answered += len(patterns)
        self.largest_move = max(self.largest_move, float(np.abs(scores - self.unmasked).max()))
        return scores

    def _draft(self, on_draft: OnDraft) -> None:
        if self.so_far is None:
            raise EarmarkError("The search has found nothing yet.")
        on_draft(self.so_far())

    def _explanation(self, game: Game, finding: Finding) -> Explanation:
        evidence = Evidence(np.array(game.patterns), np.array(game.scores), self.unmasked, self.queries.seed)
        importance = np.zeros(finding.shape) if evidence.is_deaf else finding.importance()
        return Explanation.of(
            self.queries,
            replace(self.method, samples=len(game.patterns)),
            self.target,
            importance,
            evidence=evidence,
            own_trust=partial(_trust, finding, importance),
        )


def _trust(finding: Finding, importance: Floats) -> Trust:
    """Only the random orders depend on the seed, so the band is what their luck could change."""
    weighing, orders = finding.weighing, finding.weighing.in_orders
    if finding.is_even or not importance.any():
        return Trust.around(importance, np.zeros((1, importance.size)), 0, 1.0 if np.ptp(importance) else None, None)
    if len(orders) < 2:
        raise UndefinedMetric("The samples are too few for a band. Ask for more.")
    without = [finding.importance(weighing.values(orders[:left] + orders[left + 1 :])) for left in range(len(orders))]
    factor = STUDENT_95[min(len(orders) - 2, len(STUDENT_95) - 1)] * np.sqrt(len(orders) - 1)  # by the jackknife
    halves = [finding.importance(weighing.values(orders[first::2])) for first in (0, 1)]
    deviations = np.array(without) - np.mean(without, axis=0)
    return Trust.around(importance, deviations, factor, correlation(*halves), weighing.held_out_r2())
