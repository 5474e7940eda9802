"""From a label file of any format to the events of one clip."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from earmark.base import limits
from earmark.base.errors import EarmarkError, Question, listing
from earmark.base.names import folded, name_forms
from earmark.base.storage import read_bytes
from earmark.base.text import decode_text
from earmark.reading.events import Event, labelled
from earmark.reading.labels import LabelOptions, Labels
from earmark.reading.labels.json_formats import read_json
from earmark.reading.labels.matching import clip_name_test, match_names, names_after, on_recording_clock
from earmark.reading.labels.rows import table_labels
from earmark.reading.labels.table import parse_table
from earmark.reading.labels.textgrid import read_textgrid
from earmark.reading.labels.tiers import chosen_tier

SUFFIXES = (".txt", ".csv", ".tsv", ".lab", ".textgrid", ".jams", ".json")
OVERHANG_SECONDS = 0.1  # lossy encoders, and rounded times, move a recording's end a little


def load_events(
    path: str | Path,
    *,
    label: str | None = None,
    tier: str | None = None,
    clip: str | Path | None = None,
    duration: float | None = None,
    label_column: str | None = None,
    clip_column: str | None = None,
    present_column: str | None = None,
    encoding: str | None = None,
) -> list[Event]:
    """Read one recording's events from a label file.

    Parameters
    ----------
    path : str or Path
        A file from Audacity, Raven, Praat, Audition, BirdNET or Label Studio, a JAMS file, or any table or JSON list
        with start and end times. The format is known by content.
    label : str, optional
        Keep only the events with this label, in any letter case.
    tier : str, optional
        The TextGrid tier or JAMS namespace.
    clip : str or Path, optional
        The recording, where the file labels several.
    duration : float, optional
        The recording's length in seconds. Events that end after it are then an error.
    label_column, clip_column, present_column : str, optional
        The columns that say what an event is, which clip it is in, and whether it is there; or "none". Earmark asks
        for these where a table leaves them unclear.
    encoding : str, optional
        Such as "shift_jis". Earmark asks for it where the text is neither Unicode nor Western European.

    Returns
    -------
    list of Event
        In the file's order, with times in seconds. Empty if no event has the label.

    Examples
    --------
    >>> kicks = earmark.load_events("data/clips/drums/labels.csv", clip="drums-001", label="kick")
    >>> len(kicks), round(kicks[0].start, 2)
    (3, 0.92)
    """
    options = LabelOptions(label, tier, label_column, clip_column, present_column, encoding)
    events = read_events(Path(path), options, clip, duration)
    return events if label is None else labelled(events, label)


def read_events(path: Path, options: LabelOptions, recording: str | Path | None, seconds: float | None) -> list[Event]:
    """The recording's events of every label."""
    if recording is None:
        return events_for(read_labels(path, options), str(path), None, seconds)
    if Path(recording).is_file():
        recording = Path(recording).absolute()  # so that its folder is known
    return events_for(read_labels(path, options, [str(recording)]), str(path), str(recording), seconds)


def read_labels(path: Path, options: LabelOptions, recordings: Iterable[str] = ()) -> Labels:
    return parse_labels(read_bytes(path, limits.LABEL_BYTES), str(path), options, recordings)


def parse_labels(data: bytes, name: str, options: LabelOptions, recordings: Iterable[str] = ()) -> Labels:
    """The format is known by content. The `recordings` at hand help to tell which column names them."""
    text = decode_text(data, name, options.encoding)
    if not text.strip():
        return {"": []}  # as Audacity saves a track with no labels
    if "ooTextFile" in text[:100]:
        return {"": chosen_tier(read_textgrid(text, name), name, options.tier, options.label)}
    if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text):
        return read_json(text, name, options, clip_name_test(recordings))
    return table_labels(parse_table(text, name), options, clip_name_test(recordings))


def events_for(labels: Labels, file: str, recording: str | None, seconds: float | None) -> list[Event]:
    if recording is None or "" in labels:
        if len(labels) > 1:
            raise EarmarkError(
                f"{file} holds the labels of {len(labels)} clips. Choose one with `clip`: {listing(labels)}."
            )
        return checked_events(labels, list(labels), "", seconds)
    # A file that is named after the recording belongs to it, wherever the recording was when it was labelled.
    is_its_own = len(labels) == 1 and any(map(clip_name_test([recording]), names_after(file)))
    names = match_names([recording], labels, strict=not is_its_own).get(recording)
    if names:
        return checked_events(labels, names, recording, seconds)
    namesakes = list(filter(clip_name_test([recording]), labels))
    if namesakes:
        raise EarmarkError(
            f"{file} has no rows for {recording}: {listing(namesakes)} is in another folder. If that is the same "
            "recording, give the folders the same name."
        )
    raise EarmarkError(f"{file} has no rows for {Path(recording).name}. It names {listing(labels)}.")


def checked_events(labels: Labels, names: list[str], recording: str, seconds: float | None) -> list[Event]:
    events = [event for name in names for event in on_recording_clock(labels[name], name, recording, seconds)]
    return events if seconds is None else within_recording(events, seconds)


def within_recording(events: list[Event], seconds: float) -> list[Event]:
    """Refuse events past the recording's end, but cut those that are known to run on into the next file."""
    checked = []
    for event in events:
        if event.runs_on and event.start < seconds < event.end:
            checked.append(replace(event, end=seconds))
        elif event.end <= seconds + OVERHANG_SECONDS:
            checked.append(event)
        else:
            hint = _unit_hint(max(event.end for event in events), seconds)
            raise event.error(f"ends at {event.end:g} s, past the recording's end at {seconds:.2f} s{hint}")
    return checked


def _unit_hint(latest: float, seconds: float) -> str:
    if latest <= 30 * seconds:
        return ""
    unit = "milliseconds" if latest <= 1000 * (seconds + OVERHANG_SECONDS) else "samples"
    return f". The times look like {unit}; give them in seconds"


def target_events(
    events: list[Event], label: str | tuple[str, ...] | None, target: str, classes: Sequence[str] = ()
) -> list[Event]:
    """The ground truth: the events with the chosen label; else those named like the `target` class; else all, if alike.

    Events that are named like another of the model's `classes` are never taken for the target's unasked.
    """
    if label is not None:
        return labelled(events, label)
    named = labelled(events, name_forms(target))
    if named:
        return named
    other_classes = _all_forms(tuple(classes))
    if all(other_classes.intersection(map(folded, (event.label, *event.aliases))) for event in events):
        return []
    if len({folded(event.label) for event in events}) > 1:
        problem = "The events have several labels, and it is unclear which are the ground truth."
        raise Question(problem, "label", dict.fromkeys(event.label for event in events).keys())
    return events


@lru_cache(maxsize=8)
def _all_forms(classes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(folded(form) for name in classes for form in name_forms(name))
