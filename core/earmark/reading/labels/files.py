"""From a label file of any format to the events of one clip."""

import json
import re
from pathlib import Path

from earmark.base import limits
from earmark.base.errors import EarmarkError, listing
from earmark.base.storage import decode_text, read_bytes
from earmark.reading.events import Event, folded, labelled
from earmark.reading.labels import Labels
from earmark.reading.labels.label_studio import read_label_studio
from earmark.reading.labels.matching import match_names, on_recording_clock
from earmark.reading.labels.tables import read_table
from earmark.reading.labels.tiers import chosen_tier, read_jams, read_textgrid

SUFFIXES = (".txt", ".csv", ".tsv", ".lab", ".textgrid", ".jams", ".json")
OVERHANG_SECONDS = 0.1  # lossy encoders, and rounded times, move a recording's end a little


def load_events(
    path: str | Path,
    *,
    label: str | None = None,
    tier: str | None = None,
    clip: str | Path | None = None,
    duration: float | None = None,
) -> list[Event]:
    """Read events, in seconds; with `label`, only those so labelled, in any letter case.

    `tier` picks a TextGrid tier or JAMS namespace, and `clip` the audio file in a table of many. Given the recording's
    `duration`, events past its end are an error.
    """
    labels = read_labels(Path(path), tier=tier, label=label)
    events = events_for(labels, str(path), None if clip is None else str(clip), duration)
    return events if label is None else labelled(events, label)


def read_labels(path: Path, *, tier: str | None = None, label: str | None = None) -> Labels:
    return parse_labels(read_bytes(path, limits.LABEL_BYTES), str(path), tier=tier, label=label)


def parse_labels(data: bytes, name: str, *, tier: str | None = None, label: str | None = None) -> Labels:
    """The format is known by content. `label` only helps to choose a tier."""
    text = decode_text(data, name)
    if "ooTextFile" in text[:100]:
        return {"": chosen_tier(read_textgrid(text, name), name, tier, label)}
    if not re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text):
        return read_table(text, name)
    try:
        document = json.loads(text)
        if isinstance(document, dict) and "data" not in document:
            return {"": chosen_tier(read_jams(document, name), name, tier, label)}
        return read_label_studio(document if isinstance(document, list) else [document], name)
    except json.JSONDecodeError as error:
        raise EarmarkError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, OverflowError, RecursionError) as error:
        raise EarmarkError(f"{name} is JSON, but neither JAMS nor a Label Studio export ({error!r}).") from error


def events_for(labels: Labels, file: str, recording: str | None, seconds: float | None) -> list[Event]:
    if recording is None or "" in labels:
        if len(labels) > 1:
            raise EarmarkError(
                f"{file} holds the labels of {len(labels)} clips. Choose one with `clip`: {listing(labels)}."
            )
        return checked_events(labels, list(labels), "", seconds)
    if not (names := match_names([recording], labels).get(recording)):
        raise EarmarkError(f"{file} has no rows for {Path(recording).name}. It names {listing(labels)}.")
    return checked_events(labels, names, recording, seconds)


def checked_events(labels: Labels, names: list[str], recording: str, seconds: float | None) -> list[Event]:
    events = [event for name in names for event in on_recording_clock(labels[name], name, recording, seconds)]
    latest = max((event.end for event in events), default=0.0)
    for event in events:
        if seconds is not None and event.end > seconds + OVERHANG_SECONDS:
            unit = "milliseconds" if latest <= 1000 * (seconds + OVERHANG_SECONDS) else "samples"
            hint = f". The times look like {unit}; give them in seconds" if latest > 30 * seconds else ""
            raise event.error(f"ends at {event.end:g} s, past the recording's end at {seconds:.2f} s{hint}")
    return events


def target_events(events: list[Event], label: str | None, class_name: str) -> list[Event]:
    """The ground truth: the events with the chosen label; else those named like the class; else all, if alike."""
    if label is not None:
        return labelled(events, label)
    if named := labelled(events, class_name):
        return named
    if len({folded(event.label) for event in events}) > 1:
        names = listing(dict.fromkeys(event.label for event in events))
        raise EarmarkError(f"The events are labelled {names}. Say which are the ground truth with `label` (--label).")
    return events


def audacity_labels(events: list[Event]) -> str:
    return "".join(f"{event.start:.6f}\t{event.end:.6f}\t{' '.join(event.label.split())}\n" for event in events)
