"""A scan's detections as a table for Raven, Audacity or a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from earmark.base.storage import write_atomically
from earmark.reading.events import Event
from earmark.reading.labels.writing import audacity_labels, csv_table, raven_table, table_kind
from earmark.scanning.found import Scan


def export_detections(found: Scan, path: str | Path, detections: Iterable[Event] | None = None) -> None:
    """Write a scan's detections, in the order of time.

    Parameters
    ----------
    found : Scan
        From `scan`.
    path : str or Path
        A name that ends in .selections.txt for Raven, in .txt for Audacity, or in .csv.
    detections : iterable of Event, optional
        From ``found.detections`` or `tighten`. By default, all with a probability of at least 0.5.

    Examples
    --------
    >>> found = earmark.scan(model, "data/clips/drums/drums-001.flac", window=1)
    >>> earmark.export_detections(found, "kicks.selections.txt", found.detections(targets=["1 kick"]))
    >>> earmark.load_events("kicks.selections.txt")[0].label
    '1 kick'
    """
    kind = table_kind(Path(path), len(found.sources))
    write_atomically(
        Path(path), detections_bytes(found, kind, found.detections() if detections is None else detections)
    )


def detections_bytes(found: Scan, kind: str, detections: Iterable[Event]) -> bytes:
    places = {name: place for place, name in enumerate(found.sources)}
    events = sorted(detections, key=lambda event: (places.get(event.recording, 0), event.start))
    if kind == "csv":
        return csv_table(events).encode("utf-8-sig")  # the byte-order mark lets Excel read non-Latin letters
    if kind == "audacity":
        return audacity_labels(events).encode()
    table, lengths = found.scores.table(), np.zeros(len(places))
    np.maximum.at(lengths, table.recordings, table.ends)
    sequence = dict(zip(places, lengths.tolist(), strict=True)) if len(places) > 1 else None
    return raven_table(events, found.model.sample_rate / 2, sequence).encode()
