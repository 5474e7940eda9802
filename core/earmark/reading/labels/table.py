"""A label file's text as a table: its separator, its header, and its rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.reading.labels.headings import Heading, time_columns
from earmark.reading.labels.matching import is_audio_name
from earmark.reading.labels.times import UNITS, parse_time

SEPARATORS = "\t;|, "  # commas and spaces come last, since they also occur within times and labels
TITLE_ROWS, QUOTED_LINES = 30, 50
COMMENTS, TOTALS = ("#", "```"), ("total", "totals", "sum")
FREQUENCY_ROW = "\\"  # Audacity writes an event's frequency range on the line below it

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass
class Table:
    name: str
    header: list[str]  # made up, if the file has none
    rows: Callable[[], Iterator[Row]]
    has_header: bool = True
    row_word: str = "line"

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading.of(cell) for cell in self.header]

    @cached_property
    def times(self) -> tuple[int, int]:
        """The columns of the start, and of the end or duration."""
        found = time_columns(self.headings)
        if found is None:
            raise EarmarkError(f"{self.name}: found no start and end times. Give it the keys start, end and label.")
        return found

    @cached_property
    def values(self) -> list[set[str]]:
        """Each column's distinct values over the rows that have a start time; none for the times themselves."""
        values: list[set[str]] = [set() for _ in self.header]
        others = [index for index in range(len(values)) if index not in self.times]
        for _, cells in self.rows():
            if parse_time(cell(cells, self.times[0])) and not self.is_remark(cells):
                for index in others:
                    values[index].add(cell(cells, index))
        return [column - {""} for column in values]

    def is_remark(self, cells: list[str]) -> bool:
        """A comment, a total, a row of units, or the header again where two tables were joined."""
        times = [cell(cells, index).strip("()[]") for index in self.times]
        if all(map(parse_time, times)):
            first_is_label = self.headings[0].is_label
            return cells[0].casefold() in TOTALS and not any(cells[1 + max(self.times) :]) and not first_is_label
        is_comment = cells[0].startswith(COMMENTS) and not any(map(parse_time, times))
        is_units = all(UNITS.get(time) == 1 for time in times)
        return is_comment or is_units or cells[0].casefold() in TOTALS or cells == self.header


def cell(cells: list[str], index: int | None) -> str:
    if index is None or index >= len(cells):
        return ""
    return cells[index]


def parse_table(text: str, name: str) -> Table:
    """Take the first separator that gives a header or, failing that, two times."""
    if text.count("\n") > limits.LABEL_ROWS:
        raise EarmarkError(f"{name} has more than the limit of {limits.LABEL_ROWS:,} rows.")
    for separator in SEPARATORS:
        rows = partial(_rows, text, separator, name)
        opening = list(islice(rows(multiline=False), TITLE_ROWS))
        for line, cells in opening:
            if sum(parse_time(each) is not None for each in cells) > 1:
                break  # the data has begun
            if time_columns([Heading.of(each) for each in cells]):
                return Table(name, cells, partial(rows, multiline=True, after=line))
        for index, (line, cells) in enumerate(opening):
            header = _made_up_header(cells, f"{name}, line {line}")
            if not header:
                continue
            _check_titles(opening[:index], header.index("start"), name)
            most_cells = None
            if separator == " " and header[-1] != "end":
                most_cells = header.index("end") + 2  # all the words after the times are the label
            data = partial(rows, multiline=False, after=line - 1, most_cells=most_cells)
            return Table(name, header[:most_cells], data, has_header=False)
    raise EarmarkError(f"{name}: found no start and end times. Give it a header such as: start, end, label.")


def _made_up_header(cells: list[str], where: str) -> list[str] | None:
    """For a first row of [clip, …] start, end [, label, …], as Audacity and DCASE write; or of label, start, end."""
    timed = [parse_time(each) is not None for each in cells] + [False, False]
    start = next((index for index in range(len(cells)) if timed[index] and timed[index + 1]), None)
    if start is None or cells[0] == FREQUENCY_ROW:
        return None
    if timed[start + 2] and any(cells[start + 3 :]):
        raise EarmarkError(f"{where}: cannot tell which numbers are the times. Add a header: start, end, label.")
    header = [f"column {number}" for number in range(1, len(cells) + 1)]
    header[start : start + 2] = "start", "end"
    if not any(cells[:start]) or any(cells[start + 2 :]) or is_audio_name(cells[0]):
        header[start + 2 : start + 3] = ["label"]
        if any(cells[:start]):
            header[0] = "file"
    return header


def _check_titles(titles: list[Row], start: int, name: str) -> None:
    """A row above the data that fills the time columns is a broken row or an unknown header, not a title."""
    for line, cells in titles:
        first, second = cell(cells, start), cell(cells, start + 1)
        if parse_time(second) or (not cells[0].startswith(COMMENTS) and (parse_time(first) or (first and second))):
            raise EarmarkError(
                f"{name}, line {line}: {first[:40]!r} and {second[:40]!r} are neither times nor known column names. "
                "Name the columns start, end and label."
            )


def _rows(
    text: str, separator: str, name: str, *, multiline: bool, after: int = 0, most_cells: int | None = None
) -> Iterator[Row]:
    """A quoted value may span lines only under a header: Audacity, which writes none, does not escape quotes."""
    lines = islice(enumerate(io.StringIO(text, newline=None), 1), after, None)
    for number, line in lines:
        if '"' in line or separator == " ":
            further = (more for _, more in islice(lines, QUOTED_LINES * multiline))
            try:
                cells = next(csv.reader(chain([line.strip(" ")], further), delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise EarmarkError(f"{name}, line {number}: {error}.") from error
            if separator != " " and any(re.search(rf"\n.*\d\s*\{separator}\s*\d", each) for each in cells):
                raise EarmarkError(f"{name}, line {number}: a quotation mark is not closed, so it swallows other rows.")
        else:
            cells = line.split(separator)
        if most_cells:
            cells[most_cells - 1 :] = [" ".join(cells[most_cells - 1 :])]
        cells = [each.strip() for each in cells]
        if any(cells):
            yield number, cells
