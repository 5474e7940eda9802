"""`earmark app`."""

import contextlib
import socket
import threading
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Option

from earmark.base.errors import EarmarkError
from earmark.cli import options


def serve(
    port: Annotated[int | None, Option(min=1, max=65535, help="[default: 8501, or the next free one]")] = None,
    task: options.TaskFiles = None,
    study: Annotated[list[Path] | None, Option(help="A study folder of your own. May be repeated.")] = None,
    audit: Annotated[list[Path] | None, Option(help="An audit folder of your own. May be repeated.")] = None,
    explainer: options.Explainers = None,
) -> None:
    """Open the explorer in a browser. It listens on this machine only."""
    from earmark.base.folders import app_folder

    if task or explainer:
        from earmark.views.catalog import Catalog

        for own in Catalog(task or [], explainer or []).named:
            own.clips  # noqa: B018  (a mistake is better reported here than in the browser)
    if study:
        from earmark.study.stored import load_study

        list(map(load_study, study))
    if audit:
        from earmark.auditing.stored import read_audit

        list(map(read_audit, audit))
    if port:
        _check_free(port)
    from streamlit.web import cli

    given = {"task": task, "study": study, "audit": audit, "explainer": explainer}
    named = [f"--{option}={value}" for option, values in given.items() for value in values or []]
    threading.Thread(target=_preload, daemon=True).start()
    flags = [f"--server.port={port}"] if port else []
    cli.main(["run", str(app_folder() / "app.py"), *flags, "--", *named], prog_name="streamlit")


def _check_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise EarmarkError(f"Port {port} is not available. Choose another with --port.") from error


def _preload() -> None:
    """Use the time that the browser takes to open. The page imports these again, and reports any failure."""
    with contextlib.suppress(ImportError):
        import_module("earmark.models.onnx_file")
