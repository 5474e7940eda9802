"""A user's function as an explainer."""

import copy
import re
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from earmark.base.arrays import Waveform
from earmark.base.code_digest import code_digest
from earmark.base.errors import EarmarkError, listing
from earmark.base.places import described, where_defined, where_raised
from earmark.base.user_code import UserFile, python_target
from earmark.explaining.explainers import BaseExplainer, Cost, OnDraft
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries, Target, Watcher
from earmark.methods.maps import importance_from
from earmark.methods.method import BUILT_IN, DEFAULT, ONSET_EFFECT, PEER_METHODS, Method, check_mask
from earmark.models.model import Model

ExplainerFunction = Callable[[Model, Waveform, int], Any]
USUAL_MASK = "zeros"
# Names that tables already use for Earmark's methods and controls.
TAKEN_NAMES = re.compile(
    "|".join(method.name for method in (DEFAULT, ONSET_EFFECT, *PEER_METHODS))
    + r"|Earlier default|(RF|LR|SHAP|TREE-SHAP|EFFECT)-(zeros|noise).*|.*\(control\)"
)


class Explainer(BaseExplainer):
    """An explanation method of your own, to draw, score and rank beside Earmark's.

    A bare function works wherever an Explainer does. Wrap it to give it a name or a sign convention.

    Parameters
    ----------
    fn : callable
        ``fn(model, audio, target)`` gets a `Model`, a float32 waveform of shape (samples,) at the model's rate, and a
        class index. It returns an array or tensor of values that are evenly spaced over the clip: one for each
        sample, frame or segment. Higher means more important, and each segment gets the mean of its values. Or it
        returns ``values, hertz``: a map of shape (frequencies, times), and its rows' middles or bounds in Hz. Over
        time alone, a map is summed.
    name : str, optional
        What pages, figures and tables call it. By default, the function's name.
    signed : bool, optional
        True if positive values support the class and negative ones oppose it; False if they only say how much a
        moment matters. By default a result counts as signed if it has a negative value.

    Examples
    --------
    >>> def energy(model, audio, target):
    ...     return audio**2
    >>> result = earmark.explain(model, audio, explainer=earmark.Explainer(energy, name="Energy", signed=False))
    >>> result.method.name, result.importance.shape
    ('Energy', (48,))
    """

    def __init__(self, fn: ExplainerFunction, *, name: str | None = None, signed: bool | None = None) -> None:
        if not callable(fn):
            raise EarmarkError(f"An explainer must be a function (model, audio, target), not a {type(fn).__name__}.")
        self.fn, self.signed, self.mask = fn, signed, USUAL_MASK
        self.name = " ".join(str(name or "").split())
        own_name = getattr(getattr(fn, "func", fn), "__name__", type(fn).__name__)  # `func`, of a partial
        self.id = self.name or own_name.strip("<>")
        if is_built_in(self.id):
            raise EarmarkError(f"One of Earmark's explainers is named {self.id!r}. Rename yours.")
        self.spec: str | None = None  # "FILE.py:NAME", if it was loaded so
        self._file: UserFile | None = None

    def __call__(self, model: Model, audio: Waveform, target: int) -> Any:
        """Call the function."""
        with self._file.active() if self._file else nullcontext():
            return self.fn(model, audio, target)

    @cached_property
    def method(self) -> Method:  # type: ignore[override]
        """Its description, as results and studies hold it."""
        title = self.name or self.id
        if TAKEN_NAMES.fullmatch(title):
            title += " (yours)"
        with self._file.active() if self._file else nullcontext():
            neighbours = [path.read_bytes() for path in self._file.files()[1:]] if self._file else []
            code = code_digest(self.fn, neighbours)
        return Method(self.mask, explainer=self.id, title=title, signed=self.signed, code=code)

    def with_mask(self, mask: str | None) -> Explainer:
        """A copy whose FF hides with `mask`."""
        check_mask(mask or self.mask)
        changed = copy.copy(self)
        changed.mask = mask or self.mask
        changed.method = replace(self.method, mask=changed.mask)
        return changed

    def run(
        self, queries: Queries, target: Target, watch: Watcher | None = None, on_draft: OnDraft | None = None
    ) -> Explanation:
        """Explain the clip of `queries`. `explain` is the way to call this."""
        # Its progress is unknown, but the watcher may still stop it.
        return self._run(queries, target, lambda count: watch and watch(0, 1))

    def run_with_cost(self, queries: Queries, target: Target) -> tuple[Explanation, Cost]:
        """`run`, counting the clips that the function gives the model."""
        counts: list[int] = []
        began = time.perf_counter()
        result = self._run(queries, target, counts.append)
        return result, Cost(sum(counts), time.perf_counter() - began)

    def _run(self, queries: Queries, target: Target, on_batch: Callable[[int], object]) -> Explanation:
        method = self.method
        if isinstance(target, tuple):
            raise EarmarkError(f"The explainer {method.name!r} explains one class, not one rather than another.")
        model = queries.model.for_clip(queries.clip.audio).observed(on_batch)
        try:
            values = self(model, queries.clip.audio.copy(), target)
        except EarmarkError as error:
            raise EarmarkError(f"The explainer {method.name!r} failed{where_raised(error)}: {error}") from error
        except (Exception, SystemExit) as error:
            raise EarmarkError(f"The explainer {method.name!r} raised {described(error)}") from error
        whose = f"The result of the explainer {method.name!r}{where_defined(self.fn)}"
        importance = importance_from(values, queries.clip, whose)
        if self.signed is False and importance.min() < 0:
            raise EarmarkError(f"{whose} has negative values, but is declared as unsigned.")
        return Explanation.of(queries, method, target, importance)


ExplainerLike = Explainer | ExplainerFunction | str


def is_built_in(given: ExplainerLike) -> bool:
    return isinstance(given, str) and given in BUILT_IN


def own_explainers(given: Iterable[ExplainerLike]) -> dict[str, Explainer]:
    """Those that are not built in, by id. One may be named twice, but two must not share an id or a name."""
    by_id: dict[str, Explainer] = {}
    for explainer in (as_explainer(each) for each in given if not is_built_in(each)):
        for other in by_id.values():
            namesakes = other.id == explainer.id or other.method.name == explainer.method.name
            if namesakes and other.method.key != explainer.method.key:
                raise EarmarkError(f"Two explainers are named {explainer.method.name!r}. Rename one.")
        by_id.setdefault(explainer.id, explainer)
    return by_id


def built_in_among(given: Iterable[ExplainerLike]) -> list[Method]:
    return [Method.built_in(str(each)) for each in given if is_built_in(each)]


def as_explainer(given: ExplainerLike) -> Explainer:
    """From an Explainer, a function, or "FILE.py:NAME". A file is run."""
    if isinstance(given, Explainer):
        return given
    if not isinstance(given, str):
        return Explainer(given)
    target = python_target(given)
    if not target:
        raise EarmarkError(f"Name an explainer as FILE.py:NAME, or choose {listing(BUILT_IN)}; not {given!r}.")
    path, name = target
    if not path.is_file():
        raise EarmarkError(f"The explainer's file {path} does not exist.")
    file = UserFile(path)
    found = file.find(name, "function or Explainer")
    if isinstance(found, Explainer):
        explainer = Explainer(found.fn, name=found.name, signed=found.signed)
    else:
        explainer = Explainer(found)
    explainer.id, explainer.spec, explainer._file = name, f"{file.path}:{name}", file
    return explainer


def anchored_spec(spec: str, folder: Path) -> str:
    """With its file taken from `folder`."""
    return spec if is_built_in(spec) else str(folder / Path(spec).expanduser())
