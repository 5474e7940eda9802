"""The pages' interactive charts. Plotly reads text as markup, so users' text is escaped here."""

import textwrap
from collections.abc import Iterable
from html import escape
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from earmark.base.arrays import Floats
from earmark.base.names import short_name
from earmark.figures import colours
from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.metrics import CURVE_PERCENTS, better_sign, is_ff
from earmark.study.destinations import HIGHER, SAME
from earmark.study.grid import sampling_title
from earmark.study.rankings import Rankings
from earmark.study.verdicts import verdict

MOST_CLASSES, FADED = 6, 0.4
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")


def plain_figure(traces: list[object], height: int, **layout: object) -> go.Figure:
    margin, legend = {"l": 8, "r": 8, "t": 28, "b": 8}, {"orientation": "h", "y": 1.0, "yanchor": "bottom"}
    return go.Figure(traces, {"height": height, "margin": margin, "legend": legend, "template": "none", **layout})


def curves_chart(deletion: Floats, insertion: Floats) -> go.Figure:
    curves = (
        ("Deletion: top hidden", deletion, colours.OPPOSES, "solid"),
        ("Insertion: only top kept", insertion, colours.SUPPORTS, "dash"),
    )
    traces = [
        go.Scatter(x=list(CURVE_PERCENTS), y=curve, name=name, line={"color": colour, "dash": dash})
        for name, curve, colour, dash in curves
    ]
    axes = {"xaxis": {"title": "Top segments (%)"}, "yaxis": {"title": "Log-odds of the class", "hoverformat": ".2f"}}
    return plain_figure(traces, 280, hovermode="x unified", **axes)


def probability_chart(classes: tuple[str, ...], original: Floats, altered: Floats | None) -> go.Figure:
    """A row for each of the likeliest classes, so that every bar has its name however long that is."""
    series = {"Original": original} | ({} if altered is None else {"What-if": altered})
    shown = np.argsort(-np.stack(list(series.values())).max(axis=0), kind="stable")[:MOST_CLASSES]
    if len(classes) <= MOST_CLASSES:
        shown = np.sort(shown)
    traces = [
        go.Bar(
            x=values[shown],
            orientation="h",
            name=name,
            marker_color=colour,
            text=[f"{value:.1%}" for value in values[shown]],
            textposition="outside",
            cliponaxis=False,
            constraintext="none",
            hoverinfo="x",
        )
        for (name, values), colour in zip(series.items(), (colours.NEUTRAL, colours.OPPOSES), strict=False)
    ]
    names = names_axis(textwrap.shorten(short_name(classes[index]), 45, placeholder="…") for index in shown)
    across = {"range": [0, 1.18], "tickvals": [0, 0.5, 1], "tickformat": ".0%", "title": "Probability"}
    return plain_figure(traces, 280, xaxis=across, yaxis=names)


def names_axis(names: Iterable[str]) -> dict[str, object]:
    """Rows by their place, the first on top, so that no name is read as a number or as markup."""
    shown = [escape(name, quote=False) for name in names]
    return {
        "tickvals": list(range(len(shown))),
        "ticktext": shown,
        "range": [len(shown) - 0.5, -0.5],
        "zeroline": False,
    }


def bar_chart(rankings: Rankings, metric: str) -> go.Figure:
    """Means with their intervals. The systems that the best one beats beyond noise are faded."""
    table, found = rankings.summary(metric), verdict(rankings, metric)
    behind = set(rankings.by_system) - set(found.leaders) if found else set()
    fills = colours.row_colours(table.index, rankings.study.systems)
    spread = {"array": table["high"] - table["mean"], "arrayminus": table["mean"] - table["low"], "thickness": 1.5}
    bars = go.Bar(
        x=table["mean"],
        orientation="h",
        error_x=spread | {"color": colours.WHISKER},
        marker={"color": fills, "opacity": [FADED if name in behind else 1 for name in table.index]},
        customdata=table[["low", "high", "clips"]],
        hovertemplate="%{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra>%{customdata[2]} clips</extra>",
    )
    ends = table["high"].fillna(table["mean"]).clip(lower=0)
    texts = ["  " + format_metric(metric, value, missing="") for value in table["mean"]]
    figures = go.Scatter(
        x=ends, y=np.arange(len(table)), text=texts, mode="text", textposition="middle right", hoverinfo="skip"
    )
    least = min(table[["low", "mean"]].min(axis=None), 0)
    across = {
        "title": metric_name(metric)
        + " (fall in log-odds)" * is_ff(metric)
        + " (lower is better)" * (better_sign(metric) < 0),
        "range": [least, ends.max() + 0.17 * (ends.max() - least or 1)],
    }
    return plain_figure(
        [bars, figures], 90 + 29 * len(table), xaxis=across, yaxis=names_axis(table.index), showlegend=False
    )


def destination_chart(shares: pd.DataFrame) -> go.Figure:
    """Systems × what the model says after hiding."""
    others = cycle([colours.OPPOSES, colours.MATTERS, colours.TRUTH, *colours.OTHERS])
    fixed = {SAME: colours.NEUTRAL, HIGHER: colours.SUPPORTS}
    traces = [
        go.Bar(
            x=shares[answer],
            name=escape(answer, quote=False),
            orientation="h",
            marker_color=fixed.get(answer) or next(others),
            text=[f"{share:.0%}" if share >= 0.05 else "" for share in shares[answer]],
            textposition="inside",
            insidetextanchor="middle",
            hoverinfo="x+name",
        )
        for answer in shares
    ]
    across = {"title": "Share of the clips", "tickformat": ".0%", "range": [0, 1]}
    height = 100 + 29 * len(shares) + 15 * len(shares.columns)  # the legend takes a row for one or two answers
    figure = plain_figure(traces, height, barmode="stack", xaxis=across, yaxis=names_axis(shares.index))
    return figure.update_layout(legend_traceorder="normal")


def _system_traces(rankings: Rankings, places: dict[str, dict], mode: str) -> list[object]:
    fills = colours.method_colours(rankings.study.systems)
    return [
        go.Scatter(
            **place,
            name=escape(name, quote=False),
            mode=mode,
            line_color=fills[name],
            marker={"size": 10, "symbol": symbol},
        )
        for (name, place), symbol in zip(places.items(), cycle(SYMBOLS))
    ]


def _system_lines(rankings: Rankings, table: pd.DataFrame) -> list[object]:
    return _system_traces(rankings, {name: {"x": table.index, "y": table[name]} for name in table}, "lines+markers")


def rank_chart(rankings: Rankings) -> go.Figure:
    axis = {"title": "Rank", "autorange": "reversed", "dtick": 1, "zeroline": False}
    return plain_figure(_system_lines(rankings, rankings.ranks.rename(columns=metric_name).T), 360, yaxis=axis)


def length_chart(rankings: Rankings) -> go.Figure:
    axes = {"xaxis": {"title": "Seconds of each event that count"}, "yaxis": {"title": "AUC"}}
    return plain_figure(_system_lines(rankings, rankings.auc_by_length), 360, **axes)


def cost_chart(rankings: Rankings, metric: str, cost: str) -> go.Figure:
    """A metric against "queries" or "seconds". Seconds span powers of ten, and queries may be 0."""
    summary, places = rankings.summary(metric), {}
    for name, spent in rankings.costs[cost].items():
        mean, low, high = summary.loc[name, ["mean", "low", "high"]]
        whisker = {"array": [high - mean], "arrayminus": [mean - low], "thickness": 1}
        places[name] = {"x": [spent], "y": [mean], "error_y": whisker}
    across: dict[str, object] = {"title": "Model queries for a clip", "rangemode": "tozero"}
    if cost == "seconds":
        across = {"title": "Seconds for a clip", "type": "log", "dtick": 1}
    return plain_figure(
        _system_traces(rankings, places, "markers"), 360, xaxis=across, yaxis={"title": metric_name(metric)}
    )


def grid_chart(part: pd.DataFrame, metric: str, low: float, high: float) -> go.Figure:
    """Masks × samplings. Each cell is a bar, since a heat map reports no clicks."""
    cells = [(row, column, value) for (row, column), value in np.ndenumerate(part) if not np.isnan(value)]
    rows, columns, values = map(list, zip(*cells, strict=True)) if cells else ([], [], [])
    scale = {"colorscale": colours.GRID_SCALE, "cmin": low, "cmax": high, "colorbar": {"thickness": 10, "len": 1.2}}
    bars = go.Bar(
        y=rows,
        base=[column - 0.49 for column in columns],
        x=[0.98] * len(cells),
        width=0.95,
        orientation="h",
        marker={"color": values, **scale},
        text=[format_metric(metric, value, brief=True) for value in values],
        textposition="inside",
        insidetextanchor="middle",
        textfont_size=14,
        customdata=[(part.index[row], part.columns[column]) for row, column, _ in cells],
        hovertemplate="Click for its clips<extra></extra>",
    )
    titles = [sampling_title(name).replace(", ", "<br>") for name in part.columns]
    fixed = {"fixedrange": True, "showgrid": False, "zeroline": False}
    across = fixed | {"range": [-0.5, len(titles) - 0.5], "tickvals": list(range(len(titles))), "ticktext": titles}
    layout = {"margin": {"l": 8, "r": 8, "t": 4, "b": 8}, "barmode": "overlay", "clickmode": "event+select"}
    return plain_figure([bars], 62 + 38 * len(part), xaxis=across, yaxis=fixed | names_axis(part.index), **layout)


def clips_chart(table: pd.DataFrame, across: str, up: str, chosen: list[str]) -> go.Figure:
    """A point for each clip; its custom data is its row in `table`."""
    rows, picked = np.arange(len(table)), table.index.isin(chosen)
    groups = (
        ("Recognised", table["recognised"], "circle", colours.OPPOSES),
        ("Misclassified", ~table["recognised"], "x", colours.SUPPORTS),
    )
    traces = [
        go.Scatter(
            x=table[across][member],
            y=table[up][member],
            name=name,
            mode="markers",
            customdata=rows[member, None].tolist(),
            text=[escape(clip, quote=False) for clip in table.index[member]],
            hoverinfo="text+x+y",
            marker={
                "symbol": symbol,
                "color": colour,
                "size": np.where(picked[member], 16, 8 if len(table) < 500 else 4),
            },
        )
        for name, member, symbol, colour in groups
    ]
    return plain_figure(traces, 380, xaxis={"title": metric_name(across)}, yaxis={"title": metric_name(up)})
