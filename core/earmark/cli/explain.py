"""`earmark explain`."""

import contextlib
import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.cli import options
from earmark.cli.progress import progress_bar


def explain(
    audio: Annotated[Path, Argument(help="A recording in any common format.")],
    model: options.ModelName,
    target: options.Target = None,
    rather_than: options.RatherThan = None,
    labels: options.LabelFile = None,
    label: options.Label = None,
    tier: options.Tier = None,
    label_column: options.LabelColumn = None,
    clip_column: options.ClipColumn = None,
    present_column: options.PresentColumn = None,
    encoding: options.Encoding = None,
    over: options.Over = None,
    rows: Annotated[int | None, Option(help="The number of rows of frequency. [default: 16]")] = None,
    low: Annotated[float | None, Option(help="The lowest row's lower bound, in Hz. [default: 0]")] = None,
    high: Annotated[float | None, Option(help="The highest row's upper bound. [default: half the rate]")] = None,
    explainer: options.Explainer = None,
    mask: options.Mask = None,
    sampling: options.Sampling = None,
    surrogate: options.Surrogate = None,
    samples: options.Samples = None,
    whole_sounds: options.WholeSounds = False,
    seed: options.Seed = 0,
    segment: Annotated[float, Option(help="Segment length in seconds.")] = 0.1,
    start: options.Start = None,
    end: options.End = None,
    channel: options.Channel = None,
    event_seconds: options.EventSeconds = None,
    outputs: options.Outputs = None,
    sample_rate: options.SampleRate = None,
    classes: options.Classes = None,
    word: options.Word = None,
    pool: options.Pool = None,
    output_name: options.OutputName = None,
    trust: Annotated[bool, Option("--trust", help="Add the band, and the stability in a repeat.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    plot: Annotated[Path | None, Option(help="Write the overlay: .pdf, .svg, .png, .mp4 or .html.")] = None,
    width: options.Width = "two",
) -> None:
    """Explain one recording, for its predicted class unless --target names another.

    Of a recording that is longer than the model's window, this takes the window in which the class scores highest; or,
    given only --start, the window from there.
    """
    from earmark.base.names import printable
    from earmark.base.storage import write_atomically
    from earmark.cli.printout import result_json, result_text
    from earmark.explaining.one_clip import choose_explainer
    from earmark.explaining.proof import proof_of
    from earmark.explaining.queries import Queries
    from earmark.export.overlays import OVERLAY_FORMATS, scenes_bytes
    from earmark.export.record import Record, file_kind, shareable_argument
    from earmark.figures.scene import recording_scene
    from earmark.models.spec import ModelSpec
    from earmark.reading.audio import recording_seconds
    from earmark.reading.labels import LabelOptions
    from earmark.reading.labels.files import read_events
    from earmark.reading.tiling import Tiling
    from earmark.tasks.recording import Recording

    if plot:
        file_kind(plot, OVERLAY_FORMATS)
    events = None
    if labels:
        answers = LabelOptions(label, tier, label_column, clip_column, present_column, encoding)
        events = read_events(labels, answers, audio, recording_seconds(audio))
    recording = Recording(
        printable(audio.name),
        audio,
        events,
        label,
        start=start or 0.0,
        end=end,
        channel=channel,
        segment_seconds=segment,
        tiling=Tiling.chosen(over, rows, low, high),
        event_seconds=event_seconds,
    )
    # What the user's code prints must stay out of the JSON.
    with contextlib.redirect_stdout(sys.stderr):
        chosen = choose_explainer(explainer, mask, sampling, surrogate, samples)
        loaded = ModelSpec(model, outputs, sample_rate, options.class_names(classes), word, pool, output_name).load()
        if start is not None and end is None:
            recording = recording.opening(loaded)
        with progress_bar("Seconds scanned") as advance:
            recording = recording.at_best_window(loaded, target, advance)
    with progress_bar("Queries") as advance, contextlib.redirect_stdout(sys.stderr):
        queries = Queries(loaded, recording.clip(loaded), seed=seed)
        explained = recording.class_to_explain(queries, target)
        recording.truth(queries.classes[explained], queries.classes)  # any question about it comes before the work
        result = chosen.run(queries, queries.contrast(explained, rather_than), advance)
        assessment = recording.assess(queries, result.over_whole_sounds() if whole_sounds else result)
        assessment.proof = proof_of(queries, assessment.result)
        found = result_json(recording, assessment, assessment.controls(queries), trust=trust)
    if plot:
        command = shlex.join(["earmark", *map(shareable_argument, sys.argv[1:])])
        record = Record(command, {**assessment.result.method.settings(), "seed": seed, "target": explained})
        write_atomically(plot, scenes_bytes([recording_scene(recording, [assessment])], plot, width, record))
    print(json.dumps(found) if as_json else result_text(recording, assessment, found))
