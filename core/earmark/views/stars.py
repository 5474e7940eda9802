"""Starred examples, kept in one JSON file. Every change rereads it under a lock, so tabs cannot undo each other."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.folders import user_folder
from earmark.base.storage import first_problem, read_bytes, within_limit, write_atomically
from earmark.base.text import decode_own_format
from earmark.views.snapshot import Snapshot
from earmark.views.view import View


class Star(NamedTuple):
    note: str = ""
    snapshot: Snapshot | None = None  # None before format 3

    def joined(self, other: Star) -> Star:
        """Both notes, and the numbers that were starred first."""
        return Star(both_notes(self.note, other.note), self.snapshot or other.snapshot)


Stars = dict[View, Star]


class _Star(BaseModel):
    model_config = ConfigDict(extra="forbid")

    view: View
    note: str = ""  # joined notes may be longer than one can type
    snapshot: Snapshot | None = None


class _StarFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1, 2, 3]  # 2 adds views with an `explainer`, and 3 adds snapshots
    stars: list[_Star]


def stars_path() -> Path:
    return user_folder() / "stars.json"


def read_stars(path: Path | None = None) -> Stars:
    """A file of stars; by default the user's own, which need not exist yet."""
    if path is None and not stars_path().exists():
        return {}
    path = path or stars_path()
    return parse_stars(read_bytes(path, limits.SMALL_FILE_BYTES), str(path))


def parse_stars(data: bytes, name: str) -> Stars:
    try:
        file = _StarFile.model_validate_json(decode_own_format(within_limit(data, name, limits.SMALL_FILE_BYTES), name))
    except ValidationError as error:
        raise EarmarkError(
            f"{name} is not a whole file of stars, or is from a newer Earmark ({first_problem(error)}). "
            "It was left as it is: mend it, or move it away."
        ) from error
    stars: Stars = {}
    for star in file.stars:
        stars[star.view] = stars.get(star.view, Star()).joined(Star(star.note, star.snapshot))
    return stars


def dump_stars(stars: Stars) -> bytes:
    entries = [_Star(view=view, note=star.note, snapshot=star.snapshot) for view, star in stars.items()]
    lines = ",\n".join(entry.model_dump_json(exclude_none=True) for entry in entries)
    data = f'{{"format": 3, "stars": [\n{lines}\n]}}'.encode()  # a line for each star, not for each number
    return within_limit(data, "The file of stars", limits.SMALL_FILE_BYTES)


def both_notes(first: str, second: str) -> str:
    """Each note word for word, unless the other holds all its lines already."""
    if not second or f"\n{second}\n" in f"\n{first}\n":
        return first
    if not first or f"\n{first}\n" in f"\n{second}\n":
        return second
    return f"{first}\n{second}"


def save_star(view: View, note: str, replacing: str | None = None, snapshot: Snapshot | None = None) -> None:
    """`replacing` is the note that the user began with. If another tab has changed it since, both are kept.

    A star that has numbers keeps them.
    """

    def saved(stars: Stars) -> Stars:
        stored = stars.get(view, Star())
        if replacing in (None, stored.note):
            stored = stored._replace(note="")
        return stars | {view: stored.joined(Star(note, snapshot))}

    _change(saved)


def update_star(view: View, snapshot: Snapshot) -> None:
    """Replace its numbers."""
    _change(lambda stars: stars | {view: stars.get(view, Star())._replace(snapshot=snapshot)})


def remove_star(view: View) -> None:
    _change(lambda stars: {kept: star for kept, star in stars.items() if kept != view})


def add_stars(added: Stars) -> None:
    """Where a view is starred already, both notes are kept."""
    _change(lambda stars: stars | {view: stars.get(view, Star()).joined(star) for view, star in added.items()})


def order_stars(order: list[View]) -> None:
    """Put these first, in this order."""
    _change(lambda stars: {view: stars[view] for view in [*order, *stars] if view in stars})


def _change(change: Callable[[Stars], Stars]) -> None:
    path = stars_path()
    try:
        with FileLock(path.with_suffix(".lock"), timeout=10):
            write_atomically(path, dump_stars(change(read_stars())))
    except OSError as error:
        raise EarmarkError(f"Cannot save stars in {path.parent}: {error.strerror or error}.") from error
