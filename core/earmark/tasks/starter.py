"""Writing a starting task file for a folder."""

import json
import os
from pathlib import Path

from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.models.spec import ModelSpec
from earmark.reading.finding import find_files
from earmark.reading.labels.files import SUFFIXES
from earmark.reading.track import READERS

HINTS = {
    "model": "a bundled name, FILE.onnx, FILE.tflite, FILE.py:NAME or hf:ID",
    "outputs": '"logits", "log-odds" or "probabilities", if the model does not say',
    "sample_rate": "in Hz, if the model does not say",
    "clips": "a folder, or a pattern such as audio/*.wav",
    "labels": "one table for all clips, or a folder or pattern of files named like the clips",
    "label": "which events are the ground truth, if there are several kinds",
    "target": "the true class, by name or index; without it, each clip's predicted class is explained",
    "target_from": 'or take it from each clip\'s "folder", its events\' "label" or their "count"',
}


def write_task_file(path: Path, values: dict[str, object]) -> None:
    """Keys without a value are left as comments that say what they are for."""
    if path.exists():
        raise EarmarkError(f"{path} exists already. Edit it, or choose another name.")
    lines = ["# An Earmark task. Paths are relative to this file.", "format = 1"]
    for key in dict.fromkeys([*HINTS, *values]):
        if values.get(key) is not None:
            lines.append(f"{key} = {json.dumps(values[key], ensure_ascii=False)}")
        elif key in HINTS:
            lines.append(f"# {key} = {HINTS[key]}")
    try:
        write_atomically(path, "\n".join([*lines, ""]).encode())
    except UnicodeEncodeError as error:
        raise EarmarkError(
            "A task file cannot hold a folder's name that is not in UTF-8. Rename the folder."
        ) from error


def start_task(folder: Path, path: Path, model: ModelSpec, labels: Path | None, others: dict[str, object]) -> None:
    def relative(place: Path | str) -> str:
        try:
            return Path(os.path.relpath(place, path.parent)).as_posix()
        except ValueError:  # on Windows, no relative path leads to another drive
            return Path(place).absolute().as_posix()

    recordings = find_files(Path(), str(folder), tuple(READERS))
    name = model.anchored(Path.cwd()).name
    prefix, local = ("hf:", name[3:]) if name.startswith("hf:") else ("", name)
    found = str(labels) if labels else _likely_labels(folder, recordings)
    values = {
        **vars(model),
        "name": None,
        "model": prefix + relative(local) if Path(local).is_absolute() else name,
        "classes": relative(model.classes) if isinstance(model.classes, str) else model.classes,
        "clips": relative(folder),
        "labels": found and relative(found),
        **others,
    }
    write_task_file(path, values)


def _likely_labels(folder: Path, recordings: list[Path]) -> str | None:
    files = [
        path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and "readme" not in path.stem.lower()
    ]
    stems = {recording.name.split(".")[0].casefold() for recording in recordings}
    if beside := [path.suffix for path in files if path.name.split(".")[0].casefold() in stems]:
        return str(folder if len(set(beside)) > 1 or len(beside) == len(files) else folder / "**" / f"*{beside[0]}")
    return str(files[0]) if len(files) == 1 else None
