"""The result of explaining one clip."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from earmark.base import notebooks
from earmark.base.arrays import Floats, Integers, over_time, ranked, sigmoid
from earmark.base.errors import EarmarkError, UndefinedMetric, listing
from earmark.base.names import short_name
from earmark.explaining.hiding import NEGLIGIBLE
from earmark.explaining.queries import NO_CLASS, Queries, Target, Watcher, leading_classes
from earmark.explaining.trust import Band, Trust, band_of_fit, steadiness
from earmark.methods.evidence import Evidence
from earmark.methods.method import Method
from earmark.methods.surrogates import SURROGATES, fit_surrogate
from earmark.methods.whole_sounds import averaged_over, sounds_of
from earmark.models.margins import Margins
from earmark.models.model import Model, check_model
from earmark.reading.clip import Clip, audio_for

FLAT = "The explanation is flat: it gives all segments the same importance, so they cannot be ranked."
SPREAD = "The evidence is spread over the whole clip: no moment matters much more than the others."
FAINT = "The effect is negligible: no masked copy moved the class's probability by much."
LARGE_MOVE = 0.25  # in probability
FEWEST_FOR_SPREAD = 8


@dataclass(frozen=True, eq=False)
class Explanation:
    """How much each segment or tile of a clip matters to one class, as `explain` returns it.

    In a notebook it shows itself as its overlay.

    Attributes
    ----------
    importance : ndarray, shape (segments,) or (rows, segments)
        Higher is more important. Where `signed`, positive values support the class and negative ones oppose it. Over
        time and frequency, the lowest row comes first, and `hertz` has the rows' bounds.
    clip : Clip
        The audio that the model heard. ``clip.edges``, of shape (segments + 1,), are the segments' bounds in seconds.
    method : Method
        Its ``name`` and ``id``, the ``mask`` that it hid with, its number of ``samples``, and any ``sampling`` and
        ``surrogate``.
    target : int
        The explained class.
    classes : tuple of str
        The model's class names.
    log_odds : ndarray, shape (classes,)
        The model's answer for the whole clip.
    rather_than : int or None
        The class that the target is set against, if any.
    seed : int
        It also breaks ties in the ranking.
    evidence : Evidence or None
        The ``patterns``, of shape (samples, importance.size), and their ``scores``. None for your own explainer.

    Examples
    --------
    >>> result = earmark.explain(model, audio)
    >>> result.target_name, result.importance.shape, result.clip.edges[:3]
    ('3 kicks', (48,), array([0. , 0.1, 0.2]))
    """

    importance: Floats
    clip: Clip
    method: Method
    target: int
    classes: tuple[str, ...] = field(repr=False)
    log_odds: Floats = field(repr=False)
    seed: int = 0
    evidence: Evidence | None = field(default=None, repr=False)
    rather_than: int | None = None
    remarks: tuple[str, ...] = field(default=(), repr=False)  # the explainer's own
    own_band: Callable[[Floats], Band] | None = field(default=None, repr=False)  # for an explainer with no surrogate
    repeat: Callable[[Watcher | None], Explanation] | None = field(default=None, repr=False)  # on the delayed clip
    picks_one_class: bool = field(default=True, repr=False)
    looks_like_probabilities: bool = field(default=False, repr=False)
    margins: Margins = field(default=Margins(), repr=False)

    @classmethod
    def of(cls, queries: Queries, method: Method, target: Target, importance: Floats, **more: Any) -> Explanation:
        """Make the result of an explainer that has used `queries`."""
        first, other = target if isinstance(target, tuple) else (target, None)
        return cls(
            importance,
            queries.clip,
            method,
            first,
            queries.classes,
            queries.unmasked,
            queries.seed,
            rather_than=other,
            picks_one_class=queries.model.picks_one_class,
            looks_like_probabilities=queries.model.looks_like_probabilities,
            margins=queries.listener.margins,
            **more,
        )

    @property
    def hertz(self) -> Floats | None:
        """The rows' bounds in Hz, of shape (rows + 1,); None for an explanation over time alone."""
        return self.clip.hertz

    @property
    def target_name(self) -> str:
        """The explained class's name."""
        return self.classes[self.target]

    @property
    def explained(self) -> Target:
        """The target's index, or the pair of it and `rather_than`."""
        return self.target if self.rather_than is None else (self.target, self.rather_than)

    @property
    def explained_name(self) -> str:
        """The same in words, in quotation marks."""
        other = "" if self.rather_than is None else f" rather than “{short_name(self.classes[self.rather_than])}”"
        return f"“{short_name(self.target_name)}”{other}"

    @property
    def spread(self) -> bool:
        """Whether the evidence lies all over the clip: the top half of the segments has under two thirds of it."""
        size = np.sort(over_time(np.abs(self.importance)))
        is_even = size[len(size) // 2 :].mean() < 4 / 3 * size.mean()
        return bool(self.method.is_default and len(size) >= FEWEST_FOR_SPREAD and is_even and not self.negligible)

    @property
    def negligible(self) -> bool:
        """Whether no masked copy moved the class's probability by 0.25, or by 0.05 and a factor of two."""
        if self.evidence is None:
            return False
        whole, masked = sigmoid(self.evidence.unmasked), sigmoid(self.evidence.scores)
        by_a_factor = (masked <= whole / 2) | (masked >= 2 * whole)
        return not (np.abs(masked - whole) >= np.where(by_a_factor, NEGLIGIBLE, LARGE_MOVE)).any()

    @property
    def predicted(self) -> int:
        """The class with the highest score on the whole clip."""
        return int(self.log_odds.argmax())

    @property
    def predicted_name(self) -> str:
        """Its name; or "not NAME" where a model with one class does not hear it."""
        return class_name(self.classes, int(leading_classes(self.log_odds[None])[0]))

    @property
    def probabilities(self) -> Floats:
        """Each class's probability on the whole clip, of shape (classes,)."""
        return sigmoid(self.log_odds)

    @property
    def is_one_of_several(self) -> bool:
        """Whether the target competes with other classes, of which the model gives one."""
        return self.picks_one_class and len(self.classes) > 1

    @property
    def recognised(self) -> bool:
        """Whether the model finds the target: as its top class or, where classes are independent, above 50 %."""
        if self.is_one_of_several:
            return self.predicted == self.target
        return bool(self.log_odds[self.target] > 0)

    @property
    def signed(self) -> bool:
        """Whether the importance's sign tells support from opposition."""
        return is_signed(self.method, self.importance)

    @property
    def flat(self) -> bool:
        """Whether all segments have the same importance."""
        return bool(np.ptp(self.importance) == 0)

    @property
    def clipped_share(self) -> float:
        """The share of the samples whose probability was exactly 0 or 1."""
        if self.evidence is None:
            return 0.0
        return float(np.mean(self.margins.reached_by(self.evidence.scores)))

    @property
    def notes(self) -> list[str]:
        """What a reader must know about this result, in sentences."""
        notes = []
        if self.spread:
            notes.append(SPREAD)
        elif self.flat or self.negligible:
            notes.append(FLAT if self.flat else FAINT)
        notes += [*self.remarks, *self.clip.notes]
        if self.clip.chosen_from:
            first, last = self.clip.chosen_from
            notes.append(
                f"The model hears {self.clip.seconds:.3g} s at a time. Between {first:g} and {last:.2f} s, "
                f"“{self.target_name}” scores highest from {self.clip.start:.2f} to {self.clip.end:.2f} s, so that "
                "window is explained."
            )
        if self.clip.unheard_seconds:
            notes.append(
                f"The model hears only {self.clip.start:g} to {self.clip.end:.2f} s. "
                f"The last {self.clip.unheard_seconds:.2f} s are not explained."
            )
        if self.clipped_share:
            share = f"{self.clipped_share:.1%}" if self.clipped_share >= 0.001 else "Under 0.1%"
            notes.append(f"{share} of the probabilities were 0 or 1, and were clipped by {self.margins}.")
        if self.looks_like_probabilities:
            notes.append(
                "Every score that the model returned lies between 0 and 1. If it ends in a sigmoid, its outputs must "
                "be declared as probabilities, or these figures are on the wrong scale."
            )
        return notes

    @property
    def has_trust(self) -> bool:
        """Whether its method has a band: only the default and the surrogates do, and not over whole sounds."""
        return (self.method.is_default or not self.method.explainer) and not self.method.whole_sounds

    @cached_property
    def trust(self) -> Trust:
        """The 90 % band (``low``, ``high``) and ``held_out_r2``; and ``stability``, with its ``verdict`` in a word.

        Only the last two ask the model: they are from `measure_steadiness`. Raises UndefinedMetric unless it
        `has_trust`, or where the samples are too few.
        """
        return Trust(**vars(self.measure_band()), measure_steadiness=self.measure_steadiness)

    def measure_band(self, watch: Watcher | None = None) -> Band:
        """Compute the band of `trust`, calling `watch` with (steps done, steps in all)."""
        if self.evidence is None or not self.has_trust:
            raise UndefinedMetric(f"{self.method.name} gives no samples to refit, so it has no band or stability.")
        if self.own_band:
            return self.own_band(self.importance)
        return band_of_fit(str(self.method.surrogate), self.evidence, self.importance, watch)

    def measure_steadiness(self, watch: Watcher | None = None) -> float | None:
        """Explain the clip again, one segment later and with another seed, and correlate the two maps.

        None where the explanation is flat or its effect negligible.
        """
        if self.flat or self.negligible:
            return None
        if self.repeat is None or not self.has_trust:
            raise UndefinedMetric("This explanation cannot be repeated here, so it has no stability.")
        again = self.repeat(watch)
        if again.method.surrogate != self.method.surrogate:
            again = again.refit(str(self.method.surrogate))
        return steadiness(self.importance, again.importance)

    def ranking(self) -> Integers:
        """Rank the segments or tiles. A seeded permutation breaks ties.

        Returns
        -------
        ndarray of int, shape (importance.size,)
            Indices into the flattened importance, the most important first.
        """
        return ranked(self.importance, self.seed)

    def over_whole_sounds(self) -> Explanation:
        """Give each segment the mean importance of the sound that it is a part of, with no model queries.

        A sound runs from one onset to the next; a stretch of over 1.25 s without one is taken in pieces of up to 0.5 s.
        Rows of frequency stay apart. Labels usually cover whole sounds, so compare methods with this step for all of
        them, or for none.

        Returns
        -------
        Explanation
        """
        importance = averaged_over(sounds_of(self.clip), self.importance)
        return replace(self, importance=importance, method=replace(self.method, whole_sounds=True, signed=self.signed))

    def refit(self, surrogate: str) -> Explanation:
        """Fit another surrogate to the same scores, with no model queries.

        Parameters
        ----------
        surrogate : str
            Such as "lr", "shap" or "rf".

        Returns
        -------
        Explanation
        """
        if self.evidence is None or self.method.explainer:
            raise EarmarkError(f"{self.method.name} gives no samples for a surrogate, so there is nothing to refit.")
        if surrogate not in SURROGATES:
            raise EarmarkError(f"Unknown surrogate {surrogate!r}. Choose from {listing(SURROGATES)}.")
        method = replace(self.method, surrogate=surrogate, signed=SURROGATES[surrogate].signed)
        importance = fit_surrogate(surrogate, self.evidence).importance.reshape(self.clip.shape)
        refitted = replace(self, method=method, importance=importance)
        return refitted.over_whole_sounds() if method.whole_sounds else refitted

    def queries_for(self, model: Model, audio: Any) -> Queries:
        """Fresh queries about the explained clip, once `audio` is known to hold it."""
        check_model(model)
        clip, samples = self.clip, audio_for(model, audio)
        first = round((clip.start - clip.chosen_from[0]) * clip.sample_rate) if clip.chosen_from else 0
        if not any(np.array_equal(samples[place:][: model.max_samples], clip.audio) for place in (0, first)):
            raise EarmarkError("This is not the audio that was explained.")
        return Queries(model, clip, seed=self.seed)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"repeat": None}  # which holds the model

    def _repr_png_(self) -> bytes:
        return notebooks.PICTURES["Explanation"](self)


def is_signed(method: Method, importance: Floats) -> bool:
    return bool(importance.min() < 0) if method.signed is None else method.signed


def class_name(classes: tuple[str, ...], index: int) -> str:
    return f"not {classes[0]}" if index == NO_CLASS else classes[index]
