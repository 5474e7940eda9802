"""A method: the settings that, with a model, a clip and a seed, fix an explanation. It holds no code."""

from dataclasses import dataclass, replace
from typing import Any

from earmark.base import limits
from earmark.base.errors import EarmarkError, listing
from earmark.methods.masks import MASKS
from earmark.methods.peers import PEERS
from earmark.methods.samplings import find_sampling
from earmark.methods.search.search import usual_budget
from earmark.methods.surrogates import SURROGATES
from earmark.reading.clip import Clip

ADAPTIVE, SEARCH = "adaptive", "search"  # the sampling and the surrogate that stand for the search


@dataclass(frozen=True)
class Method:
    """Either a mask, a sampling and a surrogate; or an explainer, which is one of the PEERS or a user's own.

    A user's explainer hides sound in its own way, so its mask is only the one that its FF hides with.
    """

    mask: str
    sampling: str | None = None
    surrogate: str | None = None
    samples: int | None = None  # None: the sampling's usual number
    explainer: str | None = None
    title: str = ""  # the explainer's, for people
    signed: bool | None = None  # None: wherever it has a negative value
    code: str = ""  # a digest of the user's code in it, if any
    superseded: bool = False  # in a study: the explainer's code has changed since
    whole_sounds: bool = False  # whether its result was then averaged over whole sounds

    @classmethod
    def chosen(
        cls,
        mask: str | None = None,
        sampling: str | None = None,
        surrogate: str | None = None,
        samples: int | None = None,
    ) -> Method:
        """Fill in what was left out: from the method whose parts are named, and otherwise from the paper's best."""
        fitting = (
            base
            for base in (DEFAULT, ONSET_EFFECT)
            if surrogate in (None, base.surrogate) and sampling in (None, base.sampling)
        )
        base = next(fitting, PAPER_BEST)
        method = cls(mask or base.mask, sampling or base.sampling, surrogate or base.surrogate, samples)
        method.check()
        return method

    @classmethod
    def of_peer(cls, name: str, mask: str | None = None, samples: int | None = None) -> Method:
        method = cls(mask or DEFAULT.mask, samples=samples, explainer=name, signed=True)
        method.check()
        return method

    def check(self) -> None:
        """Refuse parts that this process does not have. A stored method opens without them."""
        check_mask(self.mask)
        if self.samples is not None:
            limits.check_whole("number of samples", self.samples, self._fewest_samples(), limits.SAMPLES)
        if self.explainer:
            return
        if self.searches != (self.sampling == ADAPTIVE):
            raise EarmarkError(f"The surrogate {SEARCH!r} and the sampling {ADAPTIVE!r} go only together.")
        if not self.searches:
            if self.surrogate not in SURROGATES:
                names = listing([SEARCH, *SURROGATES])
                raise EarmarkError(f"Unknown surrogate {self.surrogate!r}. Choose from {names}.")
            find_sampling(str(self.sampling))

    def _fewest_samples(self) -> int:
        fewest = PEERS[self.explainer].fewest_samples if self.explainer in PEERS else 1
        if fewest is None:
            raise EarmarkError(f"{self.name} sets its own number of samples. Leave it out.")
        return fewest

    @property
    def is_own(self) -> bool:
        """Whether it is a user's explainer."""
        return self.explainer is not None and self.explainer not in PEERS

    @property
    def id(self) -> str:
        """For programs: a study's `method` column."""
        if not self.explainer:
            return f"{self.surrogate}-{self.mask}-{self.sampling}"
        return f"{self.explainer}@{self.code[:6]}" if self.superseded else self.explainer

    @property
    def key(self) -> str:
        """Like `id`, but it tells the versions of an explainer apart and never changes."""
        return f"{self.explainer}@{self.code}" if self.explainer else self.id

    @property
    def searches(self) -> bool:
        """Whether it chooses its queries as it goes, rather than drawing them all and fitting a surrogate."""
        return self.surrogate == SEARCH

    @property
    def is_default(self) -> bool:
        return self.key == DEFAULT.key

    @property
    def name(self) -> str:
        """For people."""
        if self.whole_sounds:
            return f"{replace(self, whole_sounds=False).name} over whole sounds"
        if self.explainer in PEERS:
            title = PEERS[self.explainer].title
            return title if self.mask == DEFAULT.mask else f"{title} ({self.mask})"
        if self.superseded:
            return f"{self.title} (earlier code {self.code[:6]})"
        if self.explainer:
            return self.title
        if self.is_default:
            return "Default"
        if self.searches:
            return f"Search-{self.mask}"
        if self.key == ONSET_EFFECT.key:
            return "Onset-effect"
        system = f"{str(self.surrogate).upper()}-{self.mask}"
        return system if self.sampling == PAPER_BEST.sampling else f"{system} ({self.sampling})"

    def settings(self) -> dict[str, Any]:
        """As the keywords of `explain`."""
        names = ["mask", "explainer"] if self.explainer else ["mask", "sampling", "surrogate"]
        if not self.is_own:
            names.append("samples")
        return {name: getattr(self, name) for name in names}

    def samples_for(self, clip: Clip) -> int:
        if self.is_own:
            return 0
        if self.explainer:
            usual = PEERS[self.explainer].usual_samples
        else:
            usual = usual_budget if self.searches else find_sampling(str(self.sampling)).usual_samples
        samples = self.samples or usual(clip)
        if samples * clip.features > limits.PATTERN_CELLS:
            most = limits.PATTERN_CELLS // clip.features
            raise EarmarkError(
                f"A clip of {clip.features} {clip.feature_name}s takes at most {most} samples, not {samples}."
            )
        return samples


def check_mask(mask: str) -> None:
    if mask not in MASKS:
        raise EarmarkError(f"Unknown mask {mask!r}. Choose from {listing(MASKS)}.")


DEFAULT = Method("soft", ADAPTIVE, SEARCH)
ONSET_EFFECT = Method("zeros", "onsets", "effect")
PAPER_BEST = Method("noise", "pooled", "rf")
PEER_METHODS = tuple(map(Method.of_peer, PEERS))
PAPER_SURROGATES, PAPER_MASKS = ("rf", "lr", "shap"), ("noise", "zeros")
PAPER_SYSTEMS = tuple(Method(mask, "pooled", surrogate) for surrogate in PAPER_SURROGATES for mask in PAPER_MASKS)
