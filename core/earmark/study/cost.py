"""What a study will cost, said before it starts."""

import contextlib
import time
from collections.abc import Sequence

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.base.threads import core_count
from earmark.methods.method import Method
from earmark.methods.samplings import CELL_NAMES
from earmark.models.model import Model
from earmark.reading.clip import Clip
from earmark.scoring.controls import RANDOM_ORDERS
from earmark.scoring.metrics import CURVE_PERCENTS, FF_METRICS
from earmark.study.plan import Plan
from earmark.tasks.recording import Recording

CLIPS_TRIED = 3
QUICK_SECONDS = 0.1  # a first call as quick as this is timed again, without what it spent on warming up


def cost_sentence(model: Model, work: Sequence[tuple[Recording, Sequence[Method]]], with_own: bool) -> str:
    """`work` has the methods that each clip needs. All clips are taken to be as long as the first that can be read."""
    own = " Your own explainers come on top." if with_own else ""
    for recording, _ in work[:CLIPS_TRIED]:
        with contextlib.suppress(EarmarkError):
            clip = recording.opening(model).clip(model)
            counts = {methods: queries_for(methods, clip) for methods in {tuple(methods) for _, methods in work}}
            queries = sum(counts[tuple(methods)] for _, methods in work)
            return sentence_for(queries, seconds_for_a_query(model, clip)) + own
    return f"What this will cost cannot be told beforehand.{own}"


def sentence_for(queries: int, seconds_each: float) -> str:
    wait = duration(queries * seconds_each)
    return f"This takes about {_rounded(queries):,} queries, for which the model needs {wait} on this machine."


def queries_for(methods: Sequence[Method], clip: Clip) -> int:
    """A ranked method runs again for its steadiness, and is scored both as it is and over whole sounds."""
    systems, masks = Plan(methods=tuple(methods)).systems, {method.mask for method in methods}
    curves = (len(methods) + len(systems)) * min(clip.features, len(CURVE_PERCENTS))
    controls = 2 * (1 + RANDOM_ORDERS) * len(FF_METRICS)
    return _to_explain(methods, clip) + _to_explain(systems, clip) + len(masks) * (curves + controls)


def _to_explain(methods: Sequence[Method], clip: Clip) -> int:
    """Surrogates share their samples, and the pooled sampling takes its own from the nine settings.

    The default uses about half of its budget.
    """
    fixed = [method for method in methods if not method.is_default]
    drawn = {(method.mask, method.sampling or method.id): method.samples_for(clip) for method in fixed}
    total = sum(drawn.values())
    for mask in {method.mask for method in methods}:
        total -= drawn.get((mask, "pooled"), 0) * sum((mask, cell) in drawn for cell in CELL_NAMES) // len(CELL_NAMES)
    return total + sum(method.samples_for(clip) // 2 for method in methods if method.is_default)


def seconds_for_a_query(model: Model, clip: Clip) -> float:
    """With all cores at work."""
    for _ in range(2):
        batch, began = np.tile(clip.audio, (core_count(), 1)), time.perf_counter()
        model(batch)
        seconds = time.perf_counter() - began
        if seconds > QUICK_SECONDS:
            break
    return seconds / len(batch)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"about {_rounded(round(seconds / length))} {unit}"
    return "a minute or two" if seconds >= 60 else "less than a minute"


def _rounded(count: int) -> int:
    return int(float(f"{count:.2g}"))
