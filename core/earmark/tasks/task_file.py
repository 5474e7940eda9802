"""The task file: a short TOML file that names a model, clips, labels and a target."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import decode_text, read_bytes
from earmark.reading.clip import SEGMENT_SECONDS


class TaskFile(BaseModel):
    """docs/formats.md describes each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    name: str | None = Field(None, min_length=1)
    about: str = ""
    model: str
    outputs: str | None = None
    sample_rate: int | None = None
    classes: tuple[str, ...] | None = None
    word: str | None = None
    clips: str
    labels: str | None = None
    label: str | None = None
    tier: str | None = None
    target: int | str | None = None
    target_from: Literal["count", "folder", "label"] | None = None
    only_labelled: bool = False
    excerpt_seconds: float | None = Field(None, gt=0, le=limits.CLIP_SECONDS)
    event_seconds: float | None = Field(None, gt=0)
    segment_seconds: float = Field(SEGMENT_SECONDS, gt=0)


def read_task_file(path: Path) -> TaskFile:
    text = decode_text(read_bytes(path, limits.SMALL_FILE_BYTES), str(path))
    try:
        file = TaskFile.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise EarmarkError(f"{path}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise EarmarkError(f"{path} is not valid TOML: {error}.") from error
    if file.target is not None and file.target_from:
        raise EarmarkError(f"{path}: give `target` or `target_from`, not both.")
    if not file.labels and (file.target_from in ("count", "label") or file.only_labelled):
        raise EarmarkError(f"{path}: `target_from` and `only_labelled` need `labels`.")
    return file


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    plain = {"missing": f"`{key}` is missing", "extra_forbidden": f"`{key}` is not a known key"}
    return plain.get(problem["type"], f"`{key}`: {problem['msg']}" if key else problem["msg"])
