"""What all printed figures share: column widths, type, and saving with a record of how they were made."""

import io
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from earmark.base.errors import EarmarkError, listing

COLUMN_INCHES = {"one": 3.3, "two": 6.9}
# For scripts that DejaVu Sans lacks, whichever of these the machine has.
FURTHER_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Yu Gothic",
    "Malgun Gothic", "Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI",
)  # fmt: skip
_drawing = threading.RLock()  # matplotlib's settings are global, and the app serves many tabs
logging.getLogger("fontTools").setLevel(logging.ERROR)


@contextmanager
def print_style() -> Iterator[None]:
    """Draw and save within this."""
    style: Any = {
        "font.family": _fonts(),
        **dict.fromkeys(("font.size", "axes.titlesize", "axes.labelsize", "legend.fontsize"), 7),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), 6.5),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.5),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right"), False),
        "figure.titlesize": 8,
        "text.parse_math": False,  # a file name with two dollar signs is no formula
        "text.usetex": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }
    with _drawing, matplotlib.rc_context(style):
        yield


def printed(draw: Callable[[float], Figure], width: str, kind: str, record: str = "", dpi: int = 300) -> bytes:
    """`draw` takes the width in inches."""
    if width not in COLUMN_INCHES:
        raise EarmarkError(f"Unknown width {width!r}. Choose {listing(COLUMN_INCHES)} (columns).")
    buffer, metadata = io.BytesIO(), {"Subject" if kind == "pdf" else "Description": record}
    with print_style():
        draw(COLUMN_INCHES[width]).savefig(buffer, format=kind, dpi=dpi, metadata=metadata)
    return buffer.getvalue()


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in FURTHER_FONTS if name in installed)]
