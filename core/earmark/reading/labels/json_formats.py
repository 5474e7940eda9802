"""Labels in JSON: JAMS, Label Studio's JSON and JSON-MIN exports, and a plain list of events."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from earmark.base.errors import EarmarkError, Question
from earmark.reading.events import Event
from earmark.reading.labels import LabelOptions, Labels, NamesClip
from earmark.reading.labels.headings import Heading, time_columns
from earmark.reading.labels.matching import is_audio_name
from earmark.reading.labels.rows import table_labels
from earmark.reading.labels.table import Table
from earmark.reading.labels.tiers import Tiers, chosen_tier

UPLOAD = re.compile(r".*/upload/(.*/)?([0-9a-f]{8}-)?")


def read_json(text: str, name: str, options: LabelOptions, names_clip: NamesClip) -> Labels:
    try:
        document = json.loads(text)
        if isinstance(document, dict) and "annotations" in document and "data" not in document:
            return {"": chosen_tier(_jams_tiers(document, name), name, options.tier, options.label)}
        records = document if isinstance(document, list) else [document]
        keys = list(dict.fromkeys(key for record in records for key in record))
        if "annotations" not in keys and time_columns([Heading.of(key) for key in keys]):
            return table_labels(_records_table(records, keys, name), options, names_clip)
        return _label_studio_labels(records, name, options.clip_column)
    except json.JSONDecodeError as error:
        raise EarmarkError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise EarmarkError(
            f"{name} is JSON, but neither JAMS nor a Label Studio export, nor a list of events with a start and an "
            f"end ({error!r})."
        ) from error


def _records_table(records: list[dict[str, Any]], keys: list[str], name: str) -> Table:
    def text(value: object) -> str:
        if isinstance(value, list) and len(value) == 1:
            return text(value[0])
        if isinstance(value, list | dict) and value:
            raise ValueError("a value is a list or an object")
        return "" if value in (None, [], {}) else str(value).strip()

    rows = [[text(record.get(key)) for key in keys] for record in records]
    return Table(name, keys, lambda: enumerate(rows, 1), row_word="event")


def _jams_tiers(document: dict[str, Any], name: str) -> Tiers:
    tiers: Tiers = {}
    for annotation in document["annotations"]:
        if isinstance(annotation["data"], dict):
            continue  # a dense annotation is a curve, such as a pitch contour, and holds no events
        tier = str(annotation["namespace"])
        for number, entry in enumerate(annotation["data"], 1):
            value, start = entry["value"], float(entry["time"])
            label = value.get("label", "") if isinstance(value, dict) else value
            origin = f"{name}, namespace {tier!r}, observation {number}"
            tiers.setdefault(tier, []).append(Event(start, start + float(entry["duration"]), str(label), origin=origin))
    return tiers


def _label_studio_labels(tasks: list[dict[str, Any]], name: str, clip_key: str | None) -> Labels:
    labels: Labels = {}
    for number, task in enumerate(tasks, 1):
        origin = f"{name}, task {task.get('id', number)}"
        events = labels.setdefault(_clip_of(task.get("data", task), clip_key, origin), [])
        regions = [region for region in _regions(task) if "start" in region]
        # A region's further results, such as a transcript, repeat its times without labels.
        with_labels = {(region["start"], region["end"]) for region in regions if "labels" in region}
        for region in regions:
            if "labels" in region or (region["start"], region["end"]) not in with_labels:
                start, end = float(region["start"]), float(region["end"])
                events += [Event(start, end, str(label), origin=origin) for label in region.get("labels") or [""]]
    # The folders are those on Label Studio's server, so they count only where they tell two clips apart.
    by_file_name = {clip.rpartition("/")[2]: events for clip, events in labels.items()}
    return (by_file_name if len(by_file_name) == len(labels) else labels) or {"": []}


def _clip_of(data: dict[str, Any], key: str | None, origin: str) -> str:
    clips = {field: _clip_name(value) for field, value in data.items() if isinstance(value, str)}
    if not clips:
        raise LookupError("no audio is named")
    if key in clips:
        return clips[key]
    found = ["audio"] if "audio" in clips else [field for field, clip in clips.items() if is_audio_name(clip)]
    if key is not None or len(found) != 1:
        raise Question(f"{origin}: it is unclear which field names the clip.", "clip_column", found or clips)
    return clips[found[0]]


def _clip_name(address: str) -> str:
    if "?d=" in address:
        return unquote(address.partition("?d=")[2])
    return UPLOAD.sub("", unquote(address.partition("?")[0]))


def _regions(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "annotations" in task:
        for annotation in task["annotations"]:
            if not annotation.get("was_cancelled"):
                yield from (result.get("value", {}) for result in annotation["result"])
        return
    for value in task.values():
        if isinstance(value, list):
            yield from (item for item in value if isinstance(item, dict))
