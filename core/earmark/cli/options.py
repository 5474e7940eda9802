"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ModelName = Annotated[str, Option("--model", help="A bundled name, FILE.onnx, FILE.tflite, FILE.py:NAME or hf:ID.")]
Outputs = Annotated[str | None, Option(help="logits, log-odds or probabilities, if the model does not say.")]
SampleRate = Annotated[int | None, Option(help="The model's rate in Hz, if it does not say.")]
Classes = Annotated[
    list[str] | None,
    Option(help="A text or CSV file of class names; or the names, repeated or with commas between. CLAP's texts."),
]
Over = Annotated[str | None, Option(help="time, or time-frequency to explain tiles.")]
Word = Annotated[str | None, Option(help="The word to spot with Whisper or a CTC speech recogniser.")]
Pool = Annotated[str | None, Option(help="mean or max: over the model's frames, and over its fixed windows.")]
OutputName = Annotated[str | None, Option(help="The output that holds the scores, if the model has several.")]
Channel = Annotated[str | None, Option(help="The channel to take, counted from 0; or mean.")]
Tier = Annotated[str | None, Option(help="The TextGrid tier or JAMS namespace.")]
LabelColumn = Annotated[str | None, Option(help="The label table's column that says what an event is; or none.")]
ClipColumn = Annotated[str | None, Option(help="Its column that names the clip; or none.")]
PresentColumn = Annotated[str | None, Option(help="Its column that says whether an event is there; or none.")]
Encoding = Annotated[str | None, Option(help="The label file's encoding, such as shift_jis.")]
Explainer = Annotated[str | None, Option(help="halving, shap-partition, plain-occlusion, or FILE.py:NAME.")]
Explainers = Annotated[
    list[str] | None,
    Option("--explainer", help="shap-partition, plain-occlusion, or your own FILE.py:NAME. Repeatable."),
]
Target = Annotated[str | None, Option(help="The class to explain, by name or index.")]
RatherThan = Annotated[str | None, Option(help="Explain why the model prefers the target to this class.")]
LabelFile = Annotated[Path | None, Option("--labels", help="Ground-truth events, in any supported format.")]
Label = Annotated[str | None, Option(help="Which events are the ground truth.")]
Mask = Annotated[str | None, Option(help="What hides a segment, such as soft, background, zeros or noise.")]
Sampling = Annotated[str | None, Option(help="Such as onsets, pooled, or a percentage and window like p20w3.")]
Surrogate = Annotated[str | None, Option(help="Such as effect, lr, shap, rf or tree-shap.")]
Samples = Annotated[int | None, Option(help="Masked copies to ask about. [default: set by the sampling]")]
WholeSounds = Annotated[bool, Option("--whole-sounds", help="Average the importance over each whole sound.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Start = Annotated[float | None, Option(help="Start of an excerpt, in seconds.")]
End = Annotated[float | None, Option(help="End of an excerpt, in seconds.")]
EventSeconds = Annotated[float | None, Option(help="Without labels: the seconds that FF-adapt hides.")]
Width = Annotated[str, Option(help="Figure width in columns: one or two.")]
TaskFiles = Annotated[list[Path] | None, Option("--task", help="A task file of your own. May be repeated.")]
Jobs = Annotated[int | None, Option(help="Worker processes. [default: all cores]")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler to run on.")]
TaskName = Annotated[str, Argument(help="A task file, or a bundled task such as drums.")]


def class_names(given: list[str] | None) -> tuple[str, ...] | str | None:
    """What --classes holds: names, or a file's path."""
    if not given or len(given) > 1:
        return tuple(given) if given else None
    if Path(given[0]).suffix.lower() in (".txt", ".csv", ".tsv") or os.path.isfile(given[0]):  # noqa: PTH113
        return given[0]
    return tuple(name.strip() for name in given[0].split(","))
