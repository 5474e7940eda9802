"""Running a study, resumably."""

import hashlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from filelock import Timeout

from earmark.base.errors import EarmarkError, listing
from earmark.methods.method import check_whole
from earmark.methods.samplings import PAPER_SAMPLES
from earmark.study.folder import Manifest, StudyFolder
from earmark.study.plan import make_plan
from earmark.study.stored import Study, load_study
from earmark.study.worker import Order, fingerprint, same_fingerprint
from earmark.study.workers import on_cluster, on_this_machine
from earmark.tasks.recording import Recording
from earmark.tasks.task import Task, load_task


def run_study(
    task: Task | str | Path,
    out: str | Path,
    *,
    clips: int | None = None,
    samples: int = PAPER_SAMPLES,
    masks: Sequence[str] | None = None,
    samplings: Sequence[str] | None = None,
    surrogates: Sequence[str] | None = None,
    paper: bool = True,
    default: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Study:
    """Explain and score the task's first `clips` clips with the paper's grid and the default method.

    `masks`, `samplings` and `surrogates` choose a part of the grid; `paper` and `default` switch either off. A run
    resumes what `out` holds, and refuses results of other settings unless `overwrite`. Clips that fail are listed in
    the result's `failed`. `progress` is called with (clips done, clips in all).
    """
    plan = make_plan(
        masks=masks,
        samplings=samplings,
        surrogates=surrogates,
        samples=samples,
        seed=seed,
        paper=paper,
        default=default,
    )
    for what, count in (("number of clips", clips), ("number of jobs", jobs)):
        check_whole(what, 1 if count is None else count, 1, 10**7)
    task = task if isinstance(task, Task) else load_task(task)
    model, folder = task.model.load(), StudyFolder(Path(out))
    recordings, failed = _recordings(task, task.clips[:clips])
    manifest = Manifest(
        earmark=version("earmark"),
        task=task.name,
        model_digest=model.digest,
        model_fingerprint=fingerprint(model),
        plan=plan,
        clips=dict.fromkeys(failed, "") | {recording.name: recording_digest(recording) for recording in recordings},
        failed=failed,
    )
    order = Order(task.model, manifest.model_fingerprint, plan, uuid.uuid4().hex)
    del model  # workers load their own
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        with folder.lock():
            if overwrite:
                folder.clear()
            done = _resumable_clips(folder, manifest)
            folder.write_manifest(manifest)
            left = [recording for recording in recordings if recording.name not in done]
            outcomes = on_cluster(order, left, scheduler) if scheduler else on_this_machine(order, left, jobs)
            report, total = progress or (lambda done, total: None), len(manifest.clips)
            report(total - len(left), total)
            with closing(outcomes):
                for count, (name, outcome) in enumerate(outcomes, total - len(left) + 1):
                    if isinstance(outcome, str):
                        manifest.failed[name] = outcome
                    else:
                        folder.write_part(name, outcome, plan)
                    report(count, total)
            folder.gather(plan)
            folder.write_manifest(manifest.model_copy(update={"finished": True}))
    except Timeout as error:
        raise EarmarkError(f"Another study is running in {out}. Wait for it, or choose another folder.") from error
    except OSError as error:
        raise EarmarkError(f"Cannot use {error.filename or out}: {error.strerror}. Finished clips are kept.") from error
    return load_study(out)


def recording_digest(recording: Recording) -> str:
    with Path(str(recording.source)).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    events = recording.events and sorted((event.start, event.end, event.label) for event in recording.events)
    settings = (recording.label, recording.true_class, recording.start, recording.end)
    digest.update(repr((events, *settings, recording.segment_seconds, recording.event_seconds)).encode())
    return digest.hexdigest()[:32]


def _recordings(task: Task, names: list[str]) -> tuple[list[Recording], dict[str, str]]:
    task.unmatched  # noqa: B018  (a label table that cannot be read stops the study, rather than failing each clip)
    recordings, failed = [], {}
    for name in names:
        try:
            recordings.append(task.recording(name))
        except EarmarkError as error:
            failed[name] = str(error)
    return recordings, failed


def _resumable_clips(folder: StudyFolder, wanted: Manifest) -> set[str]:
    """The clips that the folder holds already, provided that they belong to this very study."""
    advice = "Choose another folder, or pass --overwrite to replace it."
    done = folder.finished_clips()
    if not folder.manifest_path.exists():
        if done or folder.scores.exists() or any(folder.parts.glob("*")):
            raise EarmarkError(f"{folder.path} holds results without a manifest. {advice}")
        return done
    stored = folder.manifest()
    if not done:
        return done
    changed = [name for name in sorted(done) if stored.clips.get(name) != wanted.clips.get(name)]
    same_model = same_fingerprint(stored.model_fingerprint, wanted.model_fingerprint)
    for differs, what in (
        (stored.model_digest != wanted.model_digest or not same_model, "another model"),
        (
            set(stored.plan.methods) != set(wanted.plan.methods) or stored.plan.seed != wanted.plan.seed,
            "other settings",
        ),
        (changed, f"clips that have changed or are not in this run ({listing(changed)})"),
    ):
        if differs:
            raise EarmarkError(f"{folder.path} holds a study with {what}. {advice}")
    return done
