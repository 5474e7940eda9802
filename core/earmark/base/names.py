"""Comparing and showing the names that users give to files, labels and classes."""

import re
import unicodedata

UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
SPECIES = re.compile("[A-Z][a-z]+( [a-z-]+){1,2}")
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Make text that holds a file's name fit for UTF-8.

    Python keeps each byte of a name that is not UTF-8 as a lone surrogate, which no file or page can hold. Such names
    are nearly always Latin-1, so they are shown as that.
    """
    return UNDECODED_BYTE.sub(lambda match: chr(ord(match[0]) - 0xDC00), text)


def drawable(text: str) -> str:
    """Without control characters, which no font has and XML forbids."""
    return CONTROL_CHARACTER.sub(" ", printable(text))


def not_a_formula(cell: object) -> object:
    """For CSV: a spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def name_forms(name: str) -> tuple[str, ...]:
    """A class's name; and both its halves, where it is a scientific and a common name as BirdNET joins them."""
    halves = name.split("_")
    return (name, *halves) if len(halves) == 2 and (SPECIES.fullmatch(halves[0]) or halves[0] == halves[1]) else (name,)


def short_name(name: str) -> str:
    """For where there is little room."""
    return name_forms(name)[-1]


def same_name(first: str, second: str) -> bool:
    return first == second or folded(first) == folded(second)


def folded(name: str) -> str:
    """Drop the differences that a reader would not see as another name: case, width, a closing full stop."""
    if len(name.strip()) == 1:
        return name.strip()  # the phones "S" and "s" are not one label
    return unicodedata.normalize("NFKC", name).casefold().strip().removesuffix(".")
