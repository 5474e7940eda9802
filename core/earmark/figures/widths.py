"""The widths of printed figures and tables."""

from earmark.base.errors import EarmarkError, listing

COLUMN_INCHES = {"one": 3.3, "two": 6.9}


def column_inches(width: str) -> float:
    if width not in COLUMN_INCHES:
        raise EarmarkError(f"Unknown width {width!r}. Choose {listing(COLUMN_INCHES)} (columns).")
    return COLUMN_INCHES[width]
