"""A method: the settings that, with a model, a clip and a seed, fix an explanation. It holds no code."""

from dataclasses import dataclass, replace
from typing import Any

from earmark.base import limits
from earmark.base.errors import EarmarkError, listing
from earmark.methods.halving import FEWEST_QUERIES, usual_budget
from earmark.methods.masks import MASKS
from earmark.methods.peers import PEERS
from earmark.methods.samplings import find_sampling
from earmark.methods.surrogates import SURROGATES
from earmark.reading.clip import Clip

HALVING = "halving"  # the default's explainer
BUILT_IN = (HALVING, *PEERS)
ADAPTIVE, SEARCH = "adaptive", "search"  # as a sampling or a surrogate, these ask for the default


@dataclass(frozen=True)
class Method:
    """Either a mask, a sampling and a surrogate; or an explainer, which is BUILT_IN or a user's own.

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
        if names_the_default(sampling, surrogate):
            return cls.built_in(HALVING, mask, samples)
        is_onset_effect = surrogate in (None, ONSET_EFFECT.surrogate) and sampling in (None, ONSET_EFFECT.sampling)
        base = ONSET_EFFECT if is_onset_effect else PAPER_BEST
        method = cls(mask or base.mask, sampling or base.sampling, surrogate or base.surrogate, samples)
        method.check()
        return method

    @classmethod
    def built_in(cls, name: str, mask: str | None = None, samples: int | None = None) -> Method:
        method = cls(mask or DEFAULT.mask, samples=samples, explainer=name, signed=True)
        method.check()
        return method

    def check(self) -> None:
        """Refuse parts that this process does not have. A stored method opens without them."""
        check_mask(self.mask)
        if self.samples is not None:
            if self.fewest_samples is None:
                raise EarmarkError(f"{self.name} sets its own number of samples. Leave it out.")
            limits.check_whole("number of samples", self.samples, self.fewest_samples, limits.SAMPLES)
        if self.explainer:
            return
        if self.surrogate == SEARCH or self.sampling == ADAPTIVE:
            raise EarmarkError(f"{SEARCH!r} and {ADAPTIVE!r} name the default method, and go only together.")
        if self.surrogate not in SURROGATES:
            raise EarmarkError(f"Unknown surrogate {self.surrogate!r}. Choose from {listing(SURROGATES)}.")
        find_sampling(str(self.sampling))

    @property
    def fewest_samples(self) -> int | None:
        """None if their number is no choice."""
        if self.explainer in PEERS:
            return PEERS[self.explainer].fewest_samples
        return FEWEST_QUERIES if self.is_default else 1

    @property
    def is_own(self) -> bool:
        """Whether it is a user's explainer."""
        return self.explainer not in (None, *BUILT_IN)

    @property
    def id(self) -> str:
        """For programs: a study's `method` column."""
        if self.is_default:
            return f"{SEARCH}-{self.mask}-{ADAPTIVE}"
        if self.superseded:
            return f"{self.explainer}@{self.code[:6]}" if self.explainer else f"{self.key}@earlier"
        return self.explainer or self.key

    @property
    def key(self) -> str:
        """Like `id`, but it tells the versions of a method apart and never changes."""
        if self.is_default:
            return f"{HALVING}-{self.mask}"
        return f"{self.explainer}@{self.code}" if self.explainer else f"{self.surrogate}-{self.mask}-{self.sampling}"

    @property
    def is_default(self) -> bool:
        """With any mask."""
        return self.explainer == HALVING

    @property
    def is_earlier_default(self) -> bool:
        """Stored studies may hold the default of an earlier release, which can no longer run."""
        return self.surrogate == SEARCH

    @property
    def smooths(self) -> bool:
        """Whether it spreads importance onto neighbours by itself."""
        return self.surrogate in (SEARCH, ONSET_EFFECT.surrogate)

    @property
    def name(self) -> str:
        """For people."""
        if self.whole_sounds:
            return f"{replace(self, whole_sounds=False).name} over whole sounds"
        if self.explainer in BUILT_IN or self.is_earlier_default:
            title = PEERS[self.explainer].title if self.explainer in PEERS else "Default"
            if self.is_earlier_default:
                title = "Earlier default"
            return title if self.mask == DEFAULT.mask else f"{title} ({self.mask})"
        if self.superseded:
            return f"{self.title} (earlier code {self.code[:6]})"
        if self.explainer:
            return self.title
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
            usual = usual_budget if self.is_default else PEERS[self.explainer].usual_samples
        else:
            usual = find_sampling(str(self.sampling)).usual_samples
        samples = self.samples or usual(clip)
        if samples * clip.features > limits.PATTERN_CELLS:
            most = limits.PATTERN_CELLS // clip.features
            raise EarmarkError(
                f"A clip of {clip.features} {clip.feature_name}s takes at most {most} samples, not {samples}."
            )
        return samples


def names_the_default(sampling: str | None, surrogate: str | None) -> bool:
    return sampling in (None, ADAPTIVE) and surrogate in (None, SEARCH)


def check_mask(mask: str) -> None:
    if mask not in MASKS:
        raise EarmarkError(f"Unknown mask {mask!r}. Choose from {listing(MASKS)}.")


DEFAULT = Method("soft", explainer=HALVING, signed=True)
ONSET_EFFECT = Method("zeros", "onsets", "effect")
PAPER_BEST = Method("noise", "pooled", "rf")
PEER_METHODS = tuple(map(Method.built_in, PEERS))
PAPER_SURROGATES, PAPER_MASKS = ("rf", "lr", "shap"), ("noise", "zeros")
PAPER_SYSTEMS = tuple(Method(mask, "pooled", surrogate) for surrogate in PAPER_SURROGATES for mask in PAPER_MASKS)
