"""The `earmark` command. Commands import the library inside their bodies, so that --help answers at once."""

import sys

import typer

from earmark.base.errors import EarmarkError
from earmark.cli import audit, explain, export, fetch, folders, scan, serve, study
from earmark.cli.progress import Interrupted

INTERRUPTED = 130

app = typer.Typer(
    help="See where an audio classifier found its evidence, and whether to believe it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(serve.serve)
app.command()(explain.explain)
app.command()(scan.scan)
app.command()(study.study)
app.command()(audit.audit)
app.command()(fetch.fetch)
app.command()(folders.init)
app.command()(folders.drum_clips)
app.add_typer(export.app, name="export")


def main() -> None:
    """A user's mistake ends in one line on standard error."""
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a terminal may lack a label's letters
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="earmark", standalone_mode=False)
    except (EarmarkError, OSError) as error:
        status = _fail(str(error), 1)
    except MemoryError:
        status = _fail("Out of memory. Choose a shorter excerpt, or fewer samples.", 1)
    except typer.TyperException as error:
        status = _fail(f"{error.format_message()} See --help.", 2)
    except Interrupted as interruption:
        sys.exit(_fail(f"Interrupted. {interruption}", INTERRUPTED))
    except KeyboardInterrupt, typer.Abort:
        status = INTERRUPTED
    if status == INTERRUPTED:
        _fail("Interrupted. What was finished is kept; the same command resumes a study or an audit.", status)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    print("earmark:", " ".join(message.split()), file=sys.stderr)
    return status
