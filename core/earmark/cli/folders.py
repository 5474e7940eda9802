"""`earmark init` and `earmark drum-clips`: the commands that set up a task."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.base.errors import EarmarkError
from earmark.cli import options


def init(
    folder: Annotated[Path, Argument(help="A folder of recordings, with or without labels.")],
    model: options.ModelName,
    out: Annotated[Path, Option(help="The task file to write.")] = Path("task.toml"),
    labels: options.LabelFile = None,
    label: options.Label = None,
    target: options.Target = None,
    outputs: options.Outputs = None,
    sample_rate: options.SampleRate = None,
    classes: options.Classes = None,
    word: options.Word = None,
    pool: options.Pool = None,
    output_name: options.OutputName = None,
    channel: options.Channel = None,
    tier: options.Tier = None,
    label_column: options.LabelColumn = None,
    clip_column: options.ClipColumn = None,
    present_column: options.PresentColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Write a starting task file for a folder."""
    from earmark.export.record import command_line
    from earmark.models.spec import ModelSpec
    from earmark.reading.labels import LabelOptions
    from earmark.tasks.starter import start_task
    from earmark.tasks.task import load_task

    spec = ModelSpec(model, outputs, sample_rate, options.class_names(classes), word, pool, output_name)
    spec.load()
    answers = LabelOptions(label, tier, label_column, clip_column, present_column, encoding)
    start_task(folder, out, spec, labels, {**vars(answers), "target": target, "channel": channel})
    try:
        task = load_task(out)
        clips = task.clips
    except EarmarkError:
        out.unlink()  # so that the command can be given again, with the answer
        raise
    source = f"labels from {task.file.labels}" if task.file.labels else "no labels"
    print(f"Wrote {out}: {len(clips)} clips, {source}.")
    for sentence in task.unmatched:
        print(sentence, file=sys.stderr)
    print("Next:", command_line("app", task=out))


def drum_clips(
    out: Annotated[Path, Argument(help="A new folder for the clips, their labels and task.toml.")],
    hits: Annotated[
        list[Path] | None, Option(help="A folder with kick/, snare/, tom/ and cymbal/. [default: synthesized kits]")
    ] = None,
    clips: Annotated[int, Option(min=1, max=100_000)] = 50,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Generate a Drums task, from synthesized kits or from real hits."""
    from earmark.tasks.drums.clips import load_kit
    from earmark.tasks.drums.folders import counting_clips, write_clips
    from earmark.tasks.starter import write_task_file

    if out.exists() and any(out.iterdir()):
        raise EarmarkError(f"{out} is not empty. Choose a new folder.")
    write_clips(out, "drums", counting_clips(clips, seed, [load_kit(folder) for folder in hits or []]))
    values = {"model": "drums", "clips": ".", "labels": "labels.csv", "label": "kick", "target_from": "count"}
    write_task_file(out / "task.toml", {"name": out.resolve().name, **values})
    print(f"Wrote {clips} clips and {out / 'task.toml'}.")
