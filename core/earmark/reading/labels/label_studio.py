"""Label Studio's JSON and JSON-MIN exports."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from earmark.reading.events import Event
from earmark.reading.labels import Labels

UPLOAD_PREFIX = re.compile(r"^(.*/)?[0-9a-f]{8}-")


def read_label_studio(tasks: list[dict[str, Any]], name: str) -> Labels:
    labels: Labels = {}
    for number, task in enumerate(tasks, 1):
        data = task.get("data", task)
        address = task.get("file_upload") or data.get("audio") or next(v for v in data.values() if isinstance(v, str))
        clip = unquote(address).split("?d=")[-1].split("?")[0]
        if "file_upload" in task or "/upload/" in address:
            clip = UPLOAD_PREFIX.sub("", clip)
        where = f"{name}, task {task.get('id', number)}"
        labels.setdefault(clip, []).extend(
            Event(float(region["start"]), float(region["end"]), str(label), where)
            for region in _regions(task)
            if "labels" in region
            for label in region["labels"] or [""]
        )
    return labels or {"": []}


def _regions(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "annotations" in task:
        kept = (annotation for annotation in task["annotations"] if not annotation.get("was_cancelled"))
        return (result.get("value", {}) for annotation in kept for result in annotation["result"])
    return (item for value in task.values() if isinstance(value, list) for item in value if isinstance(item, dict))
