"""Studies started from the app. Each is a process of its own, so it outlives the tab and the server."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.base.errors import EarmarkError
from earmark.base.folders import user_folder
from earmark.study.folder import StudyFolder
from earmark.tasks.task import Task

SCOPES = {
    "Default method only": ["--no-paper"],
    "Default and the six pooled systems": ["--sampling", "pooled"],
    "Whole grid": [],
}
_started: dict[Path, subprocess.Popen[bytes]] = {}


@dataclass(frozen=True)
class Status:
    name: str
    running: bool
    finished: bool
    done: int
    total: int
    message: str  # the last line that the run printed


def start_study(task: Task, scope: str, clips: int, samples: int, explainers: list[str]) -> None:
    """The same choices name the same folder, so starting again resumes."""
    options = [*SCOPES[scope], "--clips", str(clips), "--samples", str(samples)]
    options += [f"--explainer={spec}" for spec in explainers]
    digest = hashlib.sha256(repr((task.path, task.file, options, task.model.load().digest)).encode()).hexdigest()
    folder = user_folder() / "studies" / f"{task.path.stem}-{clips}-clips-{digest[:6]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if _is_running(folder):
            return
        command = [sys.executable, "-P", "-m", "earmark", "study", str(task.path), "--out", str(folder), *options]
        with (folder / "run.log").open("wb") as log:
            _started[folder] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log, **detached()
            )
    except OSError as error:
        raise EarmarkError(f"Cannot start a study in {folder}: {error.strerror}.") from error


def detached() -> dict[str, Any]:
    """Keywords for a process that neither Ctrl-C nor a closed terminal reaches."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def started_studies() -> dict[Path, Status]:
    return {log.parent: _status(log) for log in sorted((user_folder() / "studies").glob("*/run.log"))}


def _is_running(folder: Path) -> bool:
    # Trying the lock takes it for a moment, which could turn away a run that is just starting.
    return _started[folder].poll() is None if folder in _started else StudyFolder(folder).running()


def _status(log: Path) -> Status:
    folder, running = StudyFolder(log.parent), _is_running(log.parent)
    try:
        manifest = folder.manifest()
        finished, total = manifest.finished, len(manifest.clips)
    except EarmarkError:
        finished, total = False, 0
    lines = log.read_text(errors="replace").strip().splitlines()
    return Status(log.parent.name, running, finished, folder.clips_with_parts(), total, "".join(lines[-1:]))
