"""A study's rankings and grid as print figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from earmark.base.names import drawable
from earmark.figures import colours
from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.metrics import LOCATING
from earmark.study.grid import sampling_title
from earmark.study.rankings import Rankings


def rankings_figure(rankings: Rankings, ff: str, inches: float) -> Figure:
    bars = rankings.bars(ff)
    names = list(rankings.table(tuple(bars)).index)
    figure = Figure(figsize=(inches, 0.55 + 0.19 * len(names)), layout="constrained")
    panels = figure.subplots(1, len(bars), sharey=True, squeeze=False)[0]
    fills = colours.row_colours(names, rankings.study.systems)
    for axes, (metric, summary) in zip(panels, bars.items(), strict=True):
        table = summary.reindex(names)
        errors = np.maximum([table["mean"] - table["low"], table["high"] - table["mean"]], 0)
        axes.barh(range(len(names)), table["mean"], xerr=errors, color=fills, error_kw={"lw": 0.7})
        axes.set_xlabel(metric_name(metric) + ("" if metric in LOCATING else " (log-odds)"))
    panels[0].set_yticks(range(len(names)), list(map(drawable, names)))
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return figure


def grid_figure(grid: pd.DataFrame, metric: str, inches: float) -> Figure:
    surrogates = list(grid.index.unique("surrogate"))
    figure = Figure(figsize=(inches, 0.75 + 0.2 * len(grid) + 0.2 * len(surrogates)), layout="constrained")
    panels = figure.subplots(len(surrogates), sharex=True, squeeze=False)[:, 0]
    low, high = grid.min(axis=None), grid.max(axis=None)
    for axes, surrogate in zip(panels, surrogates, strict=True):
        part = grid.loc[surrogate]
        image = axes.imshow(part, cmap=colours.GRID_SCALE, vmin=low, vmax=high, aspect="auto")
        for (row, column), value in np.ndenumerate(part):
            ink = "white" if value < (low + high) / 2 else "black"
            text = format_metric(metric, value, brief=True, missing="")
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=6)
        axes.set_yticks(range(len(part)), part.index)
        axes.set_title(surrogate.upper(), loc="left", pad=2)
    labels = [sampling_title(name).replace(" %, window ", "\n").replace("pooled", "pool") for name in grid.columns]
    panels[-1].set_xticks(range(len(labels)), labels)
    panels[-1].set_xlabel("Percentage hidden, and window" + f" (mean {metric_name(metric)})")
    if inches > 5:
        figure.colorbar(image, ax=panels, pad=0.01, aspect=30)
    return figure
