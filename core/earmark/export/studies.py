"""Exporting a study's rankings and grid."""

from functools import partial
from pathlib import Path

from earmark.base.errors import EarmarkError, listing
from earmark.base.storage import write_atomically
from earmark.export.record import Record, command_line, file_kind, shareable
from earmark.export.tables import TABLE_FORMATS, table_bytes
from earmark.scoring.assessment import CURVE_PERCENTS, METRICS, metric_name
from earmark.study.grid import grid_means, sampling_title
from earmark.study.rankings import Rankings
from earmark.study.stored import Study, bundled_studies, load_study

STUDY_FORMATS = ("pdf", "svg", "png", *TABLE_FORMATS)


def export_rankings(
    study: Study | str | Path, path: str | Path, *, ff: str = "ff_20", mask: str | None = None, width: str = "two"
) -> None:
    """Write AUC beside one FF as .pdf, .svg or .png, or all metrics as .csv or .tex.

    `ff` is "ff_adapt" or "ff_X" for a whole X up to 100. With `mask`, every system's FF hides with that mask.
    """
    write_atomically(Path(path), rankings_bytes(Rankings(_opened(study), mask), path, width, ff))


def export_grid(study: Study | str | Path, path: str | Path, *, metric: str = "auc", width: str = "two") -> None:
    """Write one metric's means over the grid, as heat maps or as a table."""
    write_atomically(Path(path), grid_bytes(_opened(study), path, width, metric))


def rankings_bytes(rankings: Rankings, name: str | Path, width: str, ff: str) -> bytes:
    kind = file_kind(name, STUDY_FORMATS)
    if ff not in ("ff_adapt", *(f"ff_{percent}" for percent in CURVE_PERCENTS[1:])):
        raise EarmarkError(f"Unknown FF {ff!r}. Give 'ff_adapt', or 'ff_1' to 'ff_100'.")
    record = _record("rankings", rankings.study, name, ff=ff, mask=rankings.mask, width=width)
    if kind in TABLE_FORMATS:
        table = rankings.table()
        table[ff] = rankings.comparison(ff).summary["mean"]
        return table_bytes(table.rename(columns=metric_name).reset_index(), kind, record)
    if not rankings.bars(ff):
        raise EarmarkError(f"The study has neither AUC nor {metric_name(ff)} to draw.")
    from earmark.figures import printed_studies, printing  # pages import this module, and matplotlib loads slowly

    return printing.printed(partial(printed_studies.rankings_figure, rankings, ff), width, kind, str(record))


def grid_bytes(study: Study, name: str | Path, width: str, metric: str) -> bytes:
    kind = file_kind(name, STUDY_FORMATS)
    if metric not in METRICS:
        raise EarmarkError(f"Unknown metric {metric!r}. Choose from {listing(METRICS)}.")
    grid, record = grid_means(study, metric), _record("grid", study, name, metric=metric, width=width)
    if grid.isna().all(axis=None):
        raise EarmarkError(f"The study has no {metric_name(metric)} for the paper's grid of settings.")
    if kind in TABLE_FORMATS:
        return table_bytes(grid.rename(columns=sampling_title).reset_index(), kind, record)
    from earmark.figures import printed_studies, printing

    return printing.printed(partial(printed_studies.grid_figure, grid, metric), width, kind, str(record))


def _opened(study: Study | str | Path) -> Study:
    return study if isinstance(study, Study) else load_study(study)


def _record(what: str, study: Study, name: str | Path, **options: object) -> Record:
    folder, manifest = study.folder.path, study.manifest
    source = folder.name if folder in bundled_studies().values() else shareable(folder)
    settings = {
        "task": manifest.task,
        "model_digest": manifest.model_digest,
        "clips": len(study.clips),
        "samples": max(method.samples or 0 for method in study.methods) or None,
        "seed": manifest.plan.seed,
    }
    return Record(command_line("export", what, source, **options, out=Path(name).name), settings | options)
