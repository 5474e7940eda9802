"""A view: the names and numbers that bring one explanation back, in a link, a star or an export's command."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from earmark.base import limits
from earmark.methods.method import DEFAULT, Method

SAMPLED_ONLY = ("sampling", "surrogate", "samples")


class View(BaseModel):
    """It may name things that this process does not have, so that a file of stars always opens."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    clip: str
    model: str | None = None  # a name in the catalog; None: the task's own
    explainer: str | None = None  # an id in the catalog; None: the mask, sampling and surrogate
    mask: str = DEFAULT.mask
    sampling: str | None = DEFAULT.sampling
    surrogate: str | None = DEFAULT.surrogate
    samples: int | None = Field(default=None, ge=1, le=limits.SAMPLES)
    seed: int = Field(default=0, ge=0, le=limits.SEED)
    target: str | None = None  # a class name; None: the true class, or else the predicted one
    start: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # of an excerpt; None: as the task says
    end: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_unused_parts(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("explainer"):
            return values | dict.fromkeys(SAMPLED_ONLY)
        return values

    @property
    def method(self) -> Method:
        """As far as the view tells. The catalog has an explainer's title and code."""
        return Method(self.mask, self.sampling, self.surrogate, self.samples, self.explainer, self.explainer or "")

    def using(self, method: Method) -> "View":
        parts = ("explainer", "mask", *SAMPLED_ONLY)
        return self.model_copy(update={part: getattr(method, part) for part in parts})

    def parameters(self) -> dict[str, str]:
        return {key: str(value) for key, value in self.model_dump(exclude_none=True).items()}
