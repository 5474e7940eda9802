"""`earmark fetch`."""

from typing import Annotated

from typer import Argument

from earmark.cli.progress import Interrupted, progress_bar


def fetch(name: Annotated[str, Argument(help="birds, cough, esc10, keyword, real-drums, sounds or speech.")]) -> None:
    """Download a task's public recordings from their publishers, into your data folder."""
    from earmark.tasks.fetching.download import fetch_source
    from earmark.tasks.fetching.sources import find_source

    source = find_source(name)
    print(*source.notice(), sep="\n", flush=True)
    try:
        with progress_bar("Files") as advance:
            fetch_source(source, advance)
    except KeyboardInterrupt as error:
        raise Interrupted("Nothing was kept.") from error
    print(f"The files are in {source.folder}. The app now offers their sound.")
