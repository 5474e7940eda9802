"""Reading files within a limit, and writing them so that a failure never damages an earlier one."""

import os
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.base.errors import EarmarkError

if TYPE_CHECKING:
    from pydantic import ValidationError


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return within_limit(file.read(limit + 1), str(path), limit)
    except OSError as error:
        raise EarmarkError(f"Cannot read {path}: {error.strerror}.") from error


def within_limit(data: bytes, name: str, limit: int) -> bytes:
    if len(data) > limit:
        raise EarmarkError(f"{name} is larger than the limit of {limit // 2**20} MB.")
    return data


def first_problem(error: ValidationError) -> str:
    """What is wrong with a stored file's content, in a few words."""
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"`{key}` is missing"
    if problem["type"] == "extra_forbidden":
        return f"`{key}` is not a known key"
    return f"`{key}`: {problem['msg']}" if key else problem["msg"]


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EarmarkError(f"Cannot write {path}: {error.strerror}. Earlier files are intact.") from error
