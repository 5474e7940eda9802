"""A proof: the smallest part of a clip that carries the model's answer, and its test on fresh copies."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Flags, Floats, random_stream, sigmoid
from earmark.explaining import proof_words as words
from earmark.explaining.explanation import Explanation
from earmark.explaining.hiding import ENOUGH, NEEDED, NEGLIGIBLE, mask_that_hides
from earmark.explaining.queries import Queries, Watcher
from earmark.methods.pruning import smallest_part, smallest_stretch
from earmark.models.model import Model

CONFIRMED, NOT_CONFIRMED, NO_EVIDENCE = "confirmed", "not confirmed", "no evidence"
# On one copy, a model that answers at random would often pass.
FRESH_DELAYS, FRESH_SHARE = (0.002, 0.004, 0.006), 0.5  # seconds; and of the probability
PRACTICE_DELAY, COPY_DECIBELS = 0.003, -1
TYPICAL_STEPS = 25  # for the progress bar; twice as many over tiles


@dataclass(frozen=True, eq=False)
class Proof:
    """A claim about the model that a listener can check, as `prove` returns it.

    Attributes
    ----------
    kept : ndarray of bool
        The part, shaped like the explanation's importance. All False where none was found.
    alone, without : float
        The class's probability with only that part, and without it.
    verdict : {"confirmed", "not confirmed", "no evidence"}
        Whether the claim also holds on fresh copies of the clip; or that there is none to make.
    sentence : str
        The claim and the verdict, in words.
    mask : str
        What the rest of the clip, or the part, was hidden with.
    opposes : bool
        Whether it is a part without which the model gives the class, rather than one that carries the class.

    Examples
    --------
    >>> proof = earmark.prove(model, audio, earmark.explain(model, audio))
    >>> proof.kept.shape, proof.alone > 0.8, proof.without < 0.2
    ((48,), True, True)
    """

    kept: Flags
    alone: float
    without: float
    verdict: str
    sentence: str
    mask: str
    opposes: bool = False

    def plain(self) -> dict[str, Any]:
        """Its attributes as JSON can hold them, with None where the model has no score."""
        figures = {"alone": self.alone, "without": self.without}
        known = {name: None if np.isnan(value) else value for name, value in figures.items()}
        return vars(self) | known | {"kept": self.kept.tolist()}


def prove(model: Model, audio: Any, result: Explanation) -> Proof:
    """Find the smallest part of the clip that is both enough for the class and needed for it, and test that.

    Alone, the part keeps 0.8 of the class's probability, and without it 0.2 is left at most. The search starts from
    the top of the explanation's ranking and prunes, so a smaller part may exist elsewhere. For a class that the model
    does not give, it is the smallest part without which it does, if there is one.

    The claim is then tested on three copies that the search never saw. They are a few ms later and 1 dB quieter, and
    any filler noise is new. On each, the whole and the part must keep half of the probability, and the rest less.

    Parameters
    ----------
    model : Model
        The model that was explained.
    audio : array of float, shape (samples,)
        The clip that was explained.
    result : Explanation
        From any method, over time or over time and frequency.

    Returns
    -------
    Proof

    Examples
    --------
    >>> proof = earmark.prove(model, audio, earmark.explain(model, audio))
    >>> proof.verdict
    'confirmed'
    >>> earmark.prove(model, audio, earmark.explain(model, audio, target="2 kicks")).opposes
    True
    """
    return proof_of(result.queries_for(model, audio), result)


def proof_of(queries: Queries, result: Explanation, watch: Watcher | None = None) -> Proof:
    search = ProofSearch(queries, result, watch)
    return search.what_opposes() or search.what_carries()


class ProofSearch:
    def __init__(self, queries: Queries, result: Explanation, watch: Watcher | None = None) -> None:
        self._queries, self._result, self._watch = queries, result, watch
        self._mask = mask_that_hides(queries, result.explained)
        self._whole = float(sigmoid(queries.unmasked_score(result.explained)))
        self._nothing = np.zeros(result.importance.shape, bool)
        self._is_given, self._steps = self._gives(queries, ~self._nothing), 0

    def what_opposes(self) -> Proof | None:
        """The smallest part without which the model gives a class that it does not."""
        result = self._result
        if self._is_given or result.flat:
            return None

        def lets_it_through(part: Flags) -> bool:
            return all(self._gives(queries, ~part) for queries in self._step())

        # The top of the ranking may hold a bit of each of several sounds, where hiding one whole would do.
        against = -result.importance if result.signed else result.importance
        part = smallest_stretch(against, result.seed, lets_it_through)
        if part is None:
            part = smallest_part(against, result.seed, lets_it_through)
        if part is None or part.all():
            return None
        copies = map(self._copy, FRESH_DELAYS)
        holds = all(self._gives(fresh, ~part) and not self._gives(fresh, ~self._nothing) for fresh in copies)
        return self._proof(part, holds, opposes=True)

    def what_carries(self) -> Proof:
        result = self._result
        if not self._is_given and self._whole < NEGLIGIBLE:
            return self._no_proof(NO_EVIDENCE, words.not_heard(result, self._whole))
        empty = self._probability(self._queries, self._nothing)
        if empty >= FRESH_SHARE * self._whole or self._gives(self._queries, self._nothing):
            return self._no_proof(NO_EVIDENCE, words.as_when_empty(result, self._whole, empty))
        if result.flat:
            return self._no_proof(NOT_CONFIRMED, words.FLAT)
        part = smallest_part(result.importance, result.seed, self._is_enough_and_needed)
        if part is None:
            return self._no_proof(NOT_CONFIRMED, words.NO_PART)
        return self._proof(part, all(self._passes(part, self._copy(delay)) for delay in FRESH_DELAYS), opposes=False)

    def _is_enough_and_needed(self, part: Flags) -> bool:
        for queries in self._step():
            whole = sigmoid(queries.unmasked_score(self._result.explained))
            without = self._probability(queries, ~part)
            if part.all() and np.isnan(without):  # it has no score for pure silence
                continue
            if not (without <= NEEDED * whole and self._probability(queries, part) >= ENOUGH * whole):
                return False
        return True

    def _passes(self, part: Flags, fresh: Queries) -> bool:
        half = FRESH_SHARE * self._whole
        keeps = all(self._probability(fresh, kept) >= half for kept in (~self._nothing, part))
        return keeps and self._probability(fresh, ~part) < half

    def _step(self) -> list[Queries]:
        """What a part must pass on, once the watcher has had its chance to stop the work."""
        self._steps += 1
        if self._watch:
            self._watch(self._steps, max(TYPICAL_STEPS * self._nothing.ndim, self._steps + 1))
        return [self._queries, self._practice]

    @cached_property
    def _practice(self) -> Queries:
        """On the clip alone, pruning would end at a part that passes by luck."""
        return self._copy(PRACTICE_DELAY)

    def _copy(self, delay: float) -> Queries:
        """A little later and quieter, with filler noise of its own."""
        queries, clip = self._queries, self._queries.clip
        later = np.pad(clip.audio, (round(delay * clip.sample_rate), 0), "reflect")[: len(clip.audio)]
        copy = replace(clip, audio=later * np.float32(10 ** (COPY_DECIBELS / 20)))
        seed = int(random_stream(queries.seed, "copy", delay).integers(limits.SEED))
        return queries.copies.queries(copy, seed)

    def _scores(self, queries: Queries, part: Flags) -> Floats:
        return queries.scores_or_nan(self._mask, part.reshape(1, -1), self._result.explained)

    def _probability(self, queries: Queries, part: Flags) -> float:
        """NaN where the model has no score, which fails every comparison."""
        return float(sigmoid(self._scores(queries, part))[0])

    def _gives(self, queries: Queries, part: Flags) -> bool:
        [score], result = self._scores(queries, part), self._result
        if np.isnan(score) or not result.is_one_of_several or result.rather_than is not None:
            return bool(score > 0)
        return bool(queries.classes_given(self._mask, part.reshape(1, -1))[0] == result.target)

    def _proof(self, part: Flags, holds: bool, *, opposes: bool) -> Proof:
        alone, without = (self._probability(self._queries, kept) for kept in (part, ~part))
        if opposes:
            claim = words.opposes(self._result, part, self._whole, without)
        else:
            claim = words.carries(self._result, part, self._whole, alone, without, is_given=self._is_given)
        sentence = " ".join(filter(None, [claim, words.filler(self._mask), words.HOLDS if holds else words.FAILS]))
        return Proof(part, alone, without, CONFIRMED if holds else NOT_CONFIRMED, sentence, self._mask, opposes)

    def _no_proof(self, verdict: str, reason: str) -> Proof:
        alone = self._probability(self._queries, self._nothing)
        return Proof(self._nothing, alone, self._whole, verdict, f"{verdict.capitalize()}: {reason}", self._mask)
