"""Exporting a study's rankings, its grid, and the difference between two of its methods."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import studies_folder
from earmark.base.storage import write_atomically
from earmark.export.record import Record, command_line, file_kind, shareable
from earmark.export.tables import TABLE_FORMATS, Table, table_bytes
from earmark.scoring.formatting import metric_name
from earmark.scoring.metrics import ANY_FF, METRICS
from earmark.study.grid import grid_means, sampling_title
from earmark.study.rankings import Rankings, rankings_of
from earmark.study.stored import Study, bundled_studies, opened_study

STUDY_FORMATS = ("pdf", "svg", "png", *TABLE_FORMATS)
DIFFERENCE_FOOT = "Means over the clips that both have. The difference is A minus B, with its paired 95 % interval."


def export_rankings(
    study: Study | str | Path,
    path: str | Path,
    *,
    ff: str = "ff_20",
    mask: str | None = None,
    whole_sounds: bool = False,
    width: str = "two",
) -> None:
    """Write how a study's methods and controls rank.

    Parameters
    ----------
    study : Study, str or Path
        A study, its folder, or a bundled study's name.
    path : str or Path
        A .pdf, .svg or .png file shows AUC beside one FF. A .csv or .tex file holds all metrics.
    ff : str
        "ff_adapt", or "ff_X" for a whole X from 1 to 100.
    mask : str, optional
        Score every method's FF under this one mask, rather than under its own.
    whole_sounds : bool
        Average every method and control over whole sounds first.
    width : {"one", "two"}
        In columns: 3.3 or 6.9 inches.

    Examples
    --------
    >>> earmark.export_rankings("drums", "rankings.pdf", ff="ff_adapt", width="one")
    """
    write_atomically(Path(path), rankings_bytes(rankings_of(study, mask, whole_sounds=whole_sounds), path, width, ff))


def export_difference(
    study: Study | str | Path,
    first: str,
    second: str,
    path: str | Path,
    *,
    ff: str = "ff_20",
    mask: str | None = None,
    whole_sounds: bool = False,
    width: str = "two",
) -> None:
    """Write the table of `paired_difference`: two methods compared clip by clip, on every metric.

    Parameters
    ----------
    study : Study, str or Path
        A study, its folder, or a bundled study's name.
    first, second : str
        Methods, by name or id; or the controls, "loudness" and "random".
    path : str or Path
        A .csv or .tex file.
    ff, mask, whole_sounds, width
        As for `export_rankings`.

    Examples
    --------
    >>> earmark.export_difference("drums", "Default", "RF-noise", "difference.tex", whole_sounds=True)
    """
    rankings = rankings_of(study, mask, whole_sounds=whole_sounds)
    write_atomically(Path(path), difference_bytes(rankings, first, second, path, width, ff))


def export_grid(study: Study | str | Path, path: str | Path, *, metric: str = "auc", width: str = "two") -> None:
    """Write one metric's means over the paper's grid of percentages, windows and masks.

    Parameters
    ----------
    study : Study, str or Path
        A study, its folder, or a bundled study's name.
    path : str or Path
        A .pdf, .svg or .png file for heat maps; a .csv or .tex file for a table.
    metric : str
        "auc", "ff_1", "ff_5", "ff_10", "ff_20", "ff_50" or "ff_adapt".
    width : {"one", "two"}
        In columns: 3.3 or 6.9 inches.

    Examples
    --------
    >>> earmark.export_grid("drums", "grid.tex", metric="ff_20")
    """
    write_atomically(Path(path), grid_bytes(opened_study(study), path, width, metric))


def rankings_bytes(rankings: Rankings, name: str | Path, width: str, ff: str) -> bytes:
    kind = file_kind(name, STUDY_FORMATS)
    record = _record("rankings", rankings.study, name, **_checked_options(rankings, ff, width))
    if kind in TABLE_FORMATS:
        metrics = tuple(dict.fromkeys([*rankings.metrics, ff]))
        means, low, high = (rankings.table(metrics, figure) for figure in ("mean", "low", "high"))
        return table_bytes(Table(means.index.to_frame(), means, intervals=(low, high)), kind, width, record)
    if not rankings.bars(ff):
        raise EarmarkError(f"The study has neither AUC nor {metric_name(ff)} to draw.")
    from earmark.figures import printed_studies, printing  # pages import this module, and matplotlib loads slowly

    return printing.printed(
        lambda inches: [printed_studies.rankings_figure(rankings, ff, inches)], width, kind, str(record)
    )


def difference_bytes(rankings: Rankings, first: str, second: str, name: str | Path, width: str, ff: str) -> bytes:
    kind = file_kind(name, TABLE_FORMATS)
    record = _record("difference", rankings.study, name, [first, second], **_checked_options(rankings, ff, width))
    found = rankings.difference(first, second, ff)
    if found.empty:
        raise EarmarkError(f"{first!r} and {second!r} have no score on the same clip.")
    headings = {"first": f"A: {rankings.name_of(first)}", "second": f"B: {rankings.name_of(second)}"}
    table = Table(found.index.map(metric_name).to_frame(), found.rename(columns=headings), "auc", foot=DIFFERENCE_FOOT)
    return table_bytes(table, kind, width, record)


def grid_bytes(study: Study, name: str | Path, width: str, metric: str) -> bytes:
    kind = file_kind(name, STUDY_FORMATS)
    if metric not in METRICS:
        raise EarmarkError(f"Unknown metric {metric!r}. Choose from {listing(METRICS)}.")
    if study.whole_sounds:
        raise EarmarkError("The grid's single settings are not scored over whole sounds. Export the study as it is.")
    grid, record = grid_means(study, metric), _record("grid", study, name, metric=metric, width=width)
    if grid.isna().all(axis=None):
        raise EarmarkError(f"The study has no {metric_name(metric)} for the paper's grid of settings.")
    if kind in TABLE_FORMATS:
        return table_bytes(
            Table(grid.index.to_frame(), grid.rename(columns=sampling_title), metric), kind, width, record
        )
    from earmark.figures import printed_studies, printing

    return printing.printed(
        lambda inches: [printed_studies.grid_figure(grid, metric, inches)], width, kind, str(record)
    )


def _checked_options(rankings: Rankings, ff: str, width: str) -> dict[str, Any]:
    if ff not in ANY_FF:
        raise EarmarkError(f"Unknown FF {ff!r}. Give 'ff_adapt', or 'ff_1' to 'ff_100'.")
    return {"ff": ff, "mask": rankings.mask, "whole_sounds": rankings.study.whole_sounds, "width": width}


def _shareable_study(folder: Path) -> str:
    """`load_study` finds a study that was started in the app by its folder's name."""
    return folder.name if folder.resolve().parent == studies_folder().resolve() else shareable(folder)


def _record(what: str, study: Study, name: str | Path, methods: Sequence[str] = (), **options: object) -> Record:
    folder, manifest = study.folder.path, study.manifest
    source = folder.name if folder in bundled_studies().values() else _shareable_study(folder)
    settings = {
        "task": manifest.task,
        "model_digest": manifest.model_digest,
        "clips": len(study.clips),
        "samples": max(method.samples or 0 for method in study.methods) or None,
        "seed": manifest.plan.seed,
    }
    command = command_line("export", what, arguments=[source, *methods], **options, out=Path(name).name)
    return Record(command, settings | options)
