"""One clip's share of a study. This is what runs in worker processes and on a cluster."""

import contextlib
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from earmark.base.arrays import Floats, random_stream
from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.explaining.explanation import Explanation, explain_with
from earmark.explaining.queries import Queries
from earmark.models.model import Model
from earmark.models.spec import ModelSpec
from earmark.reading.events import Event
from earmark.scoring.assessment import assess, percent_curve
from earmark.scoring.metrics import auc
from earmark.study.plan import EVENT_LENGTHS, Plan
from earmark.tasks.recording import Recording

Row = dict[str, Any]
_loading = threading.Lock()  # a Dask worker runs several clips in threads


@dataclass(frozen=True)
class Order:
    model: ModelSpec
    fingerprint: tuple[float, ...]
    plan: Plan
    run: str  # a worker that outlives a run loads the model anew for the next


def fingerprint(model: Model) -> tuple[float, ...]:
    """Scores on a fixed sound. They reveal new weights, which a Python model may load from anywhere."""
    length = min(3 * model.sample_rate, model.max_samples or 3 * model.sample_rate)
    bursts = np.sin(np.linspace(0, 9, length)) ** 8
    sound = 0.2 * bursts * random_stream(0, "fingerprint").standard_normal(length)
    try:
        return tuple(model(sound[None].astype(np.float32))[0, :32].tolist())
    except EarmarkError:
        return ()  # it takes only clips of the task's own length; the digest of its files still identifies it


def same_fingerprint(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return len(first) == len(second) and bool(np.allclose(first, second, rtol=2e-3, atol=2e-3))


def study_clip(order: Order, recording: Recording) -> tuple[str, list[Row] | str]:
    """The clip's name, with its rows or the reason that it failed."""
    try:
        with _loading:
            model = _model(order.model, order.fingerprint, order.run)
        return recording.name, clip_rows(model, recording, order.plan)
    except (EarmarkError, MemoryError) as error:
        return recording.name, str(error) or "Out of memory."


@lru_cache(maxsize=1)
def _model(spec: ModelSpec, expected: tuple[float, ...], run: str) -> Model:
    model = spec.load()
    if not same_fingerprint(fingerprint(model), expected):
        raise EarmarkError(f"This worker's copy of {spec.name} gives other scores than the study's model.")
    return model


def clip_rows(model: Model, recording: Recording, plan: Plan) -> list[Row]:
    queries = Queries(model, recording.clip(model), seed=plan.seed)
    return [
        _row(queries, recording, explain_with(queries, method, recording.true_class), plan) for method in plan.methods
    ]


def _row(queries: Queries, recording: Recording, result: Explanation, plan: Plan) -> Row:
    events = recording.truth(result.target_name)
    by_mask = {
        mask: assess(queries, result, events, event_seconds=recording.event_seconds, mask=mask) for mask in plan.masks
    }
    own = by_mask[result.method.mask]
    row = {
        "clip": recording.name,
        "target": result.target,
        "predicted": result.predicted,
        **vars(result.method),
        **own.values,
        "target_name": result.target_name,
        "predicted_name": result.predicted_name,
        "recognised": recording.true_class is None or result.recognised,
        "log_odds": float(result.log_odds[result.target]),
        "why_no_auc": own.why_no_auc,
        **{f"auc_{control}": value for control, value in own.controls.items()},
        "edges": result.clip.edges,
        "importance": result.importance,
        "auc_by_length": _auc_by_length(result, events or []),
    }
    if not result.flat:
        row["insertion"] = percent_curve(queries, result, keep=True)
        for mask, assessment in by_mask.items():
            row[f"ff_curve_{mask}"] = row["log_odds"] - percent_curve(queries, result, mask)
            row[f"ff_adapt_{mask}"] = assessment.values["ff_adapt"]
    return row


def _auc_by_length(result: Explanation, events: list[Event]) -> Floats | None:
    with contextlib.suppress(UndefinedMetric):
        return np.array([auc(result, events, first_seconds=seconds) for seconds in EVENT_LENGTHS])
    return None
