"""A table's rows as events: Audacity, Raven, Audition, BirdNET, DCASE, DESED, AudioSet and plain CSV or TSV."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from earmark.base.errors import EarmarkError
from earmark.reading.events import Event
from earmark.reading.labels import LabelOptions, Labels, NamesClip
from earmark.reading.labels.columns import ABSENT, PRESENT, Columns, find_columns
from earmark.reading.labels.headings import HERTZ, find_column
from earmark.reading.labels.table import FREQUENCY_ROW, Table, cell
from earmark.reading.labels.times import UNITS, TimeReader, parse_time

MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}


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
def table_labels(table: Table, options: LabelOptions, names_clip: NamesClip) -> Labels:
    reader = _RowReader(table, find_columns(table, options, names_clip))
    try:
        for line, cells in table.rows():
            reader.read(cells, f"{table.name}, {table.row_word} {line}")
    finally:
        reader.times.check_marks()  # a misread mark is the cause, if it has also put an end before its start
    return reader.finish()


class _RowReader:
    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self.columns = table, columns
        self.labels: Labels = {"": []} if columns.clip is None else {}
        self.latest: list[Event] = []  # the list that the last row's event joined
        self.times = TimeReader()
        self.start, self.end = table.times
        self.start_unit, self.end_unit = (UNITS.get(table.headings[index].unit, 1.0) for index in table.times)
        self.end_is_duration = table.headings[self.end].is_a("duration")
        self.low, self.high, self.selection, self.time_format = (
            find_column(table.headings, role) for role in ("low", "high", "selection", "time format")
        )
        self.sequence = None if columns.clip is None or self.selection is None else _RavenSequence(table, self.times)
        self.selections: set[object] = set()

    def read(self, cells: list[str], where: str) -> None:
        if cells[0] == FREQUENCY_ROW:
            if self.latest:
                low, high = (_hertz(cell(cells, index), "", where) for index in (1, 2))
                self.latest[-1] = replace(self.latest[-1], low=low, high=high)
            return
        first, second = cell(cells, self.start), cell(cells, self.end)
        clip, label = cell(cells, self.columns.clip), cell(cells, self.columns.label)
        is_usual = label and first[:1].isdigit()
        if not is_usual and self.table.is_remark(cells):
            return
        if not is_usual and {first.lower(), second.lower(), label.lower()} <= MISSING:
            if clip:
                self.labels.setdefault(clip, [])  # DESED lists a clip with no events this way
            return
        self._check(cells, clip, where)
        start = self.times.seconds(first, self.start_unit, where)
        end = self.times.seconds(second, self.end_unit, where)
        if self.end_is_duration:
            end += start
        self.latest = self.labels.setdefault(clip, [])
        if self.selection is not None:  # Raven repeats a selection for each view
            selection = (clip, cell(cells, self.selection), start, end, label)
            if selection in self.selections:
                return
            self.selections.add(selection)
        details = self._details(cells, label, where)
        for name in self._labels_present(cells, label, where):
            event = Event(start, end, name, origin=where, **details)
            self.latest.append(self.sequence.placed(event, clip, cells) if self.sequence else event)

    def finish(self) -> Labels:
        if self.sequence:
            self.sequence.complete(self.labels)
        return self.labels or {"": []}

    def _check(self, cells: list[str], clip: str, where: str) -> None:
        width = len(self.table.header)
        if len(cells) > width and self.table.has_header and any(cells[width:]):
            raise EarmarkError(
                f"{where}: {len(cells)} values under {width} column names. "
                "Put quotes around a label or a decimal comma that holds the separator."
            )
        if not clip and self.columns.clip is not None:
            raise EarmarkError(f"{where}: the row names no clip.")
        if self.time_format is not None and cell(cells, self.time_format).casefold() != "decimal":
            raise EarmarkError(f"{where}: the time format is {cell(cells, self.time_format)!r}. Export it as decimal.")

    def _details(self, cells: list[str], label: str, where: str) -> dict:
        """The keywords of an Event that only some tables give."""
        details: dict[str, object] = {}
        for bound, index in (("low", self.low), ("high", self.high)):
            if index is not None and index != self.columns.label and index not in self.columns.classes:
                details[bound] = _hertz(cell(cells, index), self.table.headings[index].unit, where)
        if self.columns.aliases:
            names = [cell(cells, index) for index in self.columns.aliases if cell(cells, index)]
            details["aliases"] = (*names, *(f"{name}_{label}" for name in names))  # as BirdNET names its classes
        return details

    def _labels_present(self, cells: list[str], label: str, where: str) -> list[str]:
        if self.columns.classes:
            marked = [index for index in self.columns.classes if cell(cells, index).casefold() in PRESENT]
            return [self.table.header[index] for index in marked]
        if self.columns.present is None:
            return [label]
        said = cell(cells, self.columns.present)
        if said.casefold() not in PRESENT | ABSENT:
            column = self.table.header[self.columns.present]
            raise EarmarkError(f"{where}: {column!r} must say yes or no, but says {said[:40]!r}.")
        return [label] if said.casefold() in PRESENT else []


class _RavenSequence:
    """Raven's times run on across the files of a sequence. Its File Offset is the start within one."""

    def __init__(self, table: Table, times: TimeReader) -> None:
        self.name, self.times = table.name, times
        self.offset, self.end_file = (find_column(table.headings, role) for role in ("file offset", "end file"))
        self.file_starts: dict[str, float] = {}
        self.crossing: list[tuple[str, Event]] = []

    def placed(self, event: Event, clip: str, cells: list[str]) -> Event:
        """The event on its first file's clock."""
        if self.offset is None:
            return event
        offset = self.times.seconds(cell(cells, self.offset), 1.0, event.origin)
        self.file_starts[_file_name(clip)] = event.start - offset
        last_file = _file_name(cell(cells, self.end_file) or clip)
        runs_on = last_file != _file_name(clip)
        if runs_on:
            self.crossing.append((last_file, event))
        return replace(event, start=offset, end=offset + event.end - event.start, runs_on=runs_on)

    def complete(self, labels: Labels) -> None:
        """Give each file the end of an event that began in the file before."""
        clips = {_file_name(clip): clip for clip in labels}
        for file, event in self.crossing:
            if file in self.file_starts:
                labels[clips[file]].insert(0, replace(event, start=0.0, end=event.end - self.file_starts[file]))
        starts = [[event.start for event in events] for events in labels.values() if events]
        runs_across = len(starts) > 1 and all(max(before) < min(after) for before, after in pairwise(starts))
        if self.offset is None and runs_across:
            raise EarmarkError(
                f"{self.name}: the times seem to run on from one file to the next. Add Raven's File Offset column."
            )


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _hertz(text: str, unit: str, where: str) -> float | None:
    """None where no bound is given; Audacity then writes -1."""
    if text.lower() in MISSING:
        return None
    parsed = parse_time(text.lower().removesuffix("hz"))
    if parsed is None:
        raise EarmarkError(f"{where}: expected a frequency in Hz, but found {text[:60]!r}.")
    return parsed[0] * HERTZ.get(unit, 1.0) if parsed[0] >= 0 else None
