"""Reading users' text files, and writing files so that a failure never damages an earlier one."""

import os
import uuid
from pathlib import Path

import charset_normalizer

from earmark.base.errors import EarmarkError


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


def decode_text(data: bytes, name: str) -> str:
    # Short files give detection little to go on, so it chooses only among what editors and spreadsheets write.
    matches = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "cp1252", "utf_16", "utf_32"], threshold=1)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise EarmarkError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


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
