"""Audits started from the app, each as a process of its own."""

import contextlib
from datetime import datetime
from pathlib import Path

from earmark.auditing.changes import usual_changes
from earmark.auditing.runner import PARTS, PER_CLASS, ROUNDS, first_queries
from earmark.auditing.stored import read_audit
from earmark.base.errors import EarmarkError
from earmark.base.folders import audits_folder
from earmark.models.model import Model
from earmark.study.background import Advance, Request, StartedStudy, start, started_in
from earmark.study.cost import seconds_for_a_query, sentence_for
from earmark.tasks.task import Task


def audit_cost(task: Task, model: Model) -> str:
    """At most, since a large class is sampled."""
    queries = len(task.clips) * (1 + len(usual_changes(model.sample_rate)))
    sentence = sentence_for(queries, seconds_for_a_query(model, first_queries(task, model).clip))
    return sentence + f" Classes of more than {PER_CLASS} clips are sampled, which takes less." * (
        len(task.clips) > PER_CLASS
    )


def start_audit(task: Task) -> Path:
    request = Request(
        command="audit",
        task=task.name,
        arguments=[str(task.path)],
        description=f"{task.name}: model {Path(task.model.name).name}",
        labels_digest=task.labels_digest(),
        code_digests=[task.model.load().digest, task.clips_digest()],
        started=datetime.now(),
    )
    return start(request, audits_folder(), task.path.stem)


def started_audits() -> list[StartedStudy]:
    return started_in(audits_folder(), _advance)


def _advance(folder: Path) -> Advance:
    with contextlib.suppress(EarmarkError):
        file = read_audit(folder)
        done = sum(1 for _ in (folder / PARTS).glob("*.json")) // ROUNDS
        return Advance(done, len(file.digests), file.finished, bool(file.failed))
    return Advance()
