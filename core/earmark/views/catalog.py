"""The tasks and models on offer: the bundled ones, and those named on the command line.

Links, stars and widgets choose from here by name. Nothing that they hold is ever used as a path.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.models.model import Model
from earmark.models.spec import ModelSpec, bundled_models
from earmark.tasks.recording import Recording
from earmark.tasks.task import Task, bundled_tasks, load_task
from earmark.views.view import View


class Catalog:
    def __init__(self, tasks: Sequence[Task | str | Path] = ()) -> None:
        self.tasks: dict[str, Task] = {}
        for task in (task if isinstance(task, Task) else load_task(task) for task in tasks):
            if self.tasks.setdefault(task.name, task).path != task.path:
                raise EarmarkError(f"Two tasks are named {task.name!r}. Give one of them another `name`.")
        self.named = list(self.tasks.values())
        for name in sorted(bundled_tasks(), key=lambda name: name != "drums"):
            with contextlib.suppress(EarmarkError):  # its recordings are not on this machine
                self.tasks.setdefault(name, load_task(name))
        self.models = {name: task.model for name, task in self.tasks.items()}
        self.models |= {name: ModelSpec(name) for name in bundled_models() if name not in self.models}
        self._loaded: dict[ModelSpec, Model] = {}

    def task(self, name: str) -> Task:
        if name not in self.tasks:
            raise EarmarkError(
                f"There is no task {name!r} here, only {listing(self.tasks)}. Name its file with --task."
            )
        return self.tasks[name]

    def model(self, name: str) -> Model:
        if name not in self.models:
            raise EarmarkError(f"There is no model {name!r} here, only {listing(self.models)}.")
        if (spec := self.models[name]) not in self._loaded:
            self._loaded[spec] = spec.load()
        return self._loaded[spec]

    def offers(self, view: View) -> bool:
        known = view.task in self.tasks and (view.model or view.task) in self.models
        return known and view.clip in self.tasks[view.task].clips

    def recording(self, view: View) -> Recording:
        recording = self.task(view.task).recording(view.clip)
        if view.start is not None or view.end is not None:
            recording = replace(recording, start=view.start or 0.0, end=view.end)
        return self.for_model(recording, view)

    def for_model(self, recording: Recording, view: View) -> Recording:
        """A task's true class means nothing to another model with other classes."""
        other = view.model and recording.true_class is not None
        if other and self.model(str(view.model)).classes != self.model(view.task).classes:
            return replace(recording, true_class=None)
        return recording
