"""Events as the tables that Audacity, Raven and spreadsheets open. Our own reader opens each of them too."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from earmark.base.errors import EarmarkError
from earmark.base.names import not_a_formula
from earmark.reading.events import Event

RAVEN_SUFFIX = ".selections.txt"


def table_kind(path: Path, recordings: int) -> str:
    name = path.name.lower()
    if name.endswith(".csv"):
        return "csv"
    if name.endswith(RAVEN_SUFFIX):
        return "raven"
    if not name.endswith(".txt"):
        raise EarmarkError(
            f"Cannot write events as {path.name!r}. End it in {RAVEN_SUFFIX} (Raven), .txt (Audacity) or .csv."
        )
    if recordings > 1:
        raise EarmarkError(f"Audacity's labels are for one recording. End the name in {RAVEN_SUFFIX} or .csv.")
    return "audacity"


def audacity_labels(events: Sequence[Event]) -> str:
    lines = []
    for event in events:
        lines.append(f"{event.start:.6f}\t{event.end:.6f}\t{_one_line(event.label)}\n")
        if event.is_box:
            low, high = (-1 if bound is None else bound for bound in (event.low, event.high))
            lines.append(f"\\\t{low:.6f}\t{high:.6f}\n")
    return "".join(lines)


def raven_table(events: Sequence[Event], top_hertz: float, lengths: Mapping[str, float] | None = None) -> str:
    """Every selection needs an upper bound. With the `lengths` of several recordings, they are one sequence."""
    firsts, total = {}, 0.0
    for name, seconds in (lengths or {}).items():
        firsts[name], total = total, total + seconds
    scored = any(event.confidence is not None for event in events)
    header = ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"]
    rows = [[*header, *["Begin Path", "File Offset (s)"] * bool(firsts), "Annotation", *["Confidence"] * scored]]
    for number, event in enumerate(events, 1):
        first, high = (
            firsts.get(event.recording, 0.0),
            max(top_hertz, event.hertz[0]) if event.high is None else event.high,
        )
        row = [str(number), "Spectrogram 1", "1", f"{first + event.start:.6f}", f"{first + event.end:.6f}"]
        row += [f"{event.hertz[0]:.1f}", f"{high:.1f}"]
        row += [event.recording.replace("\t", " "), f"{event.start:.6f}"] * bool(firsts)
        rows.append([*row, _one_line(event.label), *[f"{event.confidence or 0:.4f}"] * scored])
    return "".join("\t".join(row) + "\n" for row in rows)


def csv_table(events: Sequence[Event]) -> str:
    table, boxed = io.StringIO(), any(event.is_box for event in events)
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["file", "start", "end", "label", "confidence", *["low_freq", "high_freq"] * boxed])
    for event in events:
        times, confidence = (round(event.start, 6), round(event.end, 6)), round(event.confidence or 0, 4)
        row = [event.recording, *times, event.label, confidence, *[event.low, event.high] * boxed]
        writer.writerow(map(not_a_formula, row))
    return table.getvalue()


def _one_line(label: str) -> str:
    return " ".join(label.split())
