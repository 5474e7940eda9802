"""Running a study, resumably."""

import contextlib
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from importlib.metadata import version
from pathlib import Path

from filelock import Timeout

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.explaining.own_explainer import Explainer, ExplainerLike, built_in_among, own_explainers
from earmark.methods.masks import MASKS
from earmark.methods.method import Method
from earmark.models.fingerprint import fingerprint, usual_samples
from earmark.models.model import Model
from earmark.study.cluster import on_cluster
from earmark.study.cost import cost_sentence
from earmark.study.folder import StudyFolder
from earmark.study.jobs import ClipJob, Job, Outcome, PackedExplainer, RunSettings, pack
from earmark.study.manifest import Manifest, recording_digest
from earmark.study.plan import Plan, added_parts, as_runnable_here, make_plan
from earmark.study.processes import on_this_machine
from earmark.study.resuming import Resumer, Start
from earmark.study.stored import Study, load_study
from earmark.tasks.recording import Recording
from earmark.tasks.task import Task, load_task

Progress = Callable[[int, int], None]
# Beside so many queries a clip, tracing the controls at every X adds little.
COSTLY_SAMPLES = 2000


def run_study(
    task: Task | str | Path,
    out: str | Path,
    *,
    explainers: Sequence[ExplainerLike] = (),
    over: str | None = None,
    clips: int | None = None,
    samples: int | None = None,
    masks: Sequence[str] | None = None,
    samplings: Sequence[str] | None = None,
    surrogates: Sequence[str] | None = None,
    paper: bool = True,
    default: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    on_cost: Callable[[str], None] | None = None,
) -> Study:
    """Explain and score a task's clips with many methods, and store the results.

    A run adds to the study that `out` holds, and computes only the clips and methods that it lacks. So the same call
    resumes a stopped study, and a call with one more explainer runs only that one.

    Parameters
    ----------
    task : Task, str or Path
        A task, its file, or a bundled task's name.
    out : str or Path
        The study's folder.
    explainers : sequence of callable, str or Explainer
        Methods of your own, "shap-partition" or "plain-occlusion", beside any that the task names. See `Explainer`.
    over : {"time", "time-frequency"}, optional
        As for `explain`. By default, what the task says.
    clips : int, optional
        Take only so many of the task's first clips.
    samples : int, optional
        For the paper's grid, where it is 3000, or four for each tile if that is more.
        The default method keeps its own budget.
    masks, samplings, surrogates : sequence of str, optional
        Run only this part of the paper's grid.
    paper, default : bool
        Whether to run the paper's grid, and the default method.
    seed : int
        The same seed gives the same results, with any number of workers.
    jobs : int, optional
        The number of worker processes. By default, one for each core.
    scheduler : str, optional
        The address of a Dask scheduler to run on instead.
    overwrite : bool
        Replace the study in `out`, once the new one is finished. Without it, another model, other settings or a
        changed clip are refused.
    progress : callable, optional
        Called with (clips done, clips in all).
    on_cost : callable, optional
        Called before the work starts, with a sentence on how many queries it will ask and how long those will take.

    Returns
    -------
    Study
        See `load_study`. A clip or explainer that fails is listed in its ``failed``, and the rest go on.

    Examples
    --------
    >>> def energy(model, audio, target):
    ...     return audio**2
    >>> study = earmark.run_study("drums", "runs/energy", clips=2, paper=False, explainers=[energy])
    >>> sorted(set(study.scores["method"]))
    ['energy', 'search-soft-adaptive']
    """
    for what, count in (("number of clips", clips), ("number of jobs", jobs)):
        limits.check_whole(what, 1 if count is None else count, 1, 10**7)
    if not isinstance(task, Task):
        task = load_task(task)
    named = [*task.explainers, *(explainers if isinstance(explainers, list | tuple) else [explainers])]
    own = list(own_explainers(named).values())
    plan = make_plan(
        masks=masks,
        samplings=samplings,
        surrogates=surrogates,
        samples=samples,
        seed=seed,
        paper=paper,
        default=default,
        more=[*built_in_among(named), *(explainer.method for explainer in own)],
        tiled=task.file.tiling(over) is not None,
    )
    folder = StudyFolder(Path(out))
    try:
        folder.check_is_ours()
        run = _Run(task, task.clips[:clips], over or task.file.over, plan, own, folder)
        folder.path.mkdir(parents=True, exist_ok=True)
        with folder.lock():
            run.complete(overwrite, jobs, scheduler, progress or (lambda done, total: None), on_cost)
    except Timeout as error:
        raise EarmarkError(f"Another study is running in {out}. Wait for it, or choose another folder.") from error
    except OSError as error:
        raise EarmarkError(f"Cannot use {error.filename or out}: {error.strerror}. Finished clips are kept.") from error
    return load_study(folder.path)


class _Run:
    def __init__(
        self, task: Task, names: list[str], over: str, plan: Plan, own: list[Explainer], folder: StudyFolder
    ) -> None:
        self.task, self.folder = task, folder
        self.explainers = [PackedExplainer.of(explainer) for explainer in own]
        self.model = task.model.load()
        self.recordings, unreadable = _recordings(task, names, self.model, over)
        self.sample_rate = self.model.sample_rate
        self.fingerprint_samples, scores = fingerprint_for(self.model, self.recordings)
        digests = {recording.name: recording_digest(recording) for recording in self.recordings}
        self.wanted = Manifest(
            earmark=version("earmark"),
            task=task.name,
            model_digest=self.model.digest,
            model_fingerprint=scores,
            fingerprint_samples=self.fingerprint_samples,
            classes=self.model.classes or (),
            counts_events=task.file.target_from == "count",
            over=over,
            plan=plan,
            clips=dict.fromkeys(unreadable, "") | digests,
            failed=unreadable,
        )

    def complete(
        self,
        overwrite: bool,
        processes: int | None,
        scheduler: str | None,
        progress: Progress,
        on_cost: Callable[[str], None] | None,
    ) -> None:
        resumer = Resumer(self.folder, self.wanted, self.model, self.recordings)
        start = resumer.start_over() if overwrite else resumer.resume()
        methods = [method for method in start.manifest.plan.methods if _can_run(method)]
        settings, jobs = self._settings(start.manifest.plan, methods), []
        for recording in self.recordings:
            jobs += self._jobs(recording, start, methods, settings.masks)
        if on_cost and jobs:
            on_cost(
                cost_sentence(
                    self.model,
                    [(job.recording, job.methods) for job in jobs if not job.explainer],
                    bool(self.explainers),
                )
            )
        del resumer, self.model  # workers load their own
        outcomes = run_jobs(settings, jobs, processes, scheduler, self.sample_rate)
        with contextlib.closing(outcomes):
            self._store(start, outcomes, Counter(job.recording.name for job in jobs), progress)

    def _settings(self, plan: Plan, methods: list[Method]) -> RunSettings:
        parts = {place: part for method in methods for place, part in added_parts(method).items()}
        functions = [value for part in parts.values() for value in vars(part).values() if callable(value)]
        masks = {method.mask for method in methods} | {packed.method.mask for packed in self.explainers}
        return RunSettings(
            run_id=uuid.uuid4().hex,
            model=self.task.model,
            fingerprint=self.wanted.model_fingerprint,
            fingerprint_samples=self.fingerprint_samples,
            seed=plan.seed,
            masks=tuple(sorted(masks & MASKS.keys())),
            added_parts=pack(parts, functions),
            controls_at_every_percent=sum(method.samples or 0 for method in methods) >= COSTLY_SAMPLES,
            systems=frozenset(method.key for method in plan.systems),
        )

    def _jobs(self, recording: Recording, start: Start, methods: list[Method], masks: Sequence[str]) -> list[Job]:
        name = recording.name
        missing = tuple(method for method in methods if (name, method.key) not in start.done)
        uncontrolled = tuple(mask for mask in masks if (name, mask) not in start.controlled)
        jobs = [Job(recording, missing, uncontrolled)] if missing or uncontrolled else []
        own = [packed for packed in self.explainers if (name, packed.method.key) not in start.done]
        return jobs + [Job(recording, explainer=packed) for packed in own]

    def _store(self, start: Start, outcomes: Generator[Outcome], left: Counter[str], progress: Progress) -> None:
        """A study that is to be replaced is not touched until the new one has a result."""
        manifest, folder, total = start.manifest, self.folder, len(start.manifest.clips)
        begun = start.keep_parts or not (manifest.replaces and folder.holds_results())
        if begun:
            folder.begin(manifest, keep_parts=start.keep_parts)
        unwritten: list[Outcome] = []
        progress(total - len(left), total)
        for outcome in outcomes:
            earlier = manifest.failed.get(outcome.clip, "")
            if outcome.reason not in earlier:
                manifest.failed[outcome.clip] = f"{earlier} {outcome.reason}".strip()
            if outcome.rows and not begun:
                folder.begin(manifest, keep_parts=False)
                begun = True
            unwritten.append(outcome)
            while begun and unwritten:
                written = unwritten.pop()
                folder.write_part(written.rows, written.controls, manifest.plan)
            left[outcome.clip] -= 1
            if not left[outcome.clip]:
                del left[outcome.clip]
                progress(total - len(left), total)
        if not begun:
            clip, reason = next(iter(manifest.failed.items()))
            raise EarmarkError(f"Every clip failed, so the study in {folder.path} was kept as it is. {clip}: {reason}")
        manifest.failed = dict(sorted(manifest.failed.items()))
        folder.finish(manifest)


def run_jobs(
    settings: RunSettings, jobs: Sequence[ClipJob], processes: int | None, scheduler: str | None, sample_rate: int
) -> Generator[Outcome]:
    if scheduler and jobs:
        return on_cluster(settings, jobs, scheduler, sample_rate)
    return on_this_machine(settings, jobs, processes)


def _recordings(task: Task, names: list[str], model: Model, over: str) -> tuple[list[Recording], dict[str, str]]:
    """Those that can be read, each cut to the window that the model is to hear; and why the others cannot be."""
    recordings, unreadable = [], {}
    for name in names:
        try:
            recordings.append(task.recording(name, over).at_best_window(model))
        except EarmarkError as error:
            unreadable[name] = str(error)
    return recordings, unreadable


def fingerprint_for(model: Model, recordings: list[Recording]) -> tuple[int, tuple[float, ...]]:
    """The length of the sounds, and their scores. A model that refuses the usual length gets that of a clip."""
    samples = usual_samples(model)
    scores = fingerprint(model, samples)
    for recording in recordings[:10]:
        if scores:
            break
        with contextlib.suppress(EarmarkError):
            samples = len(recording.clip(model).audio)
            scores = fingerprint(model, samples)
    return samples, scores


def _can_run(method: Method) -> bool:
    """A stored method also runs on new clips, if this process has the same parts."""
    with contextlib.suppress(EarmarkError):
        return not method.is_own and as_runnable_here(method).code == method.code
    return False
