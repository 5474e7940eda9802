"""Matching the clip names in labels to audio files."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from earmark.base.errors import EarmarkError
from earmark.base.names import printable
from earmark.reading.events import Event
from earmark.reading.labels import NamesClip
from earmark.reading.track import READERS

AUDIOSET_ID = re.compile(r"([\w-]{11})_(\d{1,9})")  # video, and the excerpt's start in milliseconds
AUDIOSET_FILE = re.compile(r"y?([\w-]{11})(?:_(\d{1,6})(?:\.0+)?_\d+(?:\.0+)?|_(\d{1,9})(?:_\d+)?)?")
AUDIOSET_SECONDS = 10
ABSOLUTE = re.compile(r"[/\\~]|\w+:[/\\]")
PROGRAMS_ENDING = re.compile(r"\.(Table\.\d[^/\\]*|BirdNET\.[^/\\]*|selections)$", re.IGNORECASE)


def is_audio_name(name: str) -> bool:
    return "." + name.rpartition(".")[2].lower() in READERS and "." in name


def clip_name_test(recordings: Iterable[str]) -> NamesClip:
    """A test of whether a text could be the name of one of the recordings."""
    keys = {key for recording in recordings for key in _keys(_parts(recording)[-1])}
    return lambda text: _parts(text)[-1] in keys


def match_names(recordings: Iterable[str], names: Iterable[str], *, strict: bool = True) -> dict[str, list[str]]:
    """For each recording, the names that mean it. Suffix and letter case do not count, and folders break ties.

    If `strict`, a name in another folder means another recording.
    """
    by_key: dict[str, list[str]] = defaultdict(list)
    for recording in recordings:
        for key in _keys(_parts(recording)[-1]):
            by_key[key].append(recording)
    matches: dict[str, list[str]] = defaultdict(list)
    claims: dict[str, int] = {}
    for name in names:
        parts = _parts(name)
        found = by_key.get(parts[-1]) or by_key.get(_video(parts[-1]), [])
        if strict:
            found = [recording for recording in found if _folders_agree(name, recording)]
        if not found:
            continue
        (depth, best), *rivals = sorted(((_shared_depth(parts, _parts(file)), file) for file in found), reverse=True)
        if rivals and rivals[0][0] == depth:
            raise EarmarkError(
                f"The labels for {name!r} fit both {best} and {rivals[0][1]}. Add the folder to the name."
            )
        if depth > claims.get(best, -1):
            claims[best], matches[best] = depth, [name]
        elif depth == claims[best]:
            if depth and _parts(matches[best][0]) != parts:
                raise EarmarkError(f"The labels for both {matches[best][0]!r} and {name!r} fit {best}.")
            matches[best].append(name)
    return dict(matches)


def names_after(label_file: str) -> list[str]:
    """The clips that a label file could be named after: x.txt, x.wav.csv, x.Table.1.selections.txt, x.BirdNET.….csv."""
    stem = label_file.rpartition(".")[0]
    return list(dict.fromkeys([stem, PROGRAMS_ENDING.sub("", stem)]))


def _folders_agree(name: str, recording: str) -> bool:
    """As far as both give folders. A whole path may be another machine's, so only its last folder counts."""
    named, actual = _parts(name)[:-1], _parts(recording)[:-1]
    if ABSOLUTE.match(name):
        named = named[-1:]
    return _shared_depth(named, actual) == min(len(named), len(actual))


def on_recording_clock(events: list[Event], name: str, recording: str, seconds: float | None) -> list[Event]:
    """AudioSet's times count from its 10 s excerpt. Against the whole video, add the offset in the id."""
    excerpt = AUDIOSET_ID.fullmatch(name)
    whole_video = _video(name.casefold()) in _keys(_parts(recording)[-1]) and (seconds or 0) > AUDIOSET_SECONDS + 1
    if not (excerpt and whole_video):
        return events
    offset = int(excerpt[2]) / 1000
    return [replace(event, start=event.start + offset, end=event.end + offset) for event in events]


def _parts(name: str) -> list[str]:
    plain = unicodedata.normalize("NFC", printable(name)).strip().casefold()
    *folders, file = plain.replace("\\", "/").split("/")
    folders = [folder for folder in folders if folder not in ("", ".", "..")]
    stem, dot, suffix = file.rpartition(".")
    return [*folders, stem if dot + suffix in READERS else file]


def _keys(stem: str) -> set[str]:
    """The stem, and the AudioSet id that downloaders' names stand for: ID, YID, ID_30_40 or ID_30000_40000."""
    if not (file := AUDIOSET_FILE.fullmatch(stem)):
        return {stem}
    video, start = file[1], file[2] or file[3]
    return {stem, f"{video}_{start}", f"{video}_{int(start) * 1000}"} if start else {stem, f"{video}_*"}


def _video(stem: str) -> str:
    excerpt = AUDIOSET_ID.fullmatch(stem)
    return f"{excerpt[1]}_*" if excerpt and int(excerpt[2]) % 1000 == 0 else ""


def _shared_depth(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first[::-1], second[::-1], strict=False))))
