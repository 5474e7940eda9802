"""A view: the names and numbers that bring one explanation back, in a link, a star or an export's command."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from earmark.base import limits
from earmark.explaining.own_explainer import USUAL_MASK, is_built_in
from earmark.methods.method import DEFAULT, PAPER_BEST, Method, names_the_default
from earmark.methods.samplings import PAPER_SAMPLES, parse_cell
from earmark.reading.tiling import TIME

SAMPLED_ONLY = ("sampling", "surrogate", "samples")


class View(BaseModel):
    """It may name things that this process does not have, so that a file of stars always opens."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    clip: str
    model: str | None = None  # a name in the catalog; None: the task's own
    over: Literal["time-frequency"] | None = None  # None: time alone
    explainer: str | None = None  # built in, or an id in the catalog; None: the mask, sampling and surrogate
    mask: str = DEFAULT.mask
    sampling: str | None = None
    surrogate: str | None = None
    samples: int | None = Field(default=None, ge=1, le=limits.SAMPLES)
    seed: int = Field(default=0, ge=0, le=limits.SEED)
    target: str | None = None  # a class name; None: the true class, or else the predicted one
    rather_than: str | None = None  # a class name
    start: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # of an excerpt; None: as the task says
    end: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _written_one_way(cls, values: Any) -> Any:
        """So that two views of the same explanation are equal."""
        if not isinstance(values, dict):
            return values
        if not values.get("explainer") and names_the_default(values.get("sampling"), values.get("surrogate")):
            values = values | {"explainer": DEFAULT.explainer}
        if is_built_in(values.get("explainer", "")):
            values = values | {"sampling": None, "surrogate": None}
        elif values.get("explainer"):
            values = {"mask": USUAL_MASK} | values | dict.fromkeys(SAMPLED_ONLY)
        if values.get("over") == TIME:
            values = values | {"over": None}
        is_papers = values.get("sampling") == PAPER_BEST.sampling or parse_cell(values.get("sampling"))
        if is_papers and str(values.get("samples")) == str(PAPER_SAMPLES) and not values.get("over"):
            values = values | {"samples": None}
        if values.get("model") == values.get("task"):
            values = values | {"model": None}
        return values

    @property
    def method(self) -> Method:
        """As far as the view tells. The catalog has an explainer's title and code."""
        return Method(self.mask, self.sampling, self.surrogate, self.samples, self.explainer, self.explainer or "")

    def changed(self, **changes: object) -> View:
        return View.model_validate(self.model_dump() | changes)

    def using(self, method: Method) -> View:
        return self.changed(**{part: getattr(method, part) for part in ("explainer", "mask", *SAMPLED_ONLY)})

    def parameters(self) -> dict[str, str]:
        return {key: str(value) for key, value in self.model_dump(exclude_none=True).items()}

    def particulars(self, *, excerpt: bool = True) -> list[str]:
        """In words: the settings that neither the clip's nor the method's name shows, where they are not the usual."""
        words = [f"model {self.model}"] if self.model else []
        if self.samples:
            words.append(f"{self.samples} samples")
        if self.method.is_own and self.mask != USUAL_MASK:
            words.append(f"FF with {self.mask}")
        if self.seed:
            words.append(f"seed {self.seed}")
        if excerpt and (self.start is not None or self.end is not None):
            words.append(f"{self.start or 0:g} s to " + ("the end" if self.end is None else f"{self.end:g} s"))
        return words
