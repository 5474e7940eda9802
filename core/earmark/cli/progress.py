"""A progress bar with the time left, on standard error and only in a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Interrupted(Exception):
    """Ctrl-C, in a command that has something of its own to say about what was kept."""


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    columns = (what, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left")
    with progress.Progress(*columns, console=console, transient=True, speed_estimate_period=3600) as bar:
        task = bar.add_task(what, total=None)

        def advance(done: int, total: int) -> None:
            if bar.tasks[0].total is None:
                bar.reset(task, total=total, completed=done)  # resumed work says nothing about the speed
            bar.update(task, completed=done)

        yield advance
