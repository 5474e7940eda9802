"""Which columns of a label table hold what: from its header or, without one, from its first row."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath

from earmark.base.errors import EarmarkError, listing
from earmark.reading.audio import READERS
from earmark.reading.labels.times import UNITS, parse_time

# In order of preference. Letter case, spaces, punctuation and a trailing unit are dropped before matching.
NAMES = {
    "start": "start starttime begintime onset onsettime begin timestart tstart tmin xmin from time",
    "end": "end endtime offset offsettime stop stoptime timeend tend tmax xmax to finish",
    "duration": "duration length dur deltatime",
    "label": "label eventlabel labels annotation event class classname soundeventrecording species word text category "
    "tag type description",
    "clip": "filename file clip segmentid beginfile beginpath audio audiofile audiofilename path filepath fname "
    "recording wav clipid clipname fileid ytid",
    "selection": "selection",
    "file_offset": "fileoffset",
}
UNNEEDED = re.compile(r"view|channel|index|unnamed\d*|id|confidence|score|.*(freq|power).*|")
UNCONVERTIBLE_UNITS = {"sample", "samples", "frame", "frames"}


@dataclass(frozen=True)
class Columns:
    start: int
    end: int
    label: int | None = None
    clip: int | None = None
    end_is_duration: bool = False
    units: tuple[float, float] = (1.0, 1.0)
    selection: int | None = None  # Raven repeats a selection for each view
    file_offset: int | None = None  # Raven's times run on across files; this is the start within one
    header: tuple[str, ...] = ()


def from_header(cells: list[str], where: str) -> Columns | None:
    names, units = zip(*map(_name_and_unit, cells), strict=True)
    found = {
        role: next((names.index(name) for name in known.split() if name in names), None)
        for role, known in NAMES.items()
    }
    start, end = found["start"], found["duration"] if found["end"] is None else found["end"]
    if start is None or end is None:
        return None
    if {units[start], units[end]} & UNCONVERTIBLE_UNITS:
        raise EarmarkError(f"{where}: times are given in samples or frames. Convert them to seconds.")
    for index in found.values():
        if index is not None and list(zip(names, units, strict=True)).count((names[index], units[index])) > 1:
            raise EarmarkError(f"{where}: two columns are named {cells[index]!r}. Remove or rename one.")
    label = found["label"]
    if label is None:
        spare = [index for index, name in enumerate(names) if not UNNEEDED.fullmatch(name) and not _is_known(name)]
        if len(spare) > 1 and found["selection"] is None:
            raise EarmarkError(
                f"{where}: name the label column 'label'. Is it one of {listing(cells[i] for i in spare)}?"
            )
        label = spare[-1] if spare else None  # Raven puts annotations last
    scales = (UNITS.get(units[start], 1.0), UNITS.get(units[end], 1.0))
    offset = None if found["clip"] is None else found["file_offset"]
    return Columns(
        start, end, label, found["clip"], found["end"] is None, scales, found["selection"], offset, (*cells,)
    )


def from_first_row(cells: list[str], where: str) -> Columns | None:
    """[clip, …] start, end [, label], as Audacity and DCASE write; or label, start, end."""
    timed = [parse_time(cell) is not None for cell in cells] + [False, False]
    start = next((index for index in range(len(cells)) if timed[index] and timed[index + 1]), None)
    if start is None:
        return None
    if timed[start + 2] and any(cells[start + 3 :]):
        raise EarmarkError(f"{where}: cannot tell which numbers are the times. Add a header: start, end, label.")
    if not any(cells[:start]):
        return Columns(start, start + 1, label=start + 2)
    if any(cells[start + 2 :]) or PurePath(cells[0]).suffix.lower() in READERS:
        return Columns(start, start + 1, label=start + 2, clip=0)
    return Columns(start, start + 1, label=start - 1)


def _is_known(name: str) -> bool:
    return any(name in known.split() for known in NAMES.values())


def _name_and_unit(cell: str) -> tuple[str, str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", cell[:200]))
    words = re.findall(r"[^\W_]+", spaced.casefold())
    if len(words) > 1 and words[-1] in (*UNITS, *UNCONVERTIBLE_UNITS):
        return "".join(words[:-1]).removesuffix("in") if words[-2] == "in" else "".join(words[:-1]), words[-1]
    return "".join(words), ""
