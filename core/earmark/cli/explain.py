"""`earmark explain`."""

import contextlib
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from earmark.base.errors import UndefinedMetric, listing
from earmark.cli import options
from earmark.cli.progress import progress_bar

if TYPE_CHECKING:
    from earmark.views.report import Report

TOP_SEGMENTS = 5


def explain(
    audio: Annotated[Path, Argument(help="A recording in any common format.")],
    model: options.ModelName,
    target: options.Target = None,
    labels: options.LabelFile = None,
    label: options.Label = None,
    tier: Annotated[str | None, Option(help="The TextGrid tier or JAMS namespace.")] = None,
    mask: options.Mask = None,
    sampling: options.Sampling = None,
    surrogate: options.Surrogate = None,
    samples: options.Samples = None,
    seed: options.Seed = 0,
    segment: Annotated[float, Option(help="Segment length in seconds.")] = 0.1,
    start: options.Start = None,
    end: options.End = None,
    event_seconds: Annotated[float | None, Option(help="Without labels: the seconds that FF-adapt hides.")] = None,
    outputs: options.Outputs = None,
    sample_rate: options.SampleRate = None,
    word: options.Word = None,
    trust: Annotated[bool, Option("--trust", help="Add the band, stability and held-out fit.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    plot: Annotated[Path | None, Option(help="Write the overlay: .pdf, .svg, .png, .mp4 or .html.")] = None,
    width: options.Width = "two",
) -> None:
    """Explain one recording, for its predicted class unless --target names another."""
    from earmark.base.storage import write_atomically
    from earmark.explaining.queries import Queries
    from earmark.export.overlays import OVERLAY_FORMATS, scenes_bytes
    from earmark.export.record import Record, file_kind, shareable_argument
    from earmark.figures.scene import report_scene
    from earmark.methods.method import Method
    from earmark.models.spec import load_model
    from earmark.reading.audio import recording_seconds
    from earmark.reading.labels.files import events_for, read_labels
    from earmark.tasks.recording import Recording
    from earmark.views.report import report_on

    method, seconds = Method.chosen(mask, sampling, surrogate, samples), recording_seconds(audio)
    if plot:
        file_kind(plot, OVERLAY_FORMATS)
    events = (
        events_for(read_labels(labels, tier=tier, label=label), str(labels), str(audio), seconds) if labels else None
    )
    recording = Recording(audio.name, audio, events, label, None, start or 0.0, end, segment, event_seconds)
    with (
        progress_bar("Queries") as advance,
        contextlib.redirect_stdout(sys.stderr),
    ):  # a model's prints stay out of JSON
        box = load_model(model, outputs=outputs, sample_rate=sample_rate, word=word)
        report = report_on(Queries(box, recording.clip(box), seed=seed), recording, method, target, advance)
    found = report.as_json() | (_trust(report) if trust else {})
    if events and not report.truth:
        found["notes"].append(
            f"No event is labelled {label!r}. The labels are {listing({e.label: 0 for e in events})}."
        )
    if plot:
        typed = map(shareable_argument, sys.argv[1:])
        record = Record(
            shlex.join(["earmark", *typed]), {**vars(report.result.method), "seed": seed, "target": found["target"]}
        )
        write_atomically(plot, scenes_bytes([report_scene([report])], plot, width, record))
    print(json.dumps(found) if as_json else _summary(report, found))


def _trust(report: "Report") -> dict[str, Any]:
    try:
        trust = report.result.trust
    except UndefinedMetric as reason:
        return {"band": None, "stability": None, "held_out_r2": None, "notes": [*report.notes, str(reason)]}
    band = {"low": trust.low.tolist(), "high": trust.high.tolist()}
    return {"band": band, "stability": trust.stability, "held_out_r2": trust.held_out_r2}


def _summary(report: "Report", found: dict) -> str:
    from earmark.figures.scene import explanation_track

    result = report.result
    lines = [
        f"{report.recording.name}: the model says “{result.predicted_name}”.",
        f"Explained “{result.target_name}” (probability {found['probability']:.3f}) with {result.method.name}, "
        f"{result.method.samples} samples.",
    ]
    if not result.flat:
        edges = result.clip.edges
        lines.append("Most important segments:")
        lines += [
            f"  {edges[i]:7.2f} to {edges[i + 1]:.2f} s  {result.importance[i]:.3g}"
            for i in result.ranking()[:TOP_SEGMENTS]
        ]
    lines.append(explanation_track(result, report.assessment.values).summary())
    lines.append(" · ".join(f"{name} control AUC {value:.3f}" for name, value in found["controls"].items()))
    trust = {"Stability": found.get("stability"), "Held-out R²": found.get("held_out_r2")}
    lines.append(" · ".join(f"{name} {value:.2f}" for name, value in trust.items() if value is not None))
    return "\n".join(filter(None, lines + found["notes"]))
