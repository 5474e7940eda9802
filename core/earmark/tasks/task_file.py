"""The task file: a short TOML file that names a model, clips, labels and a target."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import first_problem, read_bytes
from earmark.base.text import decode_own_format
from earmark.models.spec import ModelSpec
from earmark.reading.clip import SEGMENT_SECONDS
from earmark.reading.labels import LabelOptions
from earmark.reading.tiling import ROWS, TIME, Tiling


class TaskFile(BaseModel):
    """docs/formats.md describes each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    name: str | None = Field(None, min_length=1)
    about: str = ""
    source: str | None = None
    model: str
    outputs: str | None = None
    sample_rate: int | None = None
    classes: tuple[str, ...] | str | None = None
    word: str | None = None
    pool: str | None = None
    output_name: str | None = None
    explainers: tuple[str, ...] = ()
    clips: str | tuple[str, ...] = Field(min_length=1)
    channel: int | str | None = None
    labels: str | None = None
    label: str | None = None
    tier: str | None = None
    label_column: str | None = None
    clip_column: str | None = None
    present_column: str | None = None
    encoding: str | None = None
    target: int | str | None = None
    target_from: Literal["count", "folder", "label"] | None = None
    label_classes: dict[str, str] = {}
    each_event: bool = False
    excerpts: str | None = None
    only_labelled: bool = False
    auc_of_size: bool = False
    excerpt_seconds: float | None = Field(None, gt=0, le=limits.CLIP_SECONDS)
    event_seconds: float | None = Field(None, gt=0)
    segment_seconds: float = Field(SEGMENT_SECONDS, gt=0)
    over: str = TIME
    rows: int = ROWS
    low: float | None = None
    high: float | None = None

    @property
    def model_spec(self) -> ModelSpec:
        return ModelSpec(
            self.model, self.outputs, self.sample_rate, self.classes, self.word, self.pool, self.output_name
        )

    def tiling(self, over: str | None = None) -> Tiling | None:
        """For an explanation `over` that; by default, over what the task says."""
        if (over or self.over) == TIME:
            return None
        return Tiling.chosen(over or self.over, self.rows, self.low, self.high)

    @property
    def label_options(self) -> LabelOptions:
        return LabelOptions(**{option.name: getattr(self, option.name) for option in fields(LabelOptions)})


def read_task_file(path: Path) -> TaskFile:
    text = decode_own_format(read_bytes(path, limits.SMALL_FILE_BYTES), str(path))
    try:
        file = TaskFile.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise EarmarkError(f"{path}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise EarmarkError(f"{path} is not valid TOML: {error}.") from error
    if file.target is not None and file.target_from:
        raise EarmarkError(f"{path}: give `target` or `target_from`, not both.")
    if not file.labels and (file.target_from in ("count", "label") or file.only_labelled or file.each_event):
        raise EarmarkError(f"{path}: `target_from`, `each_event` and `only_labelled` need `labels`.")
    if file.each_event and (file.target is not None or file.target_from not in (None, "label")):
        raise EarmarkError(f"{path}: with `each_event`, each event's label is its class. Leave the target out.")
    if file.each_event and file.excerpts:
        raise EarmarkError(f"{path}: give `each_event` or `excerpts`, not both.")
    return file
