"""`earmark scan`."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from earmark.base.errors import EarmarkError
from earmark.cli import options
from earmark.cli.progress import Interrupted, progress_bar

if TYPE_CHECKING:
    from earmark.reading.events import Event
    from earmark.scanning.found import Scan

MOST_PRINTED = 20  # where the rest go into a file


def scan(
    audio: Annotated[Path, Argument(help="A recording of any length, or a folder of them.")],
    model: options.ModelName,
    out: Annotated[Path | None, Option(help="Write a table: .selections.txt (Raven), .txt (Audacity) or .csv.")] = None,
    threshold: Annotated[float, Option(help="The least probability of a detection.")] = 0.5,
    target: Annotated[list[str] | None, Option(help="Only this class. May be repeated.")] = None,
    explain: Annotated[bool, Option("--explain", help="Narrow each detection to where its evidence is.")] = False,
    over: Annotated[str, Option(help="With --explain: time, or time-frequency for boxes with bounds in Hz.")] = "time",
    window: Annotated[float | None, Option(help="In seconds. [default: the model's window, or else 3]")] = None,
    hop: Annotated[float | None, Option(help="Seconds between windows. [default: half a window]")] = None,
    channel: options.Channel = None,
    outputs: options.Outputs = None,
    sample_rate: options.SampleRate = None,
    classes: options.Classes = None,
    word: options.Word = None,
    pool: options.Pool = None,
    output_name: options.OutputName = None,
) -> None:
    """Slide a model over long recordings, and list what it hears, the surest first. Ctrl-C keeps what was found."""
    from earmark.models.model import class_index
    from earmark.models.spec import ModelSpec
    from earmark.reading.labels.writing import table_kind
    from earmark.reading.tiling import Tiling
    from earmark.scanning.found import check_threshold
    from earmark.scanning.sliding import empty_scan, slide, sources_of

    check_threshold(threshold)
    if Tiling.chosen(over) and not explain:
        raise EarmarkError("Bounds in Hz come from an explanation. Add --explain.")
    with contextlib.redirect_stdout(sys.stderr):  # what the user's code prints must stay out of the list
        loaded = ModelSpec(model, outputs, sample_rate, options.class_names(classes), word, pool, output_name).load()
        found = empty_scan(loaded, sources_of(loaded, audio), window, hop, channel)
        if out:
            table_kind(out, len(found.sources))
        for name in target or [] if loaded.classes else []:
            class_index(found.classes, name)  # a mistake is better reported now than after ten hours
        with contextlib.suppress(KeyboardInterrupt), progress_bar("Seconds scanned") as advance:
            slide(found, advance)
        detections = found.detections(threshold, targets=target) if len(found.scores) else []
        unfinished = "" if found.complete else f"{len(found.scores)} windows were scanned."
        if explain and found.complete:
            unfinished = _tighten_in_place(found, detections, over)
    _report(found, detections, threshold, _free_name(out) if out and unfinished else out)
    if unfinished:
        raise Interrupted(f"What was found is kept. {unfinished}")
    if found.failed:
        raise EarmarkError(f"{len(found.failed)} of {len(found.sources)} recordings could not be read to their end.")


def _tighten_in_place(found: Scan, detections: list[Event], over: str) -> str:
    """Returns what is left undone, in a sentence."""
    from earmark.explaining.tightening import tighten

    done = 0
    with contextlib.suppress(KeyboardInterrupt), progress_bar("Detections explained") as advance:
        for event in tighten(found, detections, over=over):
            detections[done] = event
            done += 1
            advance(done, len(detections))
    if done == len(detections):
        return ""
    return f"The {done} surest of {len(detections)} detections were narrowed; the others are whole windows."


def _free_name(out: Path) -> Path:
    """A part of a scan never replaces a table, which may be a whole one."""
    while out.exists():
        out = out.with_name(f"unfinished-{out.name}")
    return out


def _report(found: Scan, detections: list[Event], threshold: float, out: Path | None) -> None:
    from earmark.base.names import drawable
    from earmark.export.detections import export_detections

    if out:
        export_detections(found, out, detections)
    for event in detections[:MOST_PRINTED] if out else detections:
        pitch = f"  {event.low:5.0f} to {event.high:5.0f} Hz" if event.is_box else ""
        where = f"  {event.recording}" if len(found.sources) > 1 else ""
        print(
            drawable(f"{event.confidence:.2f}  {event.start:8.2f} to {event.end:8.2f} s{pitch}  {event.label}{where}")
        )
    windows = f"{len(found.scores)} windows of {found.window:g} s"
    summary = f"{len(detections)} detection(s) at {threshold:g} or more, in {windows}."
    if len(found.scores) and not detections:
        best = found.best()
        summary += f" The highest score is {best.confidence:.2f}, for “{best.label}” at {best.start:.1f} s."
    print(summary + (f" Wrote {out}." if out else ""))
    for sentence in [*found.notes, *found.failed.values()]:
        print(sentence, file=sys.stderr)
