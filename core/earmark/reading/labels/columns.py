"""Which columns of a label table say what an event is, which clip it is in, and whether it is there at all.

One rule holds for all three: a column that the user names wins, then a known name, then the only column that can be
meant. A column that is left over and could change the meaning is asked about.
"""

from dataclasses import dataclass

from earmark.base.errors import EarmarkError, Question, listing
from earmark.reading.labels import NO_COLUMN, LabelOptions, NamesClip
from earmark.reading.labels.headings import COUNTED_UNITS, NAMES, Heading, find_column
from earmark.reading.labels.matching import is_audio_name
from earmark.reading.labels.table import Table
from earmark.reading.labels.times import parse_time

# An event that its annotator was unsure of is not ground truth.
PLAINLY_PRESENT = {"present", "pos", "positive"}
PLAINLY_ABSENT = {"not_present", "not present", "absent", "neg", "negative", "unk", "uncertain"}
PRESENT = PLAINLY_PRESENT | {"1", "1.0", "true", "yes", "y"}
ABSENT = PLAINLY_ABSENT | {"0", "0.0", "false", "no", "n"}
NEGATIONS = ("absent", "absence", "neg", "not", "false", "reject", "exclu", "ignore")


@dataclass(frozen=True)
class Columns:
    label: int | None
    clip: int | None
    present: int | None
    classes: list[int]  # in a table with a column of yes and no for each class
    aliases: list[int]


def find_columns(table: Table, options: LabelOptions, names_clip: NamesClip) -> Columns:
    _check_header(table)
    return _Search(table, options, names_clip).columns()


def _check_header(table: Table) -> None:
    if any(table.headings[index].unit in COUNTED_UNITS for index in table.times):
        raise EarmarkError(f"{table.name}: times are given in samples or frames. Convert them to seconds.")
    for index, heading in enumerate(table.headings):
        if table.headings.count(heading) > 1 and any(heading.is_a(role) for role in NAMES if role != "remark"):
            raise EarmarkError(f"{table.name}: two columns are named {table.header[index]!r}. Remove or rename one.")


class _Search:
    def __init__(self, table: Table, options: LabelOptions, names_clip: NamesClip) -> None:
        self.table, self.options, self.names_clip = table, options, names_clip
        self.headings = table.headings
        self.named = {
            option: self._named(option)
            for option in ("label_column", "clip_column", "present_column")
            if getattr(options, option) is not None
        }
        self.free = [index for index in range(len(self.headings)) if index not in (*table.times, *self.named.values())]

    def columns(self) -> Columns:
        present = self._settled("present_column", "present")
        clip = self._settled("clip_column", "clip")
        if clip is None and "clip_column" not in self.named:
            clip = self._clip_by_values()
        label = self._label(clip_is_known=clip is not None or "clip_column" in self.named)
        classes = []
        if present is None and "present_column" not in self.named:
            flags = [index for index in self._unknown() if self._is_flag(index)]
            if label is None and "label_column" not in self.named:
                classes = self._classes(flags)
            else:
                present = self._present_among(flags)
        if clip is None and "clip_column" not in self.named:
            self._ask_about_clip([index for index in self._unknown() if index not in (present, *classes)])
        return Columns(label, clip, present, classes, [i for i in self.free if self.headings[i].is_a("alias")])

    def _named(self, option: str) -> int | None:
        wanted = str(getattr(self.options, option))
        if wanted in self.table.header:
            return self.table.header.index(wanted)
        if Heading.of(wanted) in self.headings:
            return self.headings.index(Heading.of(wanted))
        if wanted.casefold() == NO_COLUMN:
            return None
        raise EarmarkError(f"{self.table.name} has no column {wanted!r}. It has {listing(self.table.header, 20)}.")

    def _settled(self, option: str, role: str) -> int | None:
        if option in self.named:
            return self.named[option]
        found = find_column(self.headings, role)
        return self._take(found) if found in self.free else None

    def _take(self, index: int | None) -> int | None:
        if index is not None:
            self.free.remove(index)
        return index

    def _ask(self, problem: str, option: str, columns: list[int]) -> Question:
        choices = [self.table.header[index] for index in columns]
        return Question(f"{self.table.name}: {problem}", option, [*choices, NO_COLUMN])

    def _unknown(self) -> list[int]:
        """The free columns whose names tell nothing, and whose values are not measurements."""
        is_audition = find_column(self.headings, "time format") is not None
        unknown = []
        for index in self.free:
            heading = self.headings[index]
            if heading.is_known or (is_audition and heading.name == "type"):
                continue
            if self.table.values[index] and not self._is_measurement(index):
                unknown.append(index)
        return unknown

    def _is_flag(self, index: int) -> bool:
        return all(value.casefold() in PRESENT | ABSENT for value in self.table.values[index])

    def _is_measurement(self, index: int) -> bool:
        values = self.table.values[index]
        if self._is_flag(index) or not all(map(parse_time, values)):
            return False
        return "(" in self.table.header[index] or not all(value.isdecimal() for value in values)

    def _names_clips(self, index: int) -> bool:
        return any(map(self.names_clip, self.table.values[index]))

    def _clip_by_values(self) -> int | None:
        """The column of audio files; or one of words that name the clips, if another column is the label."""
        unknown = self._unknown()
        found = [index for index in unknown if any(map(is_audio_name, self.table.values[index]))]
        if not found and ("label_column" in self.named or any(self.headings[i].is_label for i in self.free)):
            words = [index for index in unknown if not any(map(parse_time, self.table.values[index]))]
            found = [index for index in words if self._names_clips(index)]
        if len(found) > 1:
            raise self._ask("several columns could name the clip.", "clip_column", found)
        return self._take(found[0] if found else None)

    def _label(self, *, clip_is_known: bool) -> int | None:
        if "label_column" in self.named:
            return self.named["label_column"]
        named = [index for index in self.free if self.headings[index].is_label]
        if len(named) > 1:
            named = [index for index in named if self.table.values[index]]
        plain = [index for index in named if self.headings[index].is_a("label")]
        others = [index for index in self._unknown() if not self._is_flag(index)]
        if len(named) == 1 and not (others and not self.table.values[named[0]]):
            return self._take(named[0])
        found = plain[:1] if len(named) > 1 and plain else [index for index in named if self.table.values[index]]
        found = found or others or self._last_resort()
        if len(found) > 1:
            raise self._ask("several columns could hold the labels.", "label_column", found)
        if found and found == others and not clip_is_known and self._names_clips(found[0]):
            problem = f"the column {self.table.header[found[0]]!r} could hold labels, or name the clips."
            raise self._ask(problem, "clip_column", found)
        return self._take(found[0] if found else None)

    def _last_resort(self) -> list[int]:
        """A species' other names; or notes, where nothing else could tell the events apart."""
        if any(map(self._is_flag, self._unknown())):
            return []
        for role in ("alias", "remark"):
            found = [index for index in self.free if self.headings[index].is_a(role) and self.table.values[index]]
            if found:
                return found[:1]
        return []

    def _classes(self, flags: list[int]) -> list[int]:
        negated = [index for index in flags if self._is_negated(index)]
        if negated:
            raise self._ask_about_presence(negated)
        return flags

    def _is_negated(self, index: int) -> bool:
        return self.headings[index].name.removeprefix("is").startswith(NEGATIONS)

    def _present_among(self, flags: list[int]) -> int | None:
        """Only a column that says "no" somewhere can change anything."""
        words = {index: {value.casefold() for value in self.table.values[index]} for index in flags}
        telling = [index for index in flags if words[index] & ABSENT or self._is_negated(index)]
        if len(telling) == 1 and words[telling[0]] <= PLAINLY_PRESENT | PLAINLY_ABSENT:
            return telling[0]
        if telling:
            raise self._ask_about_presence(telling)
        return None

    def _ask_about_presence(self, columns: list[int]) -> Question:
        names = listing(self.table.header[index] for index in columns)
        problem = f"{names} could say whether a row's event is there. Which column holds yes for those that are?"
        return self._ask(problem, "present_column", columns)

    def _ask_about_clip(self, unknown: list[int]) -> None:
        """Without a clip column all rows belong to one clip, so no other column may part them."""
        if find_column(self.headings, "selection") is not None:
            suspects = [index for index in unknown if self._names_clips(index)]  # Raven names its clip columns
        else:
            suspects = [index for index in unknown if len(self.table.values[index]) > 1 and not self._is_flag(index)]
        numbered = [index for index in self.free if self.headings[index].name == "id"]
        suspects += [index for index in numbered if self._names_clips(index)]
        if suspects:
            names = listing(self.table.header[index] for index in suspects)
            raise self._ask(f"{names} could say which clip each row belongs to.", "clip_column", suspects)
