"""The record that every export carries."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.base.names import drawable


@dataclass(frozen=True)
class Record:
    command: str
    settings: object  # anything that JSON can hold

    def __str__(self) -> str:
        settings = json.dumps(self.settings, ensure_ascii=False)
        return drawable(f"Made with Earmark {version('earmark')}\nCommand: {self.command}\nSettings: {settings}")


def command_line(*words: str, arguments: Sequence[str] = (), **options: object) -> str:
    """None and False leave an option out, True makes it a flag, and a list repeats it."""
    flags = []
    for key, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                flags += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    if any(argument.startswith("-") for argument in arguments):
        return shlex.join(["earmark", *words, *flags, "--", *arguments])
    return shlex.join(["earmark", *words, *arguments, *flags])


def shareable(path: Path) -> str:
    """A path fit for a published file: from the working folder, or else the bare name. Never the user's home."""
    path = path.resolve()
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def shareable_argument(argument: str) -> str:
    """A command's word, with any absolute path in it (also after "hf:" or "--option=") made shareable."""
    prefix, path = re.fullmatch(r"(hf:|--[\w-]+=|)(.*)", argument, re.DOTALL).groups()  # type: ignore[union-attr]
    return prefix + shareable(Path(path)) if Path(path).is_absolute() else argument


def file_kind(name: str | Path, kinds: Sequence[str]) -> str:
    if (kind := Path(name).suffix.lower().removeprefix(".")) not in kinds:
        raise EarmarkError(f"Cannot export this as {Path(name).name!r}. End the name in one of {listing(kinds)}.")
    return kind
