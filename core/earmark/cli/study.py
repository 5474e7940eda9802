"""`earmark study`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from earmark.base.errors import EarmarkError
from earmark.cli import options
from earmark.cli.progress import progress_bar


def study(
    task: options.TaskName,
    out: Annotated[Path, Option(help="The study's folder. A second run resumes it.")],
    explainer: options.Explainers = None,
    over: options.Over = None,
    clips: Annotated[int | None, Option(help="Only the first N clips.")] = None,
    samples: Annotated[int | None, Option(help="For the paper's grid, not the default method. [default: 3000]")] = None,
    jobs: options.Jobs = None,
    mask: Annotated[list[str] | None, Option(help="Only this mask of the grid. May be repeated.")] = None,
    sampling: Annotated[list[str] | None, Option(help="Only this sampling, such as pooled or p20w3. Likewise.")] = None,
    surrogate: Annotated[list[str] | None, Option(help="Only this surrogate. Likewise.")] = None,
    paper: Annotated[bool, Option(help="Run the paper's grid.")] = True,
    default: Annotated[bool, Option(help="Run the default method.")] = True,
    seed: options.Seed = 0,
    scheduler: options.Scheduler = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the study that the folder holds.")] = False,
) -> None:
    """Explain and score every clip of a task with many methods, and print how they rank."""
    from earmark.export.record import command_line
    from earmark.scoring.formatting import format_metric, metric_name
    from earmark.study.rankings import Rankings
    from earmark.study.runner import run_study
    from earmark.study.sentences import caveats, like_for_like
    from earmark.tasks.task import bundled_tasks, load_task

    loaded = load_task(task)
    for sentence in loaded.unmatched:
        print(sentence, file=sys.stderr)
    with progress_bar("Clips") as advance:
        done = run_study(
            loaded, out, explainers=explainer or [], over=over, clips=clips,
            samples=samples, masks=mask, samplings=sampling, surrogates=surrogate,
            paper=paper, default=default, seed=seed, jobs=jobs, scheduler=scheduler, overwrite=overwrite,
            progress=advance, on_cost=partial(print, flush=True),
        )  # fmt: skip
    if done.clips:
        rankings = Rankings(done)
        table = rankings.table()
        shown = table.apply(lambda column: column.map(lambda value: format_metric(column.name, value)))
        print(shown.rename(columns=metric_name).rename_axis(None).to_string())
        print(*filter(None, [like_for_like(rankings), *caveats(rankings)]), sep="\n")
        own_task = None if task in bundled_tasks() else task
        print("To explore it:", command_line("app", task=own_task, study=out, explainer=explainer))
    reasons = set(done.failed.values())
    for name, reason in done.failed.items() if len(reasons) > 1 or done.clips else ():
        print(f"{name} failed: {reason}", file=sys.stderr)
    if done.failed:
        shared = f": {reasons.pop()}" if len(reasons) == 1 and not done.clips else ". A second run retries them."
        raise EarmarkError(f"{len(done.failed)} of {len(done.manifest.clips)} clips failed{shared}")
