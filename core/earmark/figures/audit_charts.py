"""The Audit page's charts."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from earmark.base.names import short_name
from earmark.figures import colours
from earmark.figures.audit_tables import Cells
from earmark.figures.charts import names_axis, plain_figure

SCALE = [(0, colours.FIRST), (0.5, colours.PALE), (1, colours.OPPOSES)]


def cells_chart(cells: Cells, chosen: tuple[int, int] | None) -> go.Figure:
    """Each cell is a bar, since a heat map reports no clicks. Its custom data is its row and column."""
    rows, columns = np.nonzero(cells.values.notna().to_numpy())
    strengths, texts, details = (
        table.to_numpy()[rows, columns] for table in (cells.strengths, cells.texts, cells.details)
    )
    outlines = [3 * (place == chosen) for place in zip(rows, columns, strict=True)]
    bars = go.Bar(
        y=rows,
        base=columns - 0.48,
        x=np.full(len(rows), 0.96),
        width=0.92,
        orientation="h",
        marker={
            "color": strengths,
            "colorscale": SCALE,
            "cmin": -1,
            "cmax": 1,
            "line": {"width": outlines, "color": colours.SUPPORTS},
        },
        text=texts,
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"size": 13, "color": np.where(np.abs(strengths) > 0.65, "white", "black")},
        customdata=np.stack([rows, columns], axis=1).tolist(),
        hovertext=details,
        hoverinfo="text",
        unselected_marker_opacity=1,
    )
    fixed = {"fixedrange": True, "showgrid": False, "automargin": True}
    across = names_axis(map(short_name, cells.values.columns)) | {"side": "top", "title": cells.across}
    across["range"] = [-0.5, len(cells.values.columns) - 0.5]
    layout = {
        "barmode": "overlay",
        "clickmode": "event+select",
        "yaxis": fixed | names_axis(map(short_name, cells.values.index)),
    }
    crowded = len(cells.values.columns) > 12
    across["tickangle"] = -40 if crowded else 0
    return plain_figure([bars], (130 if crowded else 80) + 32 * len(cells.values), xaxis=fixed | across, **layout)


def profile_chart(name: str, profile: pd.DataFrame) -> go.Figure:
    spread = {"array": profile["high"] - profile["mean"], "arrayminus": profile["mean"] - profile["low"]}
    whiskers = spread | {"color": colours.WHISKER, "thickness": 1.5}
    bars = go.Bar(x=profile.index, y=profile["mean"], error_y=whiskers, marker_color=colours.SUPPORTS)
    title = {"text": f"What “{escape(short_name(name), quote=False)}” loses without each band", "font_size": 14, "x": 0}
    return plain_figure(
        [bars], 240, title=title, yaxis={"title": "Log-odds", "automargin": True}, xaxis={"automargin": True}
    )
