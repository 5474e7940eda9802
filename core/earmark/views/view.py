"""A view: the names and numbers that bring one explanation back, in a link, a star or an export's command."""

from pydantic import BaseModel, ConfigDict, Field, model_validator

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.methods.method import DEFAULT, Method


class View(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: str
    clip: str
    model: str | None = None  # a name in the catalog; None: the task's own
    mask: str = DEFAULT.mask
    sampling: str = DEFAULT.sampling
    surrogate: str = DEFAULT.surrogate
    samples: int | None = None
    seed: int = Field(default=0, ge=0, le=limits.SEED)
    target: str | None = None  # a class name; None: the true class, or else the predicted one
    start: float | None = Field(default=None, ge=0, allow_inf_nan=False)  # of an excerpt; None: as the task says
    end: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    @property
    def method(self) -> Method:
        return Method(self.mask, self.sampling, self.surrogate, self.samples)

    @model_validator(mode="after")
    def _known_method(self) -> "View":
        try:
            self.method  # noqa: B018
        except EarmarkError as error:
            raise ValueError(str(error).rstrip(".")) from error
        return self

    def using(self, method: Method) -> "View":
        return self.model_copy(update=vars(method))

    def parameters(self) -> dict[str, str]:
        return {key: str(value) for key, value in self.model_dump(exclude_none=True).items()}
