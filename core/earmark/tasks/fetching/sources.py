"""The sources on offer. Each is a file in data/sources/, with its credit, and a list of its files with checksums."""

import csv
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder, user_folder


class NotFetched(EarmarkError):
    """A task's recordings are not on this machine yet."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.source = source

    def __str__(self) -> str:
        return f"The recordings of {self.source!r} are not here yet. Get them with: earmark fetch {self.source}"


@dataclass(frozen=True)
class PublicFile:
    name: str  # in the source's folder
    address: str  # OWNER/REPOSITORY/COMMIT/PATH on GitHub
    size: int
    sha256: str


@dataclass(frozen=True)
class Source:
    name: str
    about: str
    credit: list[str]  # with the licences
    repositories: dict[str, str]  # OWNER/REPOSITORY/COMMIT, by a short name
    local: str | None = None  # its place in the folder that EARMARK_REAL_DATA names, if it has one
    needs: str = ""  # anything else that its tasks need
    listed_in: str | None = None  # another source, if the two have the same files
    ingredients: str | None = None  # a subfolder from which the clips are made, and which is then deleted

    @property
    def folder(self) -> Path:
        return user_folder() / "recordings" / self.name

    def rows(self) -> list[dict[str, str]]:
        with (data_folder() / "sources" / f"{self.listed_in or self.name}.csv").open(
            newline="", encoding="utf-8"
        ) as table:
            return list(csv.DictReader(table))

    def files(self) -> list[PublicFile]:
        return [
            PublicFile(row["name"], f"{self.repositories[row['from']]}/{row['path']}", int(row["size"]), row["sha256"])
            for row in self.rows()
        ]

    @property
    def is_complete(self) -> bool:
        """False also where an earlier version fetched fewer files than are listed now."""
        kept = [file for file in self.files() if file.name.partition("/")[0] != self.ingredients]
        return self.folder.is_dir() and all((self.folder / file.name).exists() for file in kept)

    def notice(self) -> list[str]:
        """What a user must be told before the download."""
        files = self.files()
        megabytes = sum(file.size for file in files) / 1e6
        sizes = f"{len(files)} files, {megabytes:.0f} MB, from their publishers on GitHub."
        return list(filter(None, [self.about, *self.credit, sizes, self.needs]))


def source_names() -> list[str]:
    return sorted(path.stem for path in (data_folder() / "sources").glob("*.toml"))


def find_source(name: str) -> Source:
    plain = name.lower().replace("-", "")
    known = next((known for known in source_names() if known.replace("-", "") == plain), None)
    if known is None:
        raise EarmarkError(f"There is nothing named {name!r} to fetch. Choose from {listing(source_names())}.")
    described = tomllib.loads((data_folder() / "sources" / f"{known}.toml").read_text("utf-8"))
    return Source(known, **described)


def source_folder(name: str) -> Path:
    source = find_source(name)
    if source.local and os.environ.get("EARMARK_REAL_DATA"):
        local = Path(os.environ["EARMARK_REAL_DATA"], source.local)
        if local.is_dir():
            return local
    if not source.folder.is_dir():
        raise NotFetched(source.name)
    return source.folder
