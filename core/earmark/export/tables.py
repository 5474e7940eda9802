"""Tables as CSV and LaTeX, with users' text kept as text."""

import pandas as pd

from earmark.export.record import Record
from earmark.scoring.formatting import metric_digits, metric_name
from earmark.scoring.metrics import ANY_FF

TABLE_FORMATS = ("csv", "tex")
FORMULA_STARTS = ("=", "+", "-", "@")
LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    }
)


def table_bytes(table: pd.DataFrame, kind: str, record: Record, metric: str = "") -> bytes:
    """Columns of numbers are named by their metric's id; or they all hold the one `metric`."""
    digits = [metric_digits(metric or column) for column in table]
    table = table.rename(columns=lambda column: metric_name(column) if column in ("auc", *ANY_FF) else column)
    if kind == "csv":
        return _csv(table, record).encode("utf-8-sig")  # the byte-order mark lets Excel read non-Latin letters
    return _latex(table, record, digits).encode()


def _csv(table: pd.DataFrame, record: Record) -> str:
    """The record is a last column, filled in the first row: comment lines would trip most readers."""
    safe = table.map(
        lambda cell: f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
    )
    safe["made_with"] = [str(record).replace("\n", " | ") if row == 0 else "" for row in range(len(safe))]
    return safe.to_csv(index=False, lineterminator="\n")


def _latex(table: pd.DataFrame, record: Record, digits: list[int]) -> str:
    numeric = [pd.api.types.is_numeric_dtype(table[column]) for column in table]

    def row(cells: list[object]) -> str:
        return " & ".join(map(_latex_cell, cells, digits)) + r" \\"

    return "\n".join(
        [
            *(f"% {line}" for line in str(record).replace("^^", "^ ^").splitlines()),  # TeX reads ^^M as a line end
            r"% Needs \usepackage{booktabs}; for non-Latin text, XeLaTeX or LuaLaTeX with a font that has it.",
            r"\begin{tabular}{" + "".join("r" if is_number else "l" for is_number in numeric) + "}",
            r"\toprule",
            row(list(table.columns)),
            r"\midrule",
            *map(row, table.to_numpy(object).tolist()),
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def _latex_cell(cell: object, digits: int) -> str:
    if isinstance(cell, float):
        return "--" if pd.isna(cell) else f"${cell:.{digits}f}$"
    return " ".join(str(cell).split()).translate(LATEX)
