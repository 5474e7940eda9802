"""Finding a folder's files, and naming its recordings."""

import glob
import os
from collections import Counter
from pathlib import Path

from earmark.base.errors import EarmarkError
from earmark.base.names import printable


def find_files(base: Path, where: str, suffixes: tuple[str, ...]) -> list[Path]:
    """A file, the files under a folder, or a glob's matches. `~` and $VARIABLES are expanded."""
    pattern = os.path.expandvars(Path(where).expanduser())
    if (path := base / pattern).is_file():
        return [path]
    root, pattern = (path, "**/*") if path.is_dir() else (base, pattern)
    matches = (Path(os.path.normpath(root / match)) for match in glob.iglob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if not (files := sorted(match for match in matches if match.suffix.lower() in suffixes)):
        hint = " (an environment variable in it is not set)" if "$" in pattern else ""
        raise EarmarkError(f"found no {'/'.join(suffixes[:4])} or similar files in {where!r}{hint}.")
    return files


def named_files(files: list[Path]) -> dict[str, Path]:
    """Names are paths below the files' common folder, without the suffix unless it tells two apart."""
    root = os.path.commonpath([file.parent for file in files])
    stems = Counter(file.with_suffix("") for file in files)
    named: dict[str, Path] = {}
    for file in files:
        shown = file.with_suffix("") if stems[file.with_suffix("")] == 1 else file
        if named.setdefault(printable(shown.relative_to(root).as_posix()), file) != file:
            raise EarmarkError(f"two files are named {file.name}, in different encodings. Rename one.")
    return named
