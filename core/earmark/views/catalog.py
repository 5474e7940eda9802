"""The tasks, models and explainers on offer: the bundled ones, and those named on the command line.

Links, stars and widgets choose from here by name. Nothing that they hold is ever used as a path.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from earmark.base.errors import EarmarkError, listing
from earmark.explaining.default import built_in_explainer
from earmark.explaining.explainers import BaseExplainer
from earmark.explaining.own_explainer import ExplainerLike, own_explainers
from earmark.explaining.proof import proof_of
from earmark.explaining.queries import Queries
from earmark.models.model import Model
from earmark.models.spec import ModelSpec, bundled_models
from earmark.reading.tiling import TIME, Tiling
from earmark.scoring.assessment import Assessment
from earmark.tasks.fetching.sources import NotFetched, find_source
from earmark.tasks.recording import Recording
from earmark.tasks.task import Task, bundled_tasks, load_task
from earmark.views.view import View

FIRST_TASK = "drums"


class Catalog:
    def __init__(self, tasks: Sequence[Task | str | Path] = (), explainers: Sequence[ExplainerLike] = ()) -> None:
        self.tasks: dict[str, Task] = {}
        for given in tasks:
            task = given if isinstance(given, Task) else load_task(given)
            if self.tasks.setdefault(task.name, task).path != task.path:
                raise EarmarkError(f"Two tasks are named {task.name!r}. Give one of them another `name`.")
        self.named = list(self.tasks.values())
        bundled = sorted(bundled_tasks(), key=lambda name: name != FIRST_TASK)
        self.task_names = list(dict.fromkeys([*self.tasks, *bundled]))
        self.models = {name: task.model for name, task in self.tasks.items()}
        self.unfetched = {name: "" for name in bundled if name not in self.tasks}  # each task's source
        self.look_for_recordings()
        self.models |= {name: ModelSpec(name) for name in bundled_models() if name not in self.models}
        self._loaded: dict[object, Model] = {}
        of_tasks = dict.fromkeys(spec for task in self.named for spec in task.explainers)
        self.explainers = own_explainers([*of_tasks, *explainers])

    def look_for_recordings(self) -> None:
        """Take in the bundled tasks whose recordings have been fetched."""
        unfetched = {}
        for name, source in self.unfetched.items():
            if source and not find_source(source).folder.is_dir():
                unfetched[name] = source
                continue
            try:
                task = load_task(name)
            except NotFetched as error:
                unfetched[name] = error.source
            except EarmarkError:
                unfetched[name] = ""  # its folder is there, but is damaged: `task` says how
            else:
                self.tasks, self.models = self.tasks | {name: task}, self.models | {name: task.model}
        self.unfetched = unfetched

    @property
    def explainer_specs(self) -> list[str]:
        return [explainer.spec for explainer in self.explainers.values() if explainer.spec]

    def task(self, name: str) -> Task:
        if name in self.unfetched:
            return load_task(name)
        if name not in self.tasks:
            raise EarmarkError(f"There is no task {name!r} here, only {listing(self.tasks)}. Name its file (--task).")
        if self.tasks[name].is_outdated:
            self.tasks[name] = load_task(self.tasks[name].path)
            self.models[name] = self.tasks[name].model
        return self.tasks[name]

    def model(self, name: str) -> Model:
        """Loaded again once its file has changed. The earlier one is kept, so that no other model gets its `id`."""
        version = self.model_version(name)
        if version not in self._loaded:
            self._loaded[version] = self.models[name].load()
        return self._loaded[version]

    def has_loaded(self, name: str) -> bool:
        return self.model_version(name) in self._loaded

    def model_version(self, name: str) -> tuple[object, ...]:
        if name not in self.models:
            raise EarmarkError(f"There is no model {name!r} here, only {listing(self.models)}.")
        return self.models[name].version()

    def explainer(self, view: View) -> BaseExplainer:
        if not view.method.is_own:
            return built_in_explainer(view.method)
        if view.explainer not in self.explainers:
            raise EarmarkError(f"There is no explainer {view.explainer!r} here. Name its file (--explainer).")
        return self.explainers[str(view.explainer)].with_mask(view.mask)

    def offers(self, view: View) -> bool:
        with contextlib.suppress(EarmarkError):
            self.explainer(view)
            return view.clip in self.task(view.task).names and (view.model or view.task) in self.models
        return False

    def recording(self, view: View) -> Recording:
        recording = replace(self.task(view.task).recording(view.clip), asks=False)
        if view.start is not None or view.end is not None:
            recording = replace(recording, start=view.start or 0.0, end=view.end)
        return self.for_model(recording, view)

    def for_model(self, recording: Recording, view: View) -> Recording:
        """A task's true class means nothing to another model with other classes, and nor do its rows."""
        owner = self.tasks.get(view.model or view.task)
        tiling = owner.file.tiling(view.over or TIME) if owner else Tiling.chosen(view.over)
        recording = replace(recording, tiling=tiling)
        if not view.model or recording.true_class is None:
            return recording
        if self.model(view.model).classes == self.model(view.task).classes:
            return recording
        return replace(recording, stated_class=None, class_from=None)

    def placed(self, view: View, recording: Recording) -> View:
        """With no excerpt, a view of a long recording is of its opening. This moves it to the best window instead."""
        if view.start is not None and view.end is None:
            return view
        best = self.for_model(recording, view).at_best_window(self.model(view.model or view.task), view.target)
        return view.changed(start=best.start, end=best.end) if best.chosen_from else view

    def method_name(self, view: View) -> str:
        known = self.explainers.get(view.explainer or "")
        return known.method.name if known else view.method.name

    def assessed(self, views: Sequence[View], recording: Recording | None = None) -> Iterator[Assessed]:
        """Explain and score each view, of its task's clip or else of `recording`.

        Consecutive views of one clip, model and seed share their queries.
        """
        queries = None
        for view in views:
            heard = self.for_model(recording, view) if recording else self.recording(view)
            model = self.model(view.model or view.task)
            clip = heard.clip(model)
            if not queries or (queries.model, queries.clip.digest, queries.seed) != (model, clip.digest, view.seed):
                queries = Queries(model, clip, seed=view.seed)
            target = queries.contrast(heard.class_to_explain(queries, view.target), view.rather_than)
            result = self.explainer(view).run(queries, target)
            yield Assessed(view, heard, queries, heard.assess(queries, result))


class Assessed(NamedTuple):
    view: View
    recording: Recording
    queries: Queries
    assessment: Assessment

    def proved(self) -> Assessed:
        if self.assessment.proof:
            return self
        proof = proof_of(self.queries, self.assessment.result)
        return self._replace(assessment=replace(self.assessment, proof=proof))
