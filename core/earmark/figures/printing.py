"""What all printed figures share: column widths, type, and saving with a record of how they were made."""

import io
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from earmark.base.names import drawable
from earmark.figures.widths import column_inches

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


def printed(
    draw: Callable[[float], Iterable[Figure]], width: str, kind: str, record: str = "", dpi: int = 300
) -> bytes:
    """`draw` takes the width in inches, and gives the pages. Only a PDF may have several."""
    buffer = io.BytesIO()
    with print_style():
        figures = map(with_drawable_text, draw(column_inches(width)))
        if kind != "pdf":
            [figure] = figures
            figure.savefig(buffer, format=kind, dpi=dpi, metadata={"Description": record})
            return buffer.getvalue()
        with PdfPages(buffer, metadata={"Subject": record}) as pages:
            for figure in figures:
                pages.savefig(figure, dpi=dpi)
    return buffer.getvalue()


def with_drawable_text(figure: Figure) -> Figure:
    for text in figure.findobj(Text):
        text.set_text(drawable(text.get_text()))
    return figure


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in FURTHER_FONTS if name in installed)]
