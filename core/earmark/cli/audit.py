"""`earmark audit`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from earmark.base.errors import EarmarkError
from earmark.cli import options
from earmark.cli.progress import progress_bar


def audit(
    task: options.TaskName,
    out: Annotated[Path, Option(help="The audit's folder. A second run resumes it.")],
    per_class: Annotated[int, Option(help="Of a larger class, take only so many clips.")] = 40,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the audit that the folder holds.")] = False,
) -> None:
    """Find out how a model does on a task's classes, what each depends on, and which shortcuts it may have learnt."""
    from earmark.auditing import runner
    from earmark.base.names import drawable
    from earmark.export.record import command_line
    from earmark.tasks.task import bundled_tasks

    said: list[str] = []

    def say(sentence: str) -> None:
        if sentence not in said:
            print(drawable(sentence), flush=True)
            said.append(sentence)

    run = partial(runner.audit, task, out, per_class=per_class, jobs=jobs, scheduler=scheduler, overwrite=overwrite)
    with progress_bar("Steps") as advance:
        report = run(progress=advance, on_news=say)
    say(report.accuracy_sentence)
    if not report.accuracy.empty:
        say(report.accuracy.rename_axis(None).to_string(formatters={"accuracy": "{:.0%}".format}))
    for number, sentence in enumerate(report.suspects["sentence"], 1):
        say(f"Suspect {number}: {sentence}")
    for sentence in [report.suspects_sentence] * report.suspects.empty + report.notes:
        say(sentence)
    print("To explore it:", command_line("app", task=None if task in bundled_tasks() else task, audit=out))
    for name, reason in report.failed.items():
        print(f"{name} failed: {reason}", file=sys.stderr)
    if report.failed:
        raise EarmarkError(f"{len(report.failed)} clip(s) failed. A second run retries them.")
