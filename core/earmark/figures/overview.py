"""A long recording at a glance: the leading classes over time, above its labelled events."""

import base64
import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from earmark.base.errors import EarmarkError
from earmark.base.names import folded, name_forms, short_name
from earmark.figures import colours
from earmark.reading.events import Event
from earmark.scanning.found import THRESHOLD, Scan

LANES, MOST_EVENTS = 6, 20_000


def overview_data(
    found: Scan, span: tuple[float, float], events: Sequence[Event], target: str | None
) -> dict[str, Any]:
    """What the page's overview draws. The `target` has a lane, however low it scores."""
    starts, classes = found.starts, found.classes
    leading = [classes[index] for index in np.argsort(-found.scores.best, kind="stable")[:LANES]]
    if len(starts) and target is not None and target not in leading:
        leading = [*leading[: LANES - 1], target]
    return {
        "span": span,
        "window": found.window,
        "starts": starts.round(4).tolist(),
        "lanes": [_lane(found, name, len(starts)) for name in leading],
        "threshold": THRESHOLD,
        "events": _events(events[:MOST_EVENTS], classes),
        "colours": {"heard": colours.SUPPORTS, "truth": colours.TRUTH},
    }


def _lane(found: Scan, name: str, windows: int) -> dict[str, str]:
    percents = np.floor(100 * np.nan_to_num(found.probabilities(name)[:windows])).astype(np.uint8)
    return {"target": name, "title": short_name(name), "percents": base64.b64encode(percents.tobytes()).decode()}


def _events(events: Sequence[Event], classes: tuple[str, ...]) -> list[dict[str, Any]]:
    """Each with the class that it names, if any."""
    named = {folded(form): name for name in classes for form in name_forms(name)} if events else {}
    targets = (next(filter(None, (named.get(folded(each)) for each in (e.label, *e.aliases))), None) for e in events)
    return [
        {"start": event.start, "end": event.end, "label": event.label, "target": target}
        for event, target in zip(events, targets, strict=True)
    ]


def detections_in_order(found: Scan) -> list[Event]:
    """By time, and the surest first where they start together."""
    with contextlib.suppress(EarmarkError):  # the model hears more classes at once than a long scan keeps
        return sorted(found.detections(), key=lambda event: event.start)
    return []
