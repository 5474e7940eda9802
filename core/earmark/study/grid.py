"""A study's means over percentage, window and mask."""

import pandas as pd

from earmark.methods.method import Method
from earmark.methods.samplings import parse_cell
from earmark.scoring.formatting import CONTROL_NAMES, control_title, format_metric, metric_name
from earmark.study.bootstrap import Comparison, compare
from earmark.study.sentences import as_sentence, claim
from earmark.study.stored import Study
from earmark.study.verdicts import judge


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


def cell_title(method: Method) -> str:
    return f"{str(method.surrogate).upper()}-{method.mask} ({sampling_title(str(method.sampling))})"


def grid_comparison(study: Study, metric: str) -> tuple[Comparison, dict[str, Method], dict[str, str]]:
    """All the grid's settings and the controls, compared; the settings by their titles; and the controls' masks."""
    cells = {cell_title(method): method for method in study.methods if _is_in_grid(method.sampling)}
    table = study.scores.pivot(index="clip", columns="method", values=metric)
    columns = {title: table[method.id] for title, method in cells.items() if method.id in table}
    controls = {}
    for mask in sorted({method.mask for method in cells.values()}):
        for kind, name in CONTROL_NAMES.items():
            columns[title := control_title(name, metric, mask)] = study.control_scores(kind, mask)[metric]
            controls[title] = mask
    return compare(pd.DataFrame(columns, dtype=float)), cells, controls


def grid_headline(study: Study, metric: str) -> str:
    means = grid_means(study, metric).stack().dropna()
    if means.empty:
        return f"This study has no {metric_name(metric)} for the paper's grid of settings."
    found, cells, controls = grid_comparison(study, metric)
    judged = judge(found, {title: method.mask for title, method in cells.items()}, controls, metric)
    assert judged
    low, high = (format_metric(metric, value) for value in (means.min(), means.max()))
    opening = f"Depending on how much audio is hidden at a time, {metric_name(metric)} runs from {low} to {high}."
    return f"{opening} {as_sentence(claim(judged, metric, alone=len(cells) == 1))}"


def _is_in_grid(sampling: str | None) -> bool:
    return sampling == "pooled" or bool(parse_cell(sampling))
