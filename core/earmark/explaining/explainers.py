"""The seam for explanation methods, the explainer that fits a surrogate to sampled patterns, and that for peers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from earmark.base.arrays import Flags, Floats, without_rounding_noise
from earmark.explaining.drafts import with_drafts
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries, Target, Watcher, pattern_keys
from earmark.explaining.trust import delayed
from earmark.methods.evidence import Evidence
from earmark.methods.game import Game
from earmark.methods.method import Method
from earmark.methods.peers import PEERS
from earmark.methods.samplings import find_sampling
from earmark.methods.surrogates import SURROGATES, fit_surrogate

OnDraft = Callable[[Explanation], None]


@dataclass(frozen=True)
class Cost:
    """What an explanation takes when it is made alone, and shares no queries with another."""

    queries: int
    seconds: float


class BaseExplainer(ABC):
    """Takes a clip's queries and a target class, and gives an Explanation."""

    method: Method

    @abstractmethod
    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation: ...

    def run_with_cost(self, queries: Queries, target: Target) -> tuple[Explanation, Cost]:
        """Queries that an earlier method has paid for are charged at the clip's mean time for a query."""
        began, asking_before = time.perf_counter(), queries.seconds_asking
        result = self.run(queries, target)
        own_seconds = time.perf_counter() - began - (queries.seconds_asking - asking_before)
        assert result.evidence
        count = len(set(pattern_keys("", result.evidence.with_unmasked()[0])))
        return result, Cost(count, own_seconds + count * queries.seconds_asking / max(queries.asked, 1))

    def repeating(self, queries: Queries, target: Target) -> Callable[[Watcher | None], Explanation]:
        """What runs it again on the delayed clip. That keeps the model alive, but not this clip's answers."""
        copies, clip, seed = queries.copies, queries.clip, queries.seed
        return lambda watch: self.run(copies.queries(*delayed(clip, seed)), target, watch)


class SurrogateExplainer(BaseExplainer):
    def __init__(self, method: Method) -> None:
        method.check()
        self.sampling, self.surrogate = str(method.sampling), str(method.surrogate)
        self.method = replace(method, signed=SURROGATES[self.surrogate].signed)

    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation:
        clip = queries.clip
        patterns = find_sampling(self.sampling).draw(clip, self.method.samples_for(clip), queries.seed)
        if on_draft:
            # Every sampling's first patterns are a fair share of all, so a draft is an exact, smaller explanation.
            watch = with_drafts(watch, lambda answered: on_draft(self._fitted(queries, target, patterns[:answered])))
        return self._fitted(queries, target, patterns, watch)

    def _fitted(self, queries: Queries, target: Target, patterns: Flags, watch: Watcher | None = None) -> Explanation:
        scores = queries.scores(self.method.mask, patterns, target, watch)
        evidence = Evidence(patterns, scores, queries.unmasked_score(target), queries.seed)
        importance = fit_surrogate(self.surrogate, evidence).importance.reshape(queries.clip.shape)
        method = replace(self.method, samples=len(patterns))
        repeat = self.repeating(queries, target)
        return Explanation.of(queries, method, target, importance, evidence=evidence, repeat=repeat)


class PeerExplainer(BaseExplainer):
    def __init__(self, method: Method) -> None:
        self.method = Method.built_in(str(method.explainer), method.mask, method.samples)

    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation:
        clip, budget = queries.clip, self.method.samples_for(queries.clip)

        def report(answered: int, wanted: int) -> None:
            if watch:
                watch(min(len(game.patterns) + answered, budget), budget)

        def ask(patterns: Flags) -> Floats:
            return queries.scores(self.method.mask, patterns, target, report)

        game = Game(ask, clip.row_count, clip.segments, queries.unmasked_score(target), budget)
        values = PEERS[str(self.method.explainer)].importance(game, queries.seed)
        report(budget, budget)
        evidence = Evidence(np.array(game.patterns), np.array(game.scores), game.unmasked, queries.seed)
        importance = np.zeros(clip.shape) if evidence.is_deaf else without_rounding_noise(values).reshape(clip.shape)
        return Explanation.of(queries, self.method, target, importance, evidence=evidence)
