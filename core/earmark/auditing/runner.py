"""Running an audit, resumably."""

import contextlib
import hashlib
import json
import shutil
import uuid
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from earmark.auditing.candidates import Candidate, gap, measured_candidates, recurring_candidates
from earmark.auditing.changes import Change, usual_changes
from earmark.auditing.cues.recurring import marks_of
from earmark.auditing.jobs import AnswerJob, ChangesJob
from earmark.auditing.measures import Measures
from earmark.auditing.report import Audit, explained_classes, testable_classes
from earmark.auditing.sample import audio_digest, take_sample
from earmark.auditing.stored import FILE_NAME, Answer, AuditFile, ClipResult, Trial, read_audit, write_audit
from earmark.base import limits
from earmark.base.arrays import Flags, Waveform
from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.explaining.queries import Queries
from earmark.models.fingerprint import same_scores
from earmark.models.model import Model
from earmark.reading.tiling import TIME
from earmark.study.cost import seconds_for_a_query, sentence_for
from earmark.study.jobs import ClipJob, RunSettings
from earmark.study.runner import fingerprint_for, run_jobs
from earmark.study.tables import Row
from earmark.tasks.task import Task, load_task

PER_CLASS, PARTS = 40, "audit-parts"
MOST_TRIALS, CLIPS_IN_A_TRIAL = 30, 40  # so that no clip is asked about more than 60 times
ROUNDS = 2  # of jobs for each clip: its answer, and then its changes
CLIPS_IN_MEMORY = 256


def audit(
    task: Task | str | Path,
    out: str | Path,
    *,
    per_class: int = PER_CLASS,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    on_news: Callable[[str], None] | None = None,
) -> Audit:
    """Find out how a model does on a task's clips, what each class depends on, and which shortcuts it may have learnt.

    This needs each clip's true class, as from its folder, but no labelled events. It asks about 30 queries a clip, and
    at most 60. The same call resumes a stopped audit.

    Parameters
    ----------
    task : Task, str or Path
        A task, its file, or a bundled task's name.
    out : str or Path
        The audit's folder.
    per_class : int
        Of a class with more clips, only so many are taken, at random.
    jobs, scheduler
        As for `run_study`.
    overwrite : bool
        Replace an audit of another model or other clips. Without it, that is refused.
    progress : callable, optional
        Called with (steps done, steps in all).
    on_news : callable, optional
        Called with a sentence on the cost before the work, and with one on the accuracy as soon as that is known.

    Returns
    -------
    Audit
        Its ``suspects`` are a DataFrame, the strongest first. A clip that fails is listed in its ``failed``.

    Examples
    --------
    >>> report = earmark.audit("hum", "runs/hum", jobs=1)
    >>> report.suspects[["class_name", "cue"]].values.tolist()[0]
    ['mostly toms', 'steady tone']
    """
    for what, count in (("number of clips for a class", per_class), ("number of jobs", 1 if jobs is None else jobs)):
        limits.check_whole(what, count, 1, 10**6)
    folder = Path(out)
    try:
        run = _Run(task if isinstance(task, Task) else load_task(task), folder, per_class, jobs, scheduler)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", blocking=False):
            if not run.is_done(overwrite):
                run.complete(progress or (lambda done, total: None), on_news or (lambda sentence: None))
    except Timeout as error:
        raise EarmarkError(f"Other work is running in {out}. Wait for it, or choose another folder.") from error
    except OSError as error:
        raise EarmarkError(f"Cannot use {error.filename or out}: {error.strerror}. Finished clips are kept.") from error
    return Audit(folder, run.task)


class _Run:
    def __init__(self, task: Task, folder: Path, per_class: int, processes: int | None, scheduler: str | None) -> None:
        self.task, self.folder, self.processes, self.scheduler = task, folder, processes, scheduler
        self.model = model = task.model.load()
        self.first = first_queries(task, model)
        self.classes = self.first.classes
        self.sample = take_sample(task, model, self.classes, per_class)
        self.recordings = {recording.name: recording for recording in self.sample.recordings}
        samples, scores = fingerprint_for(model, self.sample.recordings)
        self.settings = RunSettings(uuid.uuid4().hex, task.model, scores, samples)
        self.file = AuditFile(
            earmark=version("earmark"),
            task=task.name,
            model_digest=model.digest,
            model_fingerprint=scores,
            sample_rate=model.sample_rate,
            max_samples=model.max_samples,
            task_clips=len(task.clips),
            per_class=per_class,
            digests={name: audio_digest(recording) for name, recording in self.recordings.items()},
            other_names=sorted(self.sample.other_names),
            changes=usual_changes(model.sample_rate),
            failed=self.sample.failed,
        )

    def is_done(self, overwrite: bool) -> bool:
        """This also refuses to replace another audit unasked."""
        if not (self.folder / FILE_NAME).exists():
            return False
        try:
            stored, wanted = read_audit(self.folder), self.file
        except EarmarkError:
            if overwrite:
                return False
            raise
        same_model = stored.model_digest == wanted.model_digest
        same_model = same_model and same_scores(stored.model_fingerprint, wanted.model_fingerprint)
        kept = all(wanted.digests.get(clip.name) == stored.digests[clip.name] for clip in stored.clips)
        if not (overwrite or (same_model and kept)):
            raise EarmarkError(
                f"{self.folder} holds an audit of {'other clips' if same_model else 'another model'}. "
                "Choose another folder, or replace it (--overwrite)."
            )
        is_same = (
            stored.digests == wanted.digests and {clip.name: clip.true for clip in stored.clips} == self.sample.true
        )
        return not overwrite and stored.finished and not stored.failed and is_same

    def complete(self, progress: Callable[[int, int], None], on_news: Callable[[str], None]) -> None:
        file, count = self.file, len(self.recordings)
        on_news(sentence_for(count * (1 + len(file.changes)), seconds_for_a_query(self.model, self.first.clip)))
        if not (self.folder / FILE_NAME).exists():
            write_audit(self.folder, file)
        measures = self._answer(lambda done: progress(done, ROUNDS * count))
        write_audit(self.folder, file)
        on_news(Audit(self.folder).accuracy_sentence)
        self._change(self._candidates(measures), lambda done: progress(count + done, ROUNDS * count))
        file.failed, file.finished = dict(sorted(file.failed.items())), True
        write_audit(self.folder, file)
        if not file.failed:  # or else the next run retries just those
            shutil.rmtree(self.folder / PARTS, ignore_errors=True)

    def _answer(self, progress: Callable[[int], None]) -> list[Measures]:
        file, true = self.file, self.sample.true
        asked = tuple(sorted({index for classes in true.values() for index in classes or []}))
        rows = self._rows([AnswerJob(recording, asked) for recording in self.recordings.values()], progress)
        if not rows:
            clip, reason = next(iter(file.failed.items()))
            raise EarmarkError(f"Every clip failed. {clip}: {reason}")
        for name, [row] in rows.items():
            recording = self.recordings[name]
            window = (recording.start, recording.end) if recording.end else None
            file.clips.append(ClipResult(name=name, window=window, true=true[name], answer=Answer(**row["answer"])))
        file.picks_one_class = len(self.classes) > 1 and all(row["picks_one_class"] for [row] in rows.values())
        self._name_classes([clip.answer for clip in file.clips])
        return [Measures(**row["measures"]) for [row] in rows.values()]

    def _candidates(self, measures: list[Measures]) -> list[tuple[int, Flags, Candidate]]:
        """Each with its class and that class's clips, the most telling first."""
        clips, rate = self.file.clips, self.model.sample_rate
        known = [place for place, clip in enumerate(clips) if clip.true is not None]

        @lru_cache(CLIPS_IN_MEMORY)
        def marks(place: int) -> Flags:
            return marks_of(audio(place), rate)

        def audio(place: int) -> Waveform:
            return self.recordings[clips[known[place]].name].clip(self.model).audio

        found = []
        for target in testable_classes(clips):
            members = np.array([target in (clips[place].true or []) for place in known])
            candidates = [*measured_candidates([measures[place] for place in known], members)]
            candidates += recurring_candidates(audio, marks, members, rate)
            found += [(target, members, candidate) for candidate in candidates]
        return sorted(found, key=lambda each: -gap(each[2].present[each[2].known], each[1][each[2].known]))[
            :MOST_TRIALS
        ]

    def _change(self, candidates: list[tuple[int, Flags, Candidate]], progress: Callable[[int], None]) -> None:
        file = self.file
        names = np.array([clip.name for clip in file.clips if clip.true is not None], object)
        extra: dict[str, list[tuple[Trial, Change]]] = {clip.name: [] for clip in file.clips}
        for target, members, candidate in candidates:
            present, known = candidate.present, candidate.known
            inside, outside = (
                (int(present[group & known].sum()), int((group & known).sum())) for group in (members, ~members)
            )
            described = {name: getattr(candidate, name) for name in ("cue", "phrase", "take_out", "put_in")}
            file.trials.append(trial := Trial(target=target, inside=inside, outside=outside, **described))
            for change, chosen in ((trial.take_out, members & present), (trial.put_in, ~members & ~present & known)):
                for name in names[chosen][:CLIPS_IN_A_TRIAL]:
                    extra[name].append((trial, change))
        jobs = []
        for clip in file.clips:
            asked = {*explained_classes(clip), *(trial.target for trial, _ in extra[clip.name])}
            changes = (*file.changes, *(change for _, change in extra[clip.name]))
            jobs.append(ChangesJob(self.recordings[clip.name], tuple(sorted(asked)), changes))
        rows = self._rows(jobs, progress)
        for clip in file.clips:
            answers = [Answer(**row) if row else None for row in rows.get(clip.name, [])]
            self._name_classes([answer for answer in answers if answer])
            clip.changed = answers[: len(file.changes)]
            for (trial, change), answer in zip(extra[clip.name], answers[len(file.changes) :], strict=False):
                if answer:
                    (trial.without if change is trial.take_out else trial.added)[clip.name] = answer

    def _name_classes(self, answers: list[Answer]) -> None:
        self.file.classes |= {index: self.classes[index] for answer in answers for index in answer.log_odds}

    def _rows(self, jobs: Sequence[ClipJob], progress: Callable[[int], None]) -> dict[str, list[Row]]:
        """Each job's rows, by its clip. A job's file is named after all that it depends on, so it is never stale."""
        paths, rows = {job.recording.name: self._part(job) for job in jobs}, {}
        for name, path in paths.items():
            with contextlib.suppress(OSError, ValueError):
                rows[name] = json.loads(path.read_bytes())
        waiting = [job for job in jobs if job.recording.name not in rows]
        progress(len(rows))
        outcomes = run_jobs(self.settings, waiting, self.processes, self.scheduler, self.model.sample_rate)
        with contextlib.closing(outcomes):
            for done, outcome in enumerate(outcomes, len(rows) + 1):
                if outcome.reason:
                    self.file.failed[outcome.clip] = outcome.reason
                else:
                    rows[outcome.clip] = outcome.rows
                    write_atomically(paths[outcome.clip], json.dumps(outcome.rows).encode())
                progress(done)
        return {name: rows[name] for name in paths if name in rows}

    def _part(self, job: ClipJob) -> Path:
        file, work = self.file, {name: value for name, value in vars(job).items() if name != "recording"}
        described = (
            file.model_digest,
            np.round(file.model_fingerprint, 2).tolist(),
            file.digests[job.recording.name],
            work,
        )
        return self.folder / PARTS / f"{hashlib.sha256(repr(described).encode()).hexdigest()[:32]}.json"


def first_queries(task: Task, model: Model) -> Queries:
    """Of the first clip that can be read. Asking about it checks the model, and tells what kind its scores are."""
    reasons = []
    for name in task.clips:
        try:
            queries = Queries(model, task.recording(name, TIME).opening(model).clip(model))
        except EarmarkError as error:
            reasons.append(f"{name}: {error}")
        else:
            queries.unmasked  # noqa: B018
            return queries
    raise EarmarkError(f"Every clip failed. {reasons[0]}")
