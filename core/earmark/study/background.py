"""Studies and audits started from the app. Each is a process of its own, so it outlives the tab and the server."""

import contextlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import psutil
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from earmark.base.errors import EarmarkError
from earmark.base.folders import studies_folder
from earmark.base.storage import write_atomically
from earmark.explaining.own_explainer import as_explainer, built_in_among
from earmark.models.model import Model
from earmark.study.cost import cost_sentence
from earmark.study.folder import StudyFolder
from earmark.study.plan import make_plan
from earmark.study.sentences import counted
from earmark.tasks.task import Task

SCOPES = {
    "Default method only": ["--no-paper"],
    "Default and the six pooled systems": ["--sampling", "pooled"],
    "Whole grid": [],
}
ERROR_PREFIX = "earmark: "
State = Literal["running", "stopped", "failed", "finished"]


class Request(BaseModel):
    """What was asked for, kept beside the study so that it can be described and resumed."""

    format: Literal[1] = 1
    command: Literal["study", "audit"] = "study"
    task: str
    arguments: list[str]  # of the command
    description: str
    labels_digest: str
    code_digests: list[str]  # of the model and the explainers
    started: datetime
    process: tuple[int, float] | None = None  # its id and when it began, since ids are reused

    def asks_the_same_as(self, other: Request) -> bool:
        own = {"started", "process"}
        return self.model_dump(exclude=own) == other.model_dump(exclude=own)


@dataclass(frozen=True)
class Advance:
    """How far a folder's work has come."""

    done: int = 0  # clips
    total: int = 0
    finished: bool = False
    lost_clips: bool = False


@dataclass(frozen=True)
class StartedStudy:
    folder: Path
    title: str
    state: State
    done: int  # clips
    total: int
    reason: str  # why it failed
    request: Request | None  # None for a study from the first release


def scope_cost(task: Task, model: Model, scope: str, clips: int, samples: int | None, *, with_own: bool) -> str:
    """What `start_study` would take, judged by the first clip."""
    samplings = ["pooled"] if "pooled" in SCOPES[scope] else None
    paper, tiled = "--no-paper" not in SCOPES[scope], task.file.tiling() is not None
    peers = built_in_among(task.explainers)
    with_own = with_own or len(peers) < len(task.explainers)
    methods = make_plan(samplings=samplings, samples=samples, paper=paper, more=peers, tiled=tiled).methods
    return cost_sentence(model, [(task.recording(task.clips[0]), methods)] * clips, with_own)


def start_study(task: Task, scope: str, clips: int, samples: int | None, explainers: Sequence[str] = ()) -> Path:
    """Returns its folder. If the same study of the same labels and model was started before, that one goes on."""
    arguments = [str(task.path), *SCOPES[scope], "--clips", str(clips), *(f"--explainer={spec}" for spec in explainers)]
    methods = scope[0].lower() + scope[1:]
    if "--no-paper" not in arguments and samples:
        arguments += ["--samples", str(samples)]
        methods += f" at {samples} samples"
    request = Request(
        task=task.name,
        arguments=arguments,
        description=f"{task.name}: {counted(clips, 'clip')}, model {Path(task.model.name).name}, {methods}",
        labels_digest=task.labels_digest(),
        code_digests=[task.model.load().digest, *(as_explainer(spec).method.code for spec in explainers)],
        started=datetime.now(),
    )
    return start(request, studies_folder(), task.path.stem)


def start(request: Request, home: Path, stem: str) -> Path:
    with _one_at_a_time(home):
        started = started_in(home, lambda folder: Advance())
        same = (each for each in started if each.request and each.request.asks_the_same_as(request))
        earlier = next(same, None)
        if earlier and earlier.request:
            if earlier.state != "running":
                _launch(earlier.folder, earlier.request)  # a finished one checks that nothing has changed
            return earlier.folder
        folder = home / f"{stem}-{request.started:%Y%m%d-%H%M%S-%f}"
        _launch(folder, request)
        return folder


def resume_study(folder: Path) -> None:
    with _one_at_a_time(folder.parent):
        request = _read_request(folder)
        if request and not _process_of(request):
            _launch(folder, request)


def stop_study(folder: Path) -> None:
    """Its finished clips are kept."""
    process = _process_of(_read_request(folder))
    if process:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            for member in family:
                member.kill()
            psutil.wait_procs(family[:1], timeout=5)


def remove_study(folder: Path) -> None:
    stop_study(folder)
    with _one_at_a_time(folder.parent):
        if folder.exists():
            shutil.rmtree(folder)


def started_studies() -> list[StartedStudy]:
    return started_in(studies_folder(), _advance)


def started_in(home: Path, advance_of: Callable[[Path], Advance]) -> list[StartedStudy]:
    """The newest first."""
    found = [_described(log.parent, advance_of) for log in home.glob("*/run.log")]
    return sorted(found, key=lambda study: study.request.started if study.request else datetime.min, reverse=True)


def detached() -> dict[str, Any]:
    """Keywords for a process that neither Ctrl-C nor a closed terminal reaches."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


@contextlib.contextmanager
def _one_at_a_time(home: Path) -> Any:
    """So that a double click starts one study."""
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / ".lock", timeout=20):
            yield
    except OSError as error:
        raise EarmarkError(f"Cannot change what is in {home}: {error.strerror or error}.") from error


def _launch(folder: Path, request: Request) -> None:
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-P", "-m", "earmark", request.command, *request.arguments, "--out", str(folder)]
    with (folder / "run.log").open("wb") as log:
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log, **detached())
    launched = request.model_copy(update={"process": (process.pid, process.create_time())})
    write_atomically(folder / "request.json", launched.model_dump_json(indent=1).encode())


def _read_request(folder: Path) -> Request | None:
    with contextlib.suppress(OSError, ValidationError):
        return Request.model_validate_json((folder / "request.json").read_bytes())
    return None


def _process_of(request: Request | None) -> psutil.Process | None:
    with contextlib.suppress(psutil.Error):
        if request and request.process:
            process = psutil.Process(request.process[0])
            is_the_same = abs(process.create_time() - request.process[1]) < 2
            return process if is_the_same and process.status() != psutil.STATUS_ZOMBIE else None
    return None


def _advance(path: Path) -> Advance:
    with contextlib.suppress(EarmarkError):
        folder = StudyFolder(path)
        manifest = folder.manifest()
        finished = manifest.finished and bool(manifest.scored)
        return Advance(folder.clips_with_parts(), len(manifest.clips), finished, bool(manifest.failed))
    return Advance()


def _described(path: Path, advance_of: Callable[[Path], Advance]) -> StartedStudy:
    request = _read_request(path)
    running = bool(_process_of(request))  # first, so that a run that ends meanwhile does not seem to have stopped
    advance, reason = advance_of(path), _last_error(path / "run.log")
    state: State = "failed" if reason else "stopped"
    if running:
        state = "running"
    elif advance.finished and (not reason or advance.lost_clips):
        state = "finished"
    title = f"{request.description}; {request.started:%d %b %Y, %H:%M}" if request else path.name
    return StartedStudy(path, title, state, min(advance.done, advance.total), advance.total, reason, request)


def _last_error(log: Path) -> str:
    """The command's own last word. A run that was killed has none, whatever else its libraries have printed."""
    with contextlib.suppress(OSError):
        for line in reversed(log.read_text("utf-8", errors="replace").splitlines()):
            if line.startswith(ERROR_PREFIX) and "Interrupted" not in line:
                return line.removeprefix(ERROR_PREFIX)
    return ""
