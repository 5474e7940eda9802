"""A study's manifest: what was run, on what, and how far."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import first_problem, read_bytes, write_atomically
from earmark.methods.surrogates import SURROGATES
from earmark.reading.tiling import TIME
from earmark.study.plan import Plan
from earmark.tasks.recording import Recording

SIGNATURE = re.compile(rb'\s*\{\s*"format": ?\d+,\s*"earmark": ?"')


class Manifest(BaseModel):
    format: Literal[1, 2, 3] = 3
    earmark: str
    task: str
    model_digest: str
    model_fingerprint: tuple[float, ...]
    fingerprint_samples: int | None = None  # the length of the fingerprint's sounds; None in format 1
    classes: tuple[str, ...] = ()
    counts_events: bool = False  # whether the classes are counts, so that they have an order
    over: str = TIME
    plan: Plan
    clips: dict[str, str]  # name -> digest of its audio, events and class
    scored: list[str] = []  # the clips that have results
    failed: dict[str, str] = {}  # name -> reason, where any method failed
    finished: bool = False
    replaces: bool = False  # of a run under way: whether it will replace the folder's tables, or add to them


def is_manifest(path: Path) -> bool:
    """Whether Earmark wrote the file, even if it is now damaged or from a newer version."""
    with path.open("rb") as file:
        opening = file.read(2**20)
    return bool(SIGNATURE.match(opening)) or all(key in opening for key in (b'"earmark"', b'"model_digest"'))


def read_manifest(path: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(read_bytes(path, limits.LABEL_BYTES))
    except ValidationError as error:
        raise EarmarkError(f"{path} is damaged, or from a newer Earmark: {first_problem(error)}.") from error
    if manifest.format == 1:
        manifest.scored = sorted(manifest.clips.keys() - manifest.failed.keys())
        signs = {name: surrogate.signed for name, surrogate in SURROGATES.items()}
        methods = [replace(method, signed=signs.get(str(method.surrogate))) for method in manifest.plan.methods]
        manifest.plan = Plan(methods=tuple(methods), seed=manifest.plan.seed)
    return manifest


def write_manifest(path: Path, manifest: Manifest) -> None:
    write_atomically(path, manifest.model_dump_json(indent=1).encode())


def recording_digest(recording: Recording) -> str:
    with Path(str(recording.source)).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    events = recording.events and sorted((event.start, event.end, event.label) for event in recording.events)
    place = (recording.start, recording.end, recording.segment_seconds, recording.event_seconds)
    digest.update(repr((events, recording.label, recording.true_class, *place)).encode())
    if recording.channel is not None:
        digest.update(str(recording.channel).encode())
    if recording.auc_of_size:
        digest.update(b"size")
    if recording.tiling:
        digest.update(repr((recording.tiling, [event.hertz for event in recording.events or []])).encode())
    return digest.hexdigest()[:32]
