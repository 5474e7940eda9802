"""Tables as CSV and LaTeX, with users' text kept as text."""

from dataclasses import dataclass, field
from itertools import zip_longest

import pandas as pd

from earmark.base.names import not_a_formula
from earmark.export.latex import latex_table
from earmark.export.record import Record
from earmark.figures.widths import column_inches
from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.metrics import ANY_FF, STUDY_METRICS

TABLE_FORMATS = ("csv", "tex")


@dataclass(frozen=True)
class Table:
    labels: pd.DataFrame  # the text that tells the rows apart
    numbers: pd.DataFrame  # columns are named by their metric's id; or they all hold the one `metric`
    metric: str = ""
    intervals: tuple[pd.DataFrame, pd.DataFrame] | None = None  # low and high, like `numbers`
    notes: list[str] = field(default_factory=list)  # for each row
    proofs: list[str] = field(default_factory=list)  # a sentence for each row
    totals: dict[str, float | None] = field(default_factory=dict)  # figures for the table as a whole
    foot: str = ""  # for print


def table_bytes(table: Table, kind: str, width: str, record: Record) -> bytes:
    inches = column_inches(width)
    if kind == "csv":
        return _csv(table, record).encode("utf-8-sig")  # the byte-order mark lets Excel read non-Latin letters
    return _latex(table, inches, record).encode()


def _heading(column: str) -> str:
    return metric_name(column) if column in (*STUDY_METRICS, *ANY_FF) else column


def _csv(table: Table, record: Record) -> str:
    """The record is a last column, filled in the first row: comment lines would trip most readers."""
    parts = [table.labels, table.numbers.rename(columns=_heading)]
    for bound, values in zip(("low", "high"), table.intervals or (), strict=False):
        parts.append(values.rename(columns=_heading).add_suffix(f" {bound}"))
    whole = pd.concat([part.reset_index(drop=True) for part in parts], axis=1).assign(**table.totals)
    if any(table.proofs):
        whole["proof"] = table.proofs
    if any(table.notes):
        whole["note"] = table.notes
    safe = whole.map(not_a_formula).rename(columns=not_a_formula)
    safe["made_with"] = [str(record).replace("\n", " | ")] + [""] * (len(safe) - 1)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _latex(table: Table, inches: float, record: Record) -> str:
    def cell(row: int, column: str) -> list[str]:
        metric = table.metric or column
        value = table.numbers[column].iloc[row]
        lines = [str(value) if table.numbers[column].dtype.kind == "i" else format_metric(metric, value)]
        if table.intervals and not pd.isna(table.intervals[0][column].iloc[row]):
            low, high = (format_metric(metric, bounds[column].iloc[row], brief=True) for bounds in table.intervals)
            lines.append(f"({low}, {high})")
        return lines

    rows = range(len(table.numbers))
    foot = [f"{name}: {format_metric(name, value)}." for name, value in table.totals.items()]
    if table.foot:
        foot.append(table.foot)
    if table.intervals:
        foot.append("Means over the clips, with 95 % intervals.")
    return latex_table(
        label_heading=", ".join(table.labels),
        labels=[", ".join(map(str, row)) for row in table.labels.itertuples(index=False)],
        columns={_heading(column): [cell(row, column) for row in rows] for column in table.numbers},
        notes=[" ".join(filter(None, texts)) for _, *texts in zip_longest(rows, table.proofs, table.notes)],
        foot=" ".join(foot),
        inches=inches,
        comment=str(record),
    )
