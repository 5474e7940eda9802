"""A study's means over percentage, window and mask."""

import pandas as pd

from earmark.methods.samplings import parse_cell
from earmark.scoring.formatting import format_metric, metric_name
from earmark.study.stored import Study


def grid_means(study: Study, metric: str) -> pd.DataFrame:
    """(surrogate, mask) × sampling: single cells in order, then pooled. Empty if the study has neither."""
    samplings = {method.sampling for method in study.methods if method.sampling}
    columns = sorted(filter(parse_cell, samplings), key=lambda name: parse_cell(name) or ()) + sorted(
        samplings & {"pooled"}
    )
    rows = dict.fromkeys((method.surrogate, method.mask) for method in study.methods if method.sampling in columns)
    means = study.scores.groupby(["surrogate", "mask", "sampling"])[metric].mean().to_dict()
    index = pd.MultiIndex.from_tuples(list(rows), names=["surrogate", "mask"])
    return pd.DataFrame([[means.get((*row, name)) for name in columns] for row in rows], index, columns, dtype=float)


def pooling_wins(grid: pd.DataFrame) -> tuple[int, int]:
    """In how many of how many cells the pooled sampling scores higher."""
    if "pooled" not in grid:
        return 0, 0
    gains = grid.drop(columns="pooled").rsub(grid["pooled"], axis=0)
    return int((gains > 0).to_numpy().sum()), int(gains.notna().to_numpy().sum())


def sampling_title(name: str) -> str:
    cell = parse_cell(name)
    return f"{cell[0]:g} %, window {cell[1]}" if cell else name


def grid_headline(grid: pd.DataFrame, metric: str) -> str:
    cells = grid.stack().dropna()
    if cells.empty:
        return f"This study has no {metric_name(metric)} for the paper's grid of settings."
    surrogate, mask, sampling = cells.idxmax()
    wins, pairs = pooling_wins(grid)
    low, high = (format_metric(metric, value) for value in (cells.min(), cells.max()))
    return (
        f"Depending on how the audio is hidden, {metric_name(metric)} runs from {low} to {high}; "
        f"{surrogate.upper()}-{mask} ({sampling_title(sampling)}) is highest."
    ) + (f" Pooling all the ways of hiding beats a single one in {wins} of {pairs} cases." if pairs else "")
