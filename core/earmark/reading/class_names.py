"""A model's class names: from a text file with one on each line, or from a table."""

import csv
from pathlib import Path

from earmark.base import limits
from earmark.base.errors import EarmarkError, listing
from earmark.base.storage import read_bytes
from earmark.base.text import decode_own_format
from earmark.reading.labels.headings import Heading

TABLE_SUFFIXES = (".csv", ".tsv")
NAME_COLUMNS = ("displayname", "classname", "commonname", "name", "label", "class", "category", "species")
INDEX_COLUMNS = ("index", "idx", "classindex", "classid", "id", "target")
TITLE_ROWS = 5


def read_class_names(path: Path) -> tuple[str, ...]:
    """In the order of the model's columns: that of the lines, unless a table numbers its rows."""
    text = decode_own_format(read_bytes(path, limits.SMALL_FILE_BYTES), str(path))
    lines = [line.strip() for line in text.splitlines() if line.strip(" \t,;")]
    if not lines:
        raise EarmarkError(f"{path} holds no class names.")
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return tuple(lines)
    # The separator is the one that parts the rows most evenly: names may hold the others.
    tables = [[list(map(str.strip, row)) for row in csv.reader(lines, delimiter=mark)] for mark in "\t;,"]
    return _names_in(max(tables, key=lambda rows: min(map(len, rows[len(rows) // 2 :]))), path)


def _names_in(rows: list[list[str]], path: Path) -> tuple[str, ...]:
    for place, row in enumerate(rows[:TITLE_ROWS]):
        header = [Heading.of(cell).name for cell in row]
        name = next((header.index(name) for name in NAME_COLUMNS if name in header), None)
        if name is not None:
            index = next((header.index(name) for name in INDEX_COLUMNS if name in header), None)
            return _in_order(rows[place + 1 :], name, index, path)
    if all(len(row) == 1 for row in rows):
        return tuple(row[0] for row in rows)
    if all(len(row) == 2 and row[0].isdecimal() for row in rows):
        return _in_order(rows, 1, 0, path)
    raise EarmarkError(f"{path}: it is unclear which of {listing(rows[0])} holds the names. Head that column `name`.")


def _in_order(rows: list[list[str]], name: int, index: int | None, path: Path) -> tuple[str, ...]:
    if any(len(row) <= max(name, index or 0) or not row[name] for row in rows):
        raise EarmarkError(f"{path} has a row without a name.")
    if index is None or not all(row[index].isdecimal() for row in rows):
        return tuple(row[name] for row in rows)
    numbered = sorted({(int(row[index]), row[name]) for row in rows})
    if [number - numbered[0][0] for number, _ in numbered] != list(range(len(numbered))):
        raise EarmarkError(f"{path}: the classes' numbers have a gap, or one number has two names.")
    return tuple(name for _, name in numbered)
