"""An audit as it is stored: one JSON file in its folder. docs/formats.md describes it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from earmark.auditing.changes import Change
from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import first_problem, read_bytes, write_atomically

FILE_NAME = "audit.json"


class Answer(BaseModel):
    """What the model says about one version of a clip."""

    leading: int  # the class with the highest score
    log_odds: dict[int, float]  # of that class, and of those that the audit asks about


class ClipResult(BaseModel):
    name: str
    window: tuple[float, float] | None = None  # where only a part of the recording is heard
    true: list[int] | None  # None if unknown; empty if it is none of the model's classes
    answer: Answer
    changed: list[Answer | None] = []  # for each of the usual changes; None where the model has no answer


class Trial(BaseModel):
    """A cue that sets a class apart in the data, with the model's answers once it is taken out and put in."""

    target: int
    cue: str
    phrase: str
    inside: tuple[int, int]  # so many of so many of the class's clips have it
    outside: tuple[int, int]
    take_out: Change
    put_in: Change
    without: dict[str, Answer] = {}  # by clip
    added: dict[str, Answer] = {}


class AuditFile(BaseModel):
    format: Literal[1] = 1
    earmark: str
    task: str
    model_digest: str
    model_fingerprint: tuple[float, ...]
    sample_rate: int
    max_samples: int | None
    classes: dict[int, str] = {}  # the names of those that occur
    picks_one_class: bool = True
    task_clips: int  # before sampling
    per_class: int
    digests: dict[str, str]  # of each sampled clip
    other_names: list[str] = []  # true classes that the model does not have
    changes: list[Change]
    clips: list[ClipResult] = []
    trials: list[Trial] = []
    failed: dict[str, str] = {}
    finished: bool = False


def read_audit(folder: Path) -> AuditFile:
    path = folder / FILE_NAME
    if not path.is_file():
        raise EarmarkError(f"{folder} holds no audit: it has no {FILE_NAME}.")
    try:
        return AuditFile.model_validate_json(read_bytes(path, limits.LABEL_BYTES))
    except ValidationError as error:
        raise EarmarkError(f"{path} is damaged, or from a newer Earmark: {first_problem(error)}.") from error


def write_audit(folder: Path, file: AuditFile) -> None:
    write_atomically(folder / FILE_NAME, file.model_dump_json().encode())
