"""Downloading a source. Its folder appears whole, or not at all."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pooch
from filelock import FileLock, Timeout

from earmark.base.errors import EarmarkError
from earmark.tasks.fetching.preparing import PREPARATIONS
from earmark.tasks.fetching.sources import PublicFile, Source

GITHUB = "https://raw.githubusercontent.com"
AT_ONCE, TIMEOUT_SECONDS = 8, 30


def fetch_source(source: Source, progress: Callable[[int, int], None]) -> None:
    """`progress` gets (files done, files in all), and may raise to stop the download."""
    unfinished = source.folder.with_name(f".{source.name}.unfinished")
    try:
        source.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(source.folder.with_name(f".{source.name}.lock"), blocking=False):
            if source.is_complete:
                return
            try:
                shutil.rmtree(unfinished, ignore_errors=True)  # of a process that was killed
                if source.folder.is_dir():  # its files need no second download, if their checksums are right
                    shutil.copytree(source.folder, unfinished)
                _download_all(source.files(), unfinished, progress)
                if source.name in PREPARATIONS:
                    PREPARATIONS[source.name](source, unfinished)
                if source.ingredients:
                    shutil.rmtree(unfinished / source.ingredients)
                (unfinished / "CREDIT").write_text("\n".join([source.about, *source.credit, ""]), "utf-8")
                _put_in_place(unfinished, source.folder)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    except Timeout as error:
        raise EarmarkError(f"{source.name} is being fetched already. Wait for that to end.") from error
    except OSError as error:
        raise EarmarkError(f"Cannot write to {source.folder.parent}: {error.strerror}. Nothing was kept.") from error


def _put_in_place(unfinished: Path, folder: Path) -> None:
    """A folder that is there already only gains files, since the user may have edited those that it has."""
    if not folder.is_dir():
        unfinished.rename(folder)
        return
    for file in filter(Path.is_file, sorted(unfinished.rglob("*"))):
        place = folder / file.relative_to(unfinished)
        if file.name == "CREDIT" or not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            file.replace(place)


def _download_all(files: list[PublicFile], folder: Path, progress: Callable[[int, int], None]) -> None:
    pooch.get_logger().setLevel("ERROR")
    for parent in {(folder / file.name).parent for file in files}:
        parent.mkdir(parents=True, exist_ok=True)
    progress(0, len(files))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        try:
            for done, future in enumerate([pool.submit(_download, file, folder) for file in files], 1):
                future.result()
                progress(done, len(files))
        finally:
            pool.shutdown(cancel_futures=True)


def _download(file: PublicFile, folder: Path) -> None:
    address, path = f"{os.environ.get('EARMARK_MIRROR', GITHUB).rstrip('/')}/{quote(file.address)}", folder / file.name
    try:
        pooch.retrieve(
            address, file.sha256, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        )
    except ValueError as error:
        raise EarmarkError(
            f"{address} is not the file that was published: its checksum differs. Nothing was kept."
        ) from error
    except OSError as error:  # the errors of `requests` are OSErrors too
        reason = error.strerror or getattr(getattr(error, "response", None), "reason", "the connection failed")
        raise EarmarkError(f"Cannot download {address}: {reason}. Nothing was kept.") from error
