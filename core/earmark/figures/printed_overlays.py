"""Scenes as print figures."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch, Rectangle

from earmark.explaining.explanation import Explanation
from earmark.figures import colours
from earmark.figures.printing import printed
from earmark.figures.scene import Scene, Track, explanation_track, spectrogram_ink
from earmark.reading.events import Event
from earmark.scoring.agreement import scaled

CHARACTERS_PER_INCH, LINE_INCHES = 16, 0.13
SUMMARY_SLACK = 4  # characters, since figures are narrower than letters
PAGE_INCHES, MOST_HEADING_LINES = 8.7, 45
EVENT_CHARACTERS_PER_INCH, NAME_LINES, LANE_INCHES = 21, 3, 0.14
TRUTH_BOX_STYLE: dict[str, Any] = {"fill": False, "edgecolor": colours.TRUTH, "lw": 1}
OTHER_BOX_STYLE: dict[str, Any] = {"fill": False, "edgecolor": "black", "lw": 0.4, "ls": ":"}
HIDDEN_STYLE: dict[str, Any] = {"facecolor": "#FFFFFFA0", "edgecolor": "black", "hatch": "////", "lw": 0.4}


def overlay_figure(scenes: list[Scene], inches: float, height: float | None = None, columns: int = 0) -> Figure:
    """One panel for each scene; two abreast at two-column width."""
    columns = columns or _columns(scenes, inches)
    rows = _rows(scenes, columns)
    panel = inches / columns
    heights = [max(_height(scene, panel) for scene in row) for row in rows]
    figure = Figure(figsize=(inches, height or sum(heights) + 0.25), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.015, hspace=0)  # type: ignore[union-attr, call-arg]
    places = figure.subfigures(len(rows), columns, squeeze=False, height_ratios=heights)
    for row, row_places in zip(rows, places, strict=True):
        headings = [_heading(scene, panel) for scene in row]
        lines = [
            len(heading + _track_title(scene.tracks[0], panel)) for scene, heading in zip(row, headings, strict=True)
        ]
        for scene, heading, own_lines, place in zip(row, headings, lines, row_places, strict=False):
            # Blank lines keep neighbouring panels level.
            place.suptitle("\n".join([" "] * (max(lines) - own_lines) + heading), x=0.01, ha="left", ma="left")
            _draw_scene(place, scene, panel)
    figure.legend(handles=_legend(scenes), loc="outside lower center", ncols=3 if inches < 5 else 6, frameon=False,
                  handlelength=0.9, handletextpad=0.4, columnspacing=1)  # fmt: skip
    return figure


def overlay_pages(scenes: list[Scene], inches: float) -> Iterator[Figure]:
    """As `overlay_figure`, in figures that each fit a page."""
    columns, page, filled = _columns(scenes, inches), list[Scene](), 0.0
    for row in _rows(scenes, columns):
        height = max(_height(scene, inches / columns) for scene in row)
        if page and filled + height > PAGE_INCHES:
            yield overlay_figure(page, inches, columns=columns)
            page, filled = [], 0.0
        page, filled = page + row, filled + height
    yield overlay_figure(page, inches, columns=columns)


def _columns(scenes: list[Scene], inches: float) -> int:
    return 2 if len(scenes) > 1 and inches > 5 else 1


def _rows(scenes: list[Scene], columns: int) -> list[list[Scene]]:
    return [scenes[first : first + columns] for first in range(0, len(scenes), columns)]


def overlay_png(result: Explanation) -> bytes:
    """For notebooks."""
    scene = Scene("", result.clip.edges, [explanation_track(result)], result.clip)
    return printed(lambda inches: [overlay_figure([scene], inches)], "two", "png", dpi=130)


def _heading(scene: Scene, inches: float) -> list[str]:
    note = scene.note or (scene.agreement.sentence if scene.agreement else "")
    text = " ".join(f"{scene.title}: {note}".split()) if note else scene.title
    return textwrap.wrap(text, int(inches * CHARACTERS_PER_INCH * 0.8), max_lines=MOST_HEADING_LINES, placeholder=" …")


def _track_inches(scene: Scene) -> list[float]:
    if any(track.hertz is not None for track in scene.tracks):
        return [1.3, 0.35] if len(scene.tracks) == 1 else [0.75, 0.22]
    return [0.75, 0.4] if len(scene.tracks) == 1 else [0.35, 0.25]


def _height(scene: Scene, inches: float) -> float:
    lines = len(_heading(scene, inches)) + sum(len(_track_title(track, inches)) for track in scene.tracks)
    lane = LANE_INCHES * _lane_rows(scene, inches)
    return len(scene.tracks) * (sum(_track_inches(scene)) + 0.1) + LINE_INCHES * lines + lane + 0.5


def _track_title(track: Track, inches: float) -> list[str]:
    room, summary = int(inches * CHARACTERS_PER_INCH * 0.85), track.summary(("auc", "share", "ff_20", "ff_adapt"))
    lines = [f"{track.title} · {summary}"] if summary else [track.title]
    if len(lines[0]) > room:
        lines = textwrap.wrap(track.title, room, max_lines=4, placeholder=" …")
        lines += textwrap.wrap(summary, room + SUMMARY_SLACK)
    claim = track.proof.sentence.replace(" %", "\N{NO-BREAK SPACE}%") if track.proof else ""
    return lines + textwrap.wrap(claim, room, max_lines=6, placeholder=" …")


def _draw_scene(place: SubFigure, scene: Scene, inches: float) -> None:
    lane = LANE_INCHES * max(_lane_rows(scene, inches), 1)
    ratios = _track_inches(scene) * len(scene.tracks) + [lane] * bool(scene.events)
    axes = place.subplots(len(ratios), sharex=True, height_ratios=ratios)
    for track, picture, curve in zip(scene.tracks, axes[::2], axes[1::2], strict=False):
        picture.set_title("\n".join(_track_title(track, inches)), loc="left", pad=2)
        _draw_overlay(picture, scene, track)
        _draw_curve(curve, scene, track)
    if scene.events:
        _draw_events(axes[-1], scene, inches)
    for upper in axes[:-1]:
        upper.tick_params(bottom=False)
    axes[-1].set(xlim=scene.edges[[0, -1]], xlabel="Time (s)")
    axes[-1].ticklabel_format(axis="x", useOffset=False)


def _draw_overlay(axes: Axes, scene: Scene, track: Track) -> None:
    ticks = scene.pitch_ticks()
    if scene.clip:
        extent = (scene.edges[0], scene.edges[-1], 0, 1)
        axes.imshow(spectrogram_ink(scene.clip), cmap="Greys", vmin=0, vmax=280, aspect="auto", extent=extent)
    strongest, power = (0.62, 1) if track.hertz is None else (0.85, 0.7)  # a tile covers little of the sound
    values, heights = (
        np.atleast_2d(scaled(track.importance)),
        [0, 1] if track.hertz is None else scene.heights(track.hertz),
    )
    tints = np.where(values[..., None] >= 0, to_rgba(track.colour(1)), to_rgba(track.colour(-1)))
    tints[..., 3] = track.strength * strongest * np.abs(values) ** power
    axes.pcolormesh(scene.edges[: values.shape[1] + 1], heights, tints, rasterized=True)
    outline = list(np.reshape(scene.outline(track), (-1, 2, 2)))
    for colour, width in (("white", 2.0), ("black", 0.9)):
        axes.add_collection(LineCollection(outline, colors=colour, lw=width, capstyle="projecting", clip_on=False))
    for event, _, marked in scene.event_rows():
        if event.is_box:
            axes.add_patch(_box(scene, event, TRUTH_BOX_STYLE if marked else OTHER_BOX_STYLE))
    for span in scene.hidden:
        axes.add_patch(_box(scene, span, HIDDEN_STYLE))
    axes.set_yticks(list(ticks.values()), list(ticks))
    axes.set_ylim(0, 1)
    if track.hertz is not None:
        side = axes.inset_axes((1.005, 0, 0.07, 1))
        _draw_stairs(side, track, track.importance.sum(axis=1), heights, orientation="horizontal")
        side.set_ylim(0, 1)
        side.set_axis_off()


def _box(scene: Scene, event: Event, style: dict[str, Any]) -> Rectangle:
    bottom, top = scene.heights(event.hertz)
    return Rectangle((event.start, bottom), event.end - event.start, top - bottom, **style)


def _draw_stairs(axes: Axes, track: Track, values: np.ndarray, edges: Any, **options: Any) -> None:
    for sign, part in ((1, np.maximum(values, 0)), (-1, np.minimum(values, 0))):
        axes.stairs(part, edges, fill=True, color=track.colour(sign), alpha=0.75 * track.strength, lw=0, **options)
    axes.stairs(values, edges, baseline=None, color="black", lw=0.5, **options)


def _draw_curve(axes: Axes, scene: Scene, track: Track) -> None:
    edges = scene.edges[: len(track.curve) + 1]
    if track.band:
        low, high = track.band.band_over_time
        axes.stairs(high, edges, baseline=low, fill=True, color=colours.NEUTRAL, alpha=0.35, lw=0)
    _draw_stairs(axes, track, track.curve, edges)
    axes.locator_params(axis="y", nbins=2)
    label = "A − B" if track.is_difference else "Importance"
    axes.set_ylabel(label if len(scene.tracks) == 1 else label.replace("Importance", "Imp."), fontsize=6, labelpad=1)


def _event_names(scene: Scene, inches: float) -> list[tuple[str, float, float, bool | None]]:
    """Each name with its time and row, and whether it is on a ground-truth event: None if it is below the events.

    A name that does not fit into its event goes into the first line below that has room for it.
    """
    start, end = scene.edges[[0, -1]]
    character = (end - start) / ((inches - 0.5) * EVENT_CHARACTERS_PER_INCH)  # in seconds
    placed = scene.event_rows()
    first_line = 1 + max((row for _, row, _ in placed), default=0)
    names: list[tuple[str, float, float, bool | None]] = []
    line_ends = [-np.inf] * NAME_LINES
    for event, row, marked in placed:
        label = textwrap.shorten(event.label, 30, placeholder="…")
        left, right, width = max(event.start, start), min(event.end, end), len(label) * character
        if width <= right - left:
            names.append((label, (left + right) / 2, row, marked))
            continue
        left = min(left, end - width)
        line = next((line for line, taken in enumerate(line_ends) if taken <= left), None)
        if line is not None:
            line_ends[line] = left + width + character
            names.append((label, left, first_line + 0.8 * line, None))
    return names


def _lane_rows(scene: Scene, inches: float) -> float:
    rows = [row for _, row, _ in scene.event_rows()] + [row for _, _, row, _ in _event_names(scene, inches)]
    return 1 + max(rows, default=-1)


def _draw_events(axes: Axes, scene: Scene, inches: float) -> None:
    start, end = scene.edges[[0, -1]]
    for event, row, marked in scene.event_rows():
        left, right = max(event.start, start), min(event.end, end)
        colour = colours.TRUTH if marked else "#DDDFE3"
        axes.barh(row, right - left, 0.95, left, color=colour, edgecolor="white" if right > left else colour, lw=0.5)
    for label, time, place, on_truth in _event_names(scene, inches):
        alignment, ink = "left" if on_truth is None else "center", "white" if on_truth else "black"
        axes.text(time, place, label, ha=alignment, va="center_baseline", fontsize=6, color=ink, in_layout=False)
    axes.set(yticks=[], ylim=(max(_lane_rows(scene, inches), 1) - 0.45, -0.55))
    axes.spines["left"].set_visible(False)


def _legend(scenes: list[Scene]) -> list[Patch]:
    tracks = [track for scene in scenes for track in scene.tracks]
    entries = {meaning: colour for track in tracks for meaning, colour in track.key.items()}
    if any(track.band for track in tracks):
        entries["90 % band"] = f"{colours.NEUTRAL}59"
    if any(scene.truth for scene in scenes):
        entries["ground truth"] = colours.TRUTH
    if any(track.faint for track in tracks):
        entries["faint: negligible"] = colours.PALE
    patches = [Patch(color=colour, label=label) for label, colour in entries.items()]
    if any(track.proof and track.proof.kept.any() for track in tracks):
        patches.append(Patch(label="the proof", fill=False, edgecolor="black", lw=0.9))
    if any(scene.hidden for scene in scenes):
        patches.append(Patch(label="hidden", **HIDDEN_STYLE))
    return patches
