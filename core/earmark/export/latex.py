"""A table in LaTeX that compiles with any engine, needs only booktabs, and is exactly as wide as asked."""

import math
import re
import unicodedata

from earmark.base.names import drawable

POINTS_PER_INCH = 72.27
FONT_POINTS, CHARACTER_POINTS, GAP_POINTS = 7, 4.1, 3  # a digit at that size, and the space between two columns
LABEL_SHARE = 0.24  # of the width, at least
LINES_PER_TABLE = 60  # a tabular cannot break across pages
LONGEST_UNBROKEN = 6

ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}", "−": "$-$"},
}
# What pdfLaTeX can set with no further package, beside the letters that have one of these accents.
SAFE = "ßæøœłÆØŒŁ‘’“”–—…·×°±§¡¿"
SAFE_ACCENTED = "àáâãäåçèéêëìíîïñòóôõöùúûüýÿčďěňřšťůžćńśźżőűğşăţ"
FALLBACK = r"\def\EarmarkChar#1#2{\ifdefined\Umathchar#1\else{[}U+#2]\fi}"


def escaped(text: str) -> str:
    """Long words get places to break at. A character that pdfLaTeX lacks shows there as its code."""
    words = []
    for word in unicodedata.normalize("NFC", drawable(text)).split():
        pieces = [word] if len(word) <= 2 * LONGEST_UNBROKEN else re.findall(f".{{1,{LONGEST_UNBROKEN}}}", word)
        words.append(r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces))
    return " ".join(words)


def _character(character: str) -> str:
    if character in ESCAPES:
        return ESCAPES[character]
    if character.isascii() or character in SAFE + SAFE_ACCENTED + SAFE_ACCENTED.upper():
        return character
    return rf"\EarmarkChar{{{character}}}{{{ord(character):04X}}}\allowbreak{{}}"


def latex_table(
    *,
    label_heading: str,
    labels: list[str],
    columns: dict[str, list[list[str]]],
    notes: list[str],
    foot: str,
    inches: float,
    comment: str,
) -> str:
    """Each cell of `columns` is a few lines of figures. Columns that do not fit abreast follow in further blocks."""
    whole = inches * POINTS_PER_INCH - 0.1
    widest = max(len(line) for cells in columns.values() for cell in cells for line in cell)
    column_points = max(widest, 5) * CHARACTER_POINTS + GAP_POINTS
    blocks = math.ceil(len(columns) / max(int(whole * (1 - LABEL_SHARE) / column_points), 1))
    abreast = math.ceil(len(columns) / blocks)
    column_points = max(column_points, min(whole * 0.65 / abreast, 60))
    layout = _Layout(whole, column_points, abreast)
    names = list(columns)
    for first in range(0, len(names), abreast):
        shown = names[first : first + abreast]
        layout.begin_block(escaped(label_heading), [escaped(name).replace("-", r"-\allowbreak{}") for name in shown])
        for row, label in enumerate(labels):
            cells = [r"\par ".join(map(_figure, columns[name][row])) for name in shown]
            layout.add_row(label, cells, notes[row] if first == 0 else "")
    return "\n".join(
        [
            *(f"% {line}" for line in comment.replace("^^", "^ ^").splitlines()),  # TeX reads ^^M as a line end
            r"% Needs \usepackage{booktabs}. For non-Latin text, use XeLaTeX or LuaLaTeX with a font that has it.",
            rf"{{\fontsize{{{FONT_POINTS}}}{{{FONT_POINTS + 2}}}\selectfont\setlength{{\tabcolsep}}{{0pt}}{FALLBACK}%",
            *layout.finished(foot),
            "}%\n",
        ]
    )


def _figure(text: str) -> str:
    signed = text.replace("-", "$-$").replace("–", "--").replace(" ", r"\,")
    return rf"\mbox{{{signed}}}"


class _Layout:
    def __init__(self, whole: float, column: float, abreast: int) -> None:
        self.whole, self.column, self.abreast = whole, column, abreast
        self.label = whole - column * abreast
        self.lines: list[str] = []
        self.heading, self.filled = "", 0

    def begin_block(self, label_heading: str, headings: list[str]) -> None:
        self.heading = self._row(label_heading, headings)
        if not self.lines:
            self._open()
        else:
            self.lines += [r"\midrule", self.heading, r"\midrule"]
            self.filled += 3

    def add_row(self, label: str, cells: list[str], note: str) -> None:
        height = max(_line_count(label, self.label), 2) + _line_count(note, self.whole)
        if self.filled > 3 and self.filled + height > LINES_PER_TABLE:
            self.lines += [r"\bottomrule", r"\end{tabular}\par"]
            self._open()
        self.lines.append(self._row(escaped(label), cells))
        if note:
            self.lines.append(self._across(rf"\itshape {escaped(note)}") + r"\addlinespace[2pt]")
        self.filled += height

    def finished(self, foot: str) -> list[str]:
        return [*self.lines, r"\bottomrule", *([self._across(escaped(foot))] if foot else []), r"\end{tabular}%"]

    def _open(self) -> None:
        specification = f"p{{{self.label:.2f}pt}}" + f"p{{{self.column:.2f}pt}}" * self.abreast
        self.lines += [rf"\noindent\begin{{tabular}}{{{specification}}}%", r"\toprule", self.heading, r"\midrule"]
        self.filled = 3

    def _row(self, label: str, cells: list[str]) -> str:
        aligned = [r"\raggedleft " + cell for cell in cells]
        return " & ".join([rf"\raggedright {label}", *aligned]) + r"\tabularnewline"

    def _across(self, text: str) -> str:
        width = f"p{{{self.whole - 0.1:.2f}pt}}"
        return rf"\multicolumn{{{self.abreast + 1}}}{{{width}}}{{\raggedright {text}}}\tabularnewline"


def _line_count(text: str, points: float) -> int:
    width = sum(1 if character.isascii() else 8 for character in text) * CHARACTER_POINTS  # [U+97F3] is that long
    return math.ceil(width / points)
