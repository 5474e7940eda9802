"""Label tables: Audacity, Raven, DCASE, DESED, AudioSet-strong and plain CSV or TSV."""

import csv
import gc
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.reading.events import Event
from earmark.reading.labels import Labels
from earmark.reading.labels.columns import Columns, from_first_row, from_header
from earmark.reading.labels.times import UNITS, parse_time

SEPARATORS = "\t;|, "  # commas and spaces come last, since they also occur within times and labels
TITLE_ROWS, QUOTED_LINES = 30, 50
MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}
COMMENTS, TOTALS = ("#", "```"), ("total", "totals", "sum")

Row = tuple[int, list[str]]


@contextmanager
def _without_cycle_search() -> Iterator[None]:
    """The garbage collector would walk all the events again and again, a third of the time for a million rows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_cycle_search()
def read_table(text: str, name: str) -> Labels:
    if text.count("\n") > limits.LABEL_ROWS:
        raise EarmarkError(f"{name} has more than the limit of {limits.LABEL_ROWS:,} rows.")
    if not text.strip():
        return {"": []}  # as Audacity saves a track with no labels
    columns, rows = _layout(text, name)
    labels: Labels = {"": []} if columns.clip is None else {}
    reader, selections = _RowReader(columns), set()
    for line, cells in rows:
        where = f"{name}, line {line}"
        event, clip = reader.event(cells, where), _cell(cells, columns.clip)
        if event and not clip and columns.clip is not None:
            raise EarmarkError(f"{where}: the row names no clip.")
        if event and columns.selection is not None:
            if (selection := (clip, _cell(cells, columns.selection), event)) in selections:
                continue
            selections.add(selection)
        if event:
            labels.setdefault(clip, []).append(event)
        elif clip and not reader.is_remark(cells):
            labels.setdefault(clip, [])  # DESED lists a clip with no events this way
    return labels or {"": []}


class _RowReader:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.decimal_mark = ""

    def is_remark(self, cells: list[str]) -> bool:
        """A comment, a total, a row of units, or the header again where two tables were joined."""
        times = [_cell(cells, index).strip("()[]") for index in (self.columns.start, self.columns.end)]
        total = cells[0].casefold() in TOTALS and _cell(cells, self.columns.label) in ("", cells[0])
        comment = cells[0].startswith(COMMENTS) and not any(map(parse_time, times))
        return total or comment or tuple(cells) == self.columns.header or all(UNITS.get(time) == 1 for time in times)

    def event(self, cells: list[str], where: str) -> Event | None:
        columns = self.columns
        first, second, label = _cell(cells, columns.start), _cell(cells, columns.end), _cell(cells, columns.label)
        usual = label and first[:1].isdigit()
        if not usual and (self.is_remark(cells) or {first.lower(), second.lower(), label.lower()} <= MISSING):
            return None
        if columns.header and any(cells[len(columns.header) :]):
            raise EarmarkError(
                f"{where}: {len(cells)} values under {len(columns.header)} column names. "
                "Put quotes around a label or a decimal comma that holds the separator."
            )
        start, end = self._seconds(first, columns.units[0], where), self._seconds(second, columns.units[1], where)
        if columns.end_is_duration:
            end += start
        if columns.file_offset is not None:
            offset = self._seconds(_cell(cells, columns.file_offset), 1.0, where)
            start, end = offset, offset + end - start
        return Event(start, end, label, where)

    def _seconds(self, text: str, unit: float, where: str) -> float:
        if (parsed := parse_time(text, unit)) is None:
            raise EarmarkError(f"{where}: expected a time in seconds, but found {text[:60]!r}.")
        seconds, mark = parsed
        if mark and mark != self.decimal_mark:
            if self.decimal_mark:
                raise EarmarkError(f"{where}: {text!r} has another decimal mark than the times above it. Use one mark.")
            self.decimal_mark = mark
        return seconds


def _layout(text: str, name: str) -> tuple[Columns, Iterator[Row]]:
    """The columns and the rows of data, under the first separator that gives a header or, failing that, two times."""
    for separator in SEPARATORS:
        opening = list(islice(_rows(text, separator, name, multiline=False), TITLE_ROWS))
        for line, cells in opening:
            if sum(parse_time(cell) is not None for cell in cells) > 1:
                break  # the data has begun
            if columns := from_header(cells, f"{name}, line {line}"):
                return columns, _rows(text, separator, name, multiline=True, after=line)
        for index, (line, cells) in enumerate(opening):
            if columns := from_first_row(cells, f"{name}, line {line}"):
                _check_titles(opening[:index], columns, name)
                rows = _rows(text, separator, name, multiline=False, after=line - 1)
                return columns, _with_whole_labels(rows, columns) if separator == " " else rows
    raise EarmarkError(f"{name}: found no start and end times. Give it a header such as: start, end, label.")


def _with_whole_labels(rows: Iterator[Row], columns: Columns) -> Iterator[Row]:
    """Where spaces separate, all the words after the times are the label."""
    return ((line, [*cells[: columns.end + 1], " ".join(cells[columns.end + 1 :])]) for line, cells in rows)


def _check_titles(titles: list[Row], columns: Columns, name: str) -> None:
    """A row above the data that fills the time columns is a broken row or an unknown header, not a title."""
    for line, cells in titles:
        first, second = _cell(cells, columns.start), _cell(cells, columns.end)
        if parse_time(second) or (not cells[0].startswith(COMMENTS) and (parse_time(first) or (first and second))):
            raise EarmarkError(
                f"{name}, line {line}: {first[:40]!r} and {second[:40]!r} are neither times nor known column names. "
                "Name the columns start, end and label."
            )


def _rows(text: str, separator: str, name: str, *, multiline: bool, after: int = 0) -> Iterator[Row]:
    """A quoted value may span lines only under a header: Audacity, which writes none, does not escape quotes."""
    lines = islice(enumerate(io.StringIO(text, newline=None), 1), after, None)
    for number, line in lines:
        if '"' in line or separator == " ":
            further = (more for _, more in islice(lines, QUOTED_LINES * multiline))
            try:
                cells = next(csv.reader(chain([line.strip(" ")], further), delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise EarmarkError(f"{name}, line {number}: {error}.") from error
            if separator != " " and any(re.search(rf"\n.*\d\s*\{separator}\s*\d", cell) for cell in cells):
                raise EarmarkError(f"{name}, line {number}: a quotation mark is not closed, so it swallows other rows.")
        else:
            cells = line.split(separator)
        cells = [cell.strip() for cell in cells]
        if any(cells) and cells[0] != "\\":  # Audacity's frequency ranges
            yield number, cells


def _cell(cells: list[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""
