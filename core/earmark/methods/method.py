"""The settings that, with a model and a clip, fix an explanation."""

from dataclasses import dataclass, replace
from numbers import Integral

from earmark.base import limits
from earmark.base.errors import EarmarkError, listing
from earmark.methods.masks import MASKS
from earmark.methods.samplings import find_sampling
from earmark.methods.surrogates import SURROGATES
from earmark.reading.clip import Clip


@dataclass(frozen=True)
class Method:
    mask: str
    sampling: str
    surrogate: str
    samples: int | None = None  # None: the sampling's usual number

    def __post_init__(self) -> None:
        for kind, name, table in (("mask", self.mask, MASKS), ("surrogate", self.surrogate, SURROGATES)):
            if name not in table:
                raise EarmarkError(f"Unknown {kind} {name!r}. Choose from {listing(table)}.")
        find_sampling(self.sampling)
        if self.samples is not None:
            check_whole("number of samples", self.samples, 1, limits.SAMPLES)

    @classmethod
    def chosen(
        cls,
        mask: str | None = None,
        sampling: str | None = None,
        surrogate: str | None = None,
        samples: int | None = None,
    ) -> "Method":
        """Fill in what was left out: from the default method, or from the paper's once any of its parts is named."""
        own = surrogate in (None, DEFAULT.surrogate) and sampling in (None, DEFAULT.sampling)
        base = DEFAULT if own else PAPER_BEST
        return cls(mask or base.mask, sampling or base.sampling, surrogate or base.surrogate, samples)

    @property
    def name(self) -> str:
        if replace(self, samples=None) == DEFAULT:
            return "Default"
        system = f"{self.surrogate.upper()}-{self.mask}"
        return system if self.sampling == PAPER_BEST.sampling else f"{system} ({self.sampling})"

    def samples_for(self, clip: Clip) -> int:
        samples = self.samples or find_sampling(self.sampling).usual_samples(clip)
        if samples * clip.segments > limits.PATTERN_CELLS:
            most = limits.PATTERN_CELLS // clip.segments
            raise EarmarkError(f"A clip of {clip.segments} segments takes at most {most} samples, not {samples}.")
        return samples


def check_whole(what: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise EarmarkError(f"The {what} must be a whole number from {low} to {high}, not {value!r}.")


DEFAULT = Method("zeros", "onsets", "effect")
PAPER_BEST = Method("noise", "pooled", "rf")
PAPER_SURROGATES, PAPER_MASKS = ("rf", "lr", "shap"), ("noise", "zeros")
PAPER_SYSTEMS = tuple(Method(mask, "pooled", surrogate) for surrogate in PAPER_SURROGATES for mask in PAPER_MASKS)
