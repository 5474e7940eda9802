"""The column names that Earmark knows. Letter case, spaces, punctuation and a trailing unit do not count."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.reading.labels.times import UNITS

# Each in order of preference.
NAMES = {
    "start": "start starttime begintime onset onsettime begin timestart tstart tmin xmin from time",
    "end": "end endtime offset offsettime stop stoptime timeend tend tmax xmax to finish",
    "duration": "duration length dur deltatime",
    "low": "lowfreq lowfrequency low freqlow minfreq minf fmin freqmin lowf",
    "high": "highfreq highfrequency high freqhigh maxfreq maxf fmax freqmax highf",
    "label": "label eventlabel",
    "likely label": "labels annotation event class classname soundeventrecording species commonname word text "
    "category tag",
    "alias": "scientificname speciescode",
    "clip": "filename file clip segmentid beginfile beginpath audio audiofile audiofilename audiopath path filepath "
    "fname recording recordingid wav wavfile soundfiles clipid clipname fileid ytid slicefilename",
    "present": "present presence ispresent detected",
    "remark": "notes note comment comments remark remarks description",
    # Raven's and Audition's own
    "selection": "selection",
    "file offset": "fileoffset",
    "end file": "endfile endpath",
    "time format": "timeformat",
}
# These say neither what an event is, nor where, nor whether.
IGNORED = re.compile(
    r"view|channel|sequence|confidence|score|probability|annotator|rank|.*(freq|power).*|(begin|end)(date|clock).*"
    r"|index|unnamed\d*|id|nr|selec|"
)
HERTZ = {"hz": 1.0, "khz": 1000.0}
COUNTED_UNITS = ("sample", "samples", "frame", "frames")


@dataclass(frozen=True)
class Heading:
    name: str
    unit: str = ""

    @classmethod
    def of(cls, cell: str) -> Heading:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z](?!z))", " ", unicodedata.normalize("NFKC", cell[:200]))
        words = re.findall(r"[^\W_]+", spaced.casefold())
        if len(words) < 2 or words[-1] not in (*UNITS, *HERTZ, *COUNTED_UNITS):
            return cls("".join(words))
        unit = words.pop()
        if words[-1] == "in":  # "start in ms"
            words.pop()
        return cls("".join(words), unit)

    def is_a(self, role: str) -> bool:
        return self.name in NAMES[role].split()

    @property
    def is_known(self) -> bool:
        return bool(self.unit or IGNORED.fullmatch(self.name) or any(map(self.is_a, NAMES)))

    @property
    def is_label(self) -> bool:
        return self.is_a("label") or self.is_a("likely label")


def find_column(headings: Sequence[Heading], role: str) -> int | None:
    """The column with the role's most preferred name. Seconds are preferred to samples or frames."""
    for name in NAMES[role].split():
        named = [index for index, heading in enumerate(headings) if heading.name == name]
        if named:
            return min(named, key=lambda index: headings[index].unit in COUNTED_UNITS)
    return None


def time_columns(headings: Sequence[Heading]) -> tuple[int, int] | None:
    start, end = find_column(headings, "start"), find_column(headings, "end")
    if end is None:
        end = find_column(headings, "duration")
    if start is None or end is None:
        return None
    return start, end
