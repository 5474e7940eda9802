"""An audit's pictures as print figures."""

import math
import textwrap

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from earmark.base.names import short_name
from earmark.figures import colours
from earmark.figures.audit_tables import Cells

SHADES = LinearSegmentedColormap.from_list("audit", [colours.FIRST, colours.PALE, colours.OPPOSES])
PANEL_INCHES = 1.35


def cells_figure(cells: Cells, inches: float) -> Figure:
    """Many columns are drawn as rows where the figure is narrow."""
    values, strengths, texts = cells.values, cells.strengths, cells.texts
    turned = len(values.columns) > 4.5 * inches and len(values) < len(values.columns)
    if turned:
        values, strengths, texts = values.T, strengths.T, texts.T
    figure = Figure(figsize=(inches, 1.1 + 0.19 * len(values)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(strengths.where(values.notna()), cmap=SHADES, vmin=-1, vmax=1, aspect="auto")
    size = min(7, 24 * inches / len(values.columns) * 0.75)
    for row, column in np.argwhere(values.notna().to_numpy()).tolist():
        ink = "white" if abs(strengths.iat[row, column]) > 0.65 else "black"
        axes.text(column, row, texts.iat[row, column], ha="center", va="center", color=ink, fontsize=size)
    axes.set_xticks(
        range(len(values.columns)), map(_brief, values.columns), rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(values)), map(_brief, values.index))
    axes.set(**{"ylabel" if turned else "xlabel": cells.across})
    return figure


def profiles_figure(profiles: dict[str, pd.DataFrame], inches: float) -> Figure:
    columns = min(int(inches / PANEL_INCHES), len(profiles))
    rows = math.ceil(len(profiles) / columns)
    figure = Figure(figsize=(inches, 0.4 + 1.15 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, profile) in zip(panels, profiles.items(), strict=False):
        errors = np.maximum([profile["mean"] - profile["low"], profile["high"] - profile["mean"]], 0)
        axes.barh(profile.index, profile["mean"], xerr=errors, color=colours.SUPPORTS, error_kw={"lw": 0.6})
        axes.set_title(_brief(name), loc="left", pad=2)
    for unused in panels[len(profiles) :]:
        unused.set_visible(False)
    figure.supxlabel("Log-odds lost without the band", fontsize=7)
    return figure


def _brief(name: str) -> str:
    return textwrap.shorten(short_name(name), 28, placeholder="…")
