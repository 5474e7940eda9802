"""Explaining one clip."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from earmark.base import limits
from earmark.base.arrays import Flags, Floats, random_stream, sigmoid
from earmark.base.errors import EarmarkError
from earmark.explaining.queries import Queries, Watcher
from earmark.explaining.trust import Trust, measure_trust
from earmark.methods.evidence import Evidence
from earmark.methods.method import Method, check_whole
from earmark.methods.samplings import find_sampling
from earmark.methods.surrogates import SURROGATES, fit_surrogate
from earmark.models.model import CLIPPED_LOG_ODDS, EPSILON, Model
from earmark.reading.clip import SEGMENT_SECONDS, Clip

FLAT = "The explanation is flat: all segments matter equally to the model, so they cannot be ranked."


@dataclass(frozen=True, eq=False)
class Explanation:
    importance: Floats  # one value for each segment; `clip.edges` has their times
    clip: Clip
    method: Method  # its `samples` is the number used
    target: int
    classes: tuple[str, ...] = field(repr=False)
    log_odds: Floats = field(repr=False)  # of every class, on the unmasked clip
    evidence: Evidence = field(repr=False)
    clipped_share: float = 0.0  # of the scores, where the model's probability was 0 or 1

    @property
    def seed(self) -> int:
        return self.evidence.seed

    @property
    def target_name(self) -> str:
        return self.classes[self.target]

    @property
    def predicted(self) -> int:
        return int(self.log_odds.argmax())

    @property
    def predicted_name(self) -> str:
        absent = len(self.classes) == 1 and not self.recognised
        return f"not {self.target_name}" if absent else self.classes[self.predicted]

    @property
    def probabilities(self) -> Floats:
        return sigmoid(self.log_odds)

    @property
    def recognised(self) -> bool:
        """Whether the model finds the target: as its top class or, where classes are independent, above 50 %."""
        exclusive = len(self.classes) > 1 and abs(self.probabilities.sum() - 1) < 1e-4
        return self.predicted == self.target if exclusive else bool(self.log_odds[self.target] > 0)

    @property
    def signed(self) -> bool:
        return SURROGATES[self.method.surrogate].signed

    @property
    def flat(self) -> bool:
        return bool(np.ptp(self.importance) == 0)

    @property
    def notes(self) -> list[str]:
        """What a reader must know about this result."""
        notes = [FLAT] if self.flat else []
        if self.clip.unheard_seconds:
            notes.append(
                f"The model hears only {self.clip.start:g} to {self.clip.end:.2f} s. "
                f"The last {self.clip.unheard_seconds:.2f} s are not explained."
            )
        if self.clipped_share:
            notes.append(f"{self.clipped_share:.1%} of the probabilities were 0 or 1, and were clipped by {EPSILON:g}.")
        return notes

    @cached_property
    def trust(self) -> Trust:
        """The band, stability and held-out fit. Computed on first use, with no model queries."""
        return measure_trust(self.method.surrogate, self.evidence, self.importance)

    def ranking(self) -> np.ndarray:
        """Segment indices, most important first. A seeded permutation breaks ties."""
        return np.lexsort((random_stream(self.seed, "ties").permutation(len(self.importance)), -self.importance))

    def refit(self, surrogate: str) -> "Explanation":
        """Another surrogate on the same scores, with no model queries."""
        method = replace(self.method, surrogate=surrogate)
        return replace(self, method=method, importance=fit_surrogate(surrogate, self.evidence).importance)

    def _repr_png_(self) -> bytes:
        """A notebook shows the overlay."""
        from earmark.figures.printed_overlays import overlay_figure
        from earmark.figures.printing import printed
        from earmark.figures.scene import Scene, explanation_track

        scene = Scene("", self.clip.edges, [explanation_track(self)], self.clip)
        return printed(lambda inches: overlay_figure([scene], inches), "two", "png", dpi=130)


def explain(
    model: Model,
    audio: ArrayLike,
    *,
    target: int | str | None = None,
    mask: str | None = None,
    sampling: str | None = None,
    surrogate: str | None = None,
    samples: int | None = None,
    seed: int = 0,
    segment: float = SEGMENT_SECONDS,
    start: float | None = None,
    batch_size: int | None = None,
    progress: Watcher | None = None,
) -> Explanation:
    """Find when in `audio`, a mono waveform at the model's rate, the model found its evidence for `target`.

    `target` is a class index or name, by default the predicted class. With no `sampling` or `surrogate`, the default
    method is used; naming one of the paper's fills the rest in from pooled RF-noise at 3000 samples. `segment` is
    the segment length in seconds, and `start` the time of the first sample in its recording, which audio
    from `load_audio` knows by itself.
    """
    method = Method.chosen(mask, sampling, surrogate, samples)
    if not isinstance(model, Model):
        raise EarmarkError("Wrap the model first: earmark.Model(fn, sample_rate=..., outputs=...).")
    clip = Clip.heard_by(model, audio, segment=segment, start=start)
    return explain_with(Queries(model, clip, seed=seed, batch_size=batch_size), method, target, progress)


def explain_with(
    queries: Queries, method: Method, target: int | str | None = None, watch: Watcher | None = None
) -> Explanation:
    """`explain`, asking only what `queries` has not answered already."""
    return explain_patterns(queries, method, draw_patterns(queries, method), target, watch)


def draw_patterns(queries: Queries, method: Method) -> Flags:
    check_whole("seed", queries.seed, 0, limits.SEED)
    return find_sampling(method.sampling).draw(queries.clip, method.samples_for(queries.clip), queries.seed)


def explain_patterns(
    queries: Queries, method: Method, patterns: Flags, target: int | str | None, watch: Watcher | None = None
) -> Explanation:
    index = queries.target_index(target)
    scores = queries.log_odds(method.mask, patterns, watch, column=index)
    evidence = Evidence(patterns, scores, float(queries.unmasked[index]), queries.seed)
    return Explanation(
        importance=fit_surrogate(method.surrogate, evidence).importance,
        clip=queries.clip,
        method=replace(method, samples=len(patterns)),
        target=index,
        classes=queries.classes,
        log_odds=queries.unmasked,
        evidence=evidence,
        clipped_share=float(np.mean(np.abs(scores) == CLIPPED_LOG_ODDS)),
    )
