"""The default explainer, whose later queries depend on the earlier answers."""

from dataclasses import replace
from functools import partial

import numpy as np

from earmark.base.arrays import Flags, Floats, random_stream
from earmark.base.errors import EarmarkError
from earmark.explaining.drafts import with_drafts
from earmark.explaining.explainers import BaseExplainer, OnDraft, PeerExplainer, SurrogateExplainer
from earmark.explaining.explanation import Explanation
from earmark.explaining.hiding import FILLERS, MOST_IN_VAIN, lone_segments, mask_that_hides
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.explaining.trust import band_of_mean
from earmark.methods.evidence import Evidence
from earmark.methods.game import Game
from earmark.methods.halving import Halving, mean_importance
from earmark.methods.method import DEFAULT, Method

FEWEST_TO_CHOOSE_A_MASK = 32
OTHER_MASK = "The usual mask does not hide this evidence from the model, so this explanation hides with {}."


def built_in_explainer(method: Method) -> BaseExplainer:
    if method.is_default:
        return DefaultExplainer(method)
    return PeerExplainer(method) if method.explainer else SurrogateExplainer(method)


class DefaultExplainer(BaseExplainer):
    def __init__(self, method: Method) -> None:
        self.method = Method.built_in(str(method.explainer), method.mask, method.samples)

    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation:
        clip, samples = queries.clip, self.method.samples_for(queries.clip)
        may_choose = samples >= FEWEST_TO_CHOOSE_A_MASK
        mask = mask_that_hides(queries, target) if may_choose and self.method.mask == DEFAULT.mask else self.method.mask

        def ask(patterns: Flags) -> Floats:
            before = len(game.patterns)
            wanted = max(samples // 2, before + len(patterns)) + 1  # it cannot know when it will end

            def report(answered: int, _: int) -> None:
                if watch:
                    watch(before + answered, wanted)

            return _scores_unless_silent(queries, mask, patterns, target, report)

        def explanation(samples: int) -> Explanation:
            patterns, scores = np.array(game.patterns), np.array(game.scores)
            scored, maps = ~np.isnan(scores), halving.maps()
            evidence = Evidence(patterns[scored], scores[scored], game.unmasked, queries.seed)
            return Explanation.of(
                queries,
                replace(self.method, mask=mask, samples=samples),
                target,
                np.zeros(clip.shape) if evidence.is_deaf else mean_importance(maps),
                evidence=evidence,
                remarks=() if mask == self.method.mask else (OTHER_MASK.format(FILLERS[mask]),),
                own_band=partial(band_of_mean, maps),
                repeat=self.repeating(queries, target),
            )

        def draft(answered: int) -> None:
            if not (on_draft and halving.has_cut):
                raise EarmarkError("There is nothing to show yet.")
            on_draft(explanation(len(game.patterns)))

        budget = samples - MOST_IN_VAIN if may_choose else samples
        game = Game(ask, clip.row_count, clip.segments, queries.unmasked_score(target), budget)
        halving = Halving(game, clip, queries.layout.sounds, random_stream(queries.seed, "cuts"))
        if may_choose and clip.hertz is None:
            game(list(lone_segments(clip)))  # so that they count
        if on_draft:
            watch = with_drafts(watch, draft)
        halving.run()
        if watch:
            watch(len(game.patterns), len(game.patterns))
        return explanation(samples)


def _scores_unless_silent(queries: Queries, mask: str, patterns: Flags, target: Target, watch: Watcher) -> Floats:
    """A model may have no score for pure silence, which gives NaN. For any other copy, that is its error."""
    scores = queries.scores_or_nan(mask, patterns, target, watch)
    for pattern in patterns[np.isnan(scores), None]:
        if queries.masked_audio(mask, pattern).any():
            queries.scores(mask, pattern, target)
    return scores
