"""A job: work on one clip, such as a study's methods. This is what runs in worker processes and on a cluster."""

import hashlib
import sys
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import cloudpickle

from earmark.base.code_digest import is_library_file
from earmark.base.errors import EarmarkError
from earmark.explaining.default import built_in_explainer
from earmark.explaining.explainers import BaseExplainer
from earmark.explaining.own_explainer import Explainer, as_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import Method
from earmark.models.fingerprint import fingerprint, same_scores
from earmark.models.model import Model
from earmark.models.spec import ModelSpec
from earmark.study.plan import TABLES
from earmark.study.rows import ClipRows
from earmark.study.tables import Row
from earmark.tasks.recording import Recording

_loading = threading.Lock()  # a Dask worker runs several jobs in threads


@dataclass(frozen=True)
class RunSettings:
    """What all the jobs of one run share."""

    run_id: str  # a worker that outlives a run loads everything anew for the next
    model: ModelSpec
    fingerprint: tuple[float, ...]
    fingerprint_samples: int
    seed: int = 0
    masks: tuple[str, ...] = ()
    added_parts: bytes = cloudpickle.dumps(
        {}
    )  # packed: the masks, samplings and surrogates that were added at run time
    controls_at_every_percent: bool = False
    systems: frozenset[str] = frozenset()  # the keys of the methods that are ranked, and so scored in full


@dataclass(frozen=True)
class PackedExplainer:
    """A user's explainer on its way to a worker: the file to run there, or else the function itself."""

    method: Method
    spec: str | None
    content: bytes  # the file's digest, or the packed function

    @classmethod
    def of(cls, explainer: Explainer) -> PackedExplainer:
        if explainer.spec:
            return cls(explainer.method, explainer.spec, _file_digest(explainer.spec))
        return cls(explainer.method, None, pack(explainer.fn, [explainer.fn]))

    def unpack(self) -> Explainer:
        if self.spec is None:
            explainer = Explainer(cloudpickle.loads(self.content), signed=self.method.signed)
        else:
            explainer = as_explainer(self.spec)
            if _file_digest(self.spec) != self.content:
                raise EarmarkError(f"This worker's copy of {self.spec} is not the one that the run began with.")
        explainer.method = self.method
        return explainer


@dataclass(frozen=True)
class ClipJob(ABC):
    """Work on one clip, for a worker that has the model."""

    recording: Recording

    @abstractmethod
    def run(self, model: Model, settings: RunSettings) -> Outcome: ...

    def failed(self, reason: str) -> Outcome:
        return Outcome(self.recording.name, reason=reason)


@dataclass(frozen=True)
class Job(ClipJob):
    """Either Earmark's methods and controls, which share their queries; or one explainer, which may fail alone."""

    methods: tuple[Method, ...] = ()
    control_masks: tuple[str, ...] = ()
    explainer: PackedExplainer | None = None

    def run(self, model: Model, settings: RunSettings) -> Outcome:
        with _loading:
            explainers = _explainers(settings, self)
        rows = ClipRows(Queries(model, self.recording.clip(model), seed=settings.seed), self.recording)
        outcome = Outcome(self.recording.name)
        for explainer in explainers:
            in_full = explainer.method.key in settings.systems
            outcome.rows.append(rows.method_row(explainer, list(settings.masks), in_full=in_full))
        for mask in self.control_masks:
            outcome.controls.extend(rows.control_rows(mask, every_percent=settings.controls_at_every_percent))
        return outcome

    def failed(self, reason: str) -> Outcome:
        if self.explainer and repr(self.explainer.method.name) not in reason:
            reason = f"With the explainer {self.explainer.method.name!r}: {reason}"
        return super().failed(reason)


@dataclass(frozen=True)
class Outcome:
    clip: str
    rows: list[Row] = field(default_factory=list)
    controls: list[Row] = field(default_factory=list)
    reason: str = ""  # why the job failed


def pack(value: object, functions: list[object]) -> bytes:
    """Pickle `value` for a worker, with the code of the user's `functions`, whose modules it may not have."""
    names = {getattr(getattr(function, "func", function), "__module__", "") for function in functions}
    modules = [module for module in map(sys.modules.get, names) if isinstance(module, ModuleType)]
    modules = [module for module in modules if not is_library_file(vars(module).get("__file__"))]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise EarmarkError(
            f"Your function cannot be sent to the study's workers ({error}). Put an explainer in a file, and name it "
            "as FILE.py:NAME."
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def run_job(settings: RunSettings, job: ClipJob) -> Outcome:
    try:
        with _loading:
            model = _model(settings)
        return job.run(model, settings)
    except MemoryError:
        return job.failed("Out of memory.")
    except EarmarkError as error:
        return Outcome(job.recording.name, reason=str(error))
    except Exception as error:  # from a mask or surrogate that the user added
        return job.failed(f"{type(error).__name__}: {error}")


@lru_cache(maxsize=1)
def _model(settings: RunSettings) -> Model:
    for (kind, name), part in cloudpickle.loads(settings.added_parts).items():
        TABLES[kind][name] = part
    model = settings.model.load()
    if not same_scores(fingerprint(model, settings.fingerprint_samples), settings.fingerprint):
        raise EarmarkError(f"This worker's copy of {settings.model.name} gives other scores than the study's model.")
    return model


def _explainers(settings: RunSettings, job: Job) -> list[BaseExplainer]:
    if job.explainer:
        return [_own_explainer(job.explainer, settings.run_id)]
    if any(method.surrogate in ("rf", "tree-shap") for method in job.methods):
        import_module("sklearn.ensemble")  # now, so that no clip's time includes it
    return [built_in_explainer(method) for method in job.methods]


@lru_cache(maxsize=16)
def _own_explainer(packed: PackedExplainer, run_id: str) -> Explainer:
    return packed.unpack()


def _file_digest(spec: str) -> bytes:
    return hashlib.sha256(Path(spec.rpartition(":")[0]).read_bytes()).digest()
