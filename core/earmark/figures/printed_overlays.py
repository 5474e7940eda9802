"""Scenes as print figures."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from earmark.explaining.explanation import Explanation
from earmark.figures import colours
from earmark.figures.printing import printed
from earmark.figures.scene import Scene, Track, explanation_track, pitch_ticks, spectrogram_ink
from earmark.scoring.agreement import scaled

CHARACTERS_PER_INCH, LINE_INCHES = 16, 0.13


def overlay_figure(scenes: list[Scene], inches: float, height: float | None = None) -> Figure:
    """One panel for each scene; two abreast at two-column width."""
    columns = 2 if len(scenes) > 1 and inches > 5 else 1
    rows = [scenes[first : first + columns] for first in range(0, len(scenes), columns)]
    panel = inches / columns
    heights = [max(_height(scene, panel) for scene in row) for row in rows]
    figure = Figure(figsize=(inches, height or sum(heights) + 0.25), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.015, hspace=0)  # type: ignore[union-attr, call-arg]
    places = figure.subfigures(len(rows), columns, squeeze=False, height_ratios=heights)
    for row, row_places in zip(rows, places, strict=True):
        headings = [_heading(scene, panel) for scene in row]
        for scene, heading, place in zip(row, headings, row_places, strict=False):
            # Blank lines keep neighbouring panels level.
            place.suptitle(
                "\n".join([" "] * (max(map(len, headings)) - len(heading)) + heading), x=0.01, ha="left", ma="left"
            )
            _draw_scene(place, scene, panel)
    figure.legend(handles=_legend(scenes), loc="outside lower center", ncols=3 if inches < 5 else 6, frameon=False,
                  handlelength=0.9, handletextpad=0.4, columnspacing=1)  # fmt: skip
    return figure


def overlay_png(result: Explanation) -> bytes:
    """For notebooks."""
    scene = Scene("", result.clip.edges, [explanation_track(result)], result.clip)
    return printed(lambda inches: overlay_figure([scene], inches), "two", "png", dpi=130)


def _heading(scene: Scene, inches: float) -> list[str]:
    text = " ".join(f"{scene.title}: {scene.note}".split()) if scene.note else scene.title
    return textwrap.wrap(text, int(inches * CHARACTERS_PER_INCH * 0.8), max_lines=3, placeholder=" …")


def _track_inches(scene: Scene) -> list[float]:
    return [0.75, 0.4] if len(scene.tracks) == 1 else [0.35, 0.25]


def _height(scene: Scene, inches: float) -> float:
    lines = len(_heading(scene, inches)) + len(scene.tracks) * (2 if inches < 5 else 1)
    return len(scene.tracks) * (sum(_track_inches(scene)) + 0.1) + LINE_INCHES * lines + 0.65


def _draw_scene(place: SubFigure, scene: Scene, inches: float) -> None:
    lane = 0.16 * (1 + max((row for _, row, _ in scene.event_rows()), default=0))
    ratios = _track_inches(scene) * len(scene.tracks) + [lane] * bool(scene.events)
    axes = place.subplots(len(ratios), sharex=True, height_ratios=ratios)
    for track, picture, curve in zip(scene.tracks, axes[::2], axes[1::2], strict=False):
        title = textwrap.shorten(track.title, int(inches * CHARACTERS_PER_INCH * 0.85), placeholder=" …")
        summary = track.summary(("auc", "ff_20", "ff_adapt"))
        picture.set_title(("\n" if inches < 5 else " · ").join(filter(None, [title, summary])), loc="left", pad=2)
        _draw_overlay(picture, scene, track)
        _draw_curve(curve, scene, track)
    if scene.events:
        _draw_events(axes[-1], scene, inches)
    for upper in axes[:-1]:
        upper.tick_params(bottom=False)
    axes[-1].set(xlim=scene.edges[[0, -1]], xlabel="Time (s)")
    axes[-1].ticklabel_format(axis="x", useOffset=False)


def _colour(track: Track, value: float) -> str:
    if not track.signed:
        return colours.MATTERS
    return colours.SUPPORTS if value >= 0 else colours.OPPOSES


def _draw_overlay(axes: Axes, scene: Scene, track: Track) -> None:
    ticks = pitch_ticks(scene.clip) if scene.clip else {}
    if scene.clip:
        extent = (scene.edges[0], scene.edges[-1], 0, 1)
        axes.imshow(spectrogram_ink(scene.clip), cmap="Greys", vmin=0, vmax=280, aspect="auto", extent=extent)
    tints = np.array([[to_rgba(_colour(track, value), 0.62 * abs(value)) for value in scaled(track.importance)]])
    axes.pcolormesh(scene.edges[: len(track.importance) + 1], [0, 1], tints, rasterized=True)
    axes.set_yticks(list(ticks.values()), list(ticks))


def _draw_curve(axes: Axes, scene: Scene, track: Track) -> None:
    edges = scene.edges[: len(track.importance) + 1]
    if track.trust:
        axes.stairs(
            track.trust.high, edges, baseline=track.trust.low, fill=True, color=colours.NEUTRAL, alpha=0.35, lw=0
        )
    for sign, part in ((1, np.maximum(track.importance, 0)), (-1, np.minimum(track.importance, 0))):
        axes.stairs(part, edges, fill=True, color=_colour(track, sign), alpha=0.75, lw=0)
    axes.stairs(track.importance, edges, baseline=None, color="black", lw=0.5)
    axes.locator_params(axis="y", nbins=2)


def _draw_events(axes: Axes, scene: Scene, inches: float) -> None:
    start, end = scene.edges[[0, -1]]
    for event, row, marked in scene.event_rows():
        left, right = max(event.start, start), min(event.end, end)
        colour = colours.TRUTH if marked else "#DDDFE3"
        axes.barh(-row, right - left, 0.95, left, color=colour, edgecolor="white" if right > left else colour, lw=0.5)
        room = int((right - left) / (end - start) * (inches - 0.5) * 23)
        axes.text(
            (left + right) / 2,
            -row,
            _shortened(event.label, room),
            ha="center",
            va="center_baseline",
            fontsize=6,
            color="white" if marked else "black",
            in_layout=False,
        )
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)


def _shortened(label: str, room: int) -> str:
    if len(label) <= room:
        return label
    return f"{label[: room - 1 if room >= 8 else min(room - 1, 3)]}." if room > 1 else ""


def _legend(scenes: list[Scene]) -> list[Patch]:
    entries: dict[str, str] = {}
    for track in (track for scene in scenes for track in scene.tracks):
        signed = dict(zip(track.meanings, (colours.SUPPORTS, colours.OPPOSES), strict=True))
        entries |= signed if track.signed else {"matters (unsigned)": colours.MATTERS}
    if any(scene.truth for scene in scenes):
        entries["ground truth"] = colours.TRUTH
    return [Patch(color=colour, label=label) for label, colour in entries.items()]
