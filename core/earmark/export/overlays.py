"""Exporting explanations: one overlay, a stack or pair of them, or the starred set."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.export.record import Record, command_line, file_kind, shareable
from earmark.figures.scene import Scene, comparison_scene, explanation_track, report_scene
from earmark.methods.method import PAPER_SYSTEMS
from earmark.models.model import Model
from earmark.reading.events import Spans, as_events
from earmark.reading.labels.files import target_events
from earmark.scoring.assessment import METRICS, assess, metric_name
from earmark.tasks.task import Task
from earmark.views.catalog import Catalog
from earmark.views.report import report_views
from earmark.views.stars import Stars, read_stars
from earmark.views.view import View

STAR_FORMATS = ("pdf", "svg", "png", "html", "csv", "tex")
OVERLAY_FORMATS = (*STAR_FORMATS, "mp4")
MOST_PANELS = 60


def scenes_bytes(scenes: list[Scene], name: str | Path, width: str, record: Record) -> bytes:
    """The file's kind follows from its name. Each kind's libraries load only when it is asked for."""
    kind = file_kind(name, OVERLAY_FORMATS if len(scenes) == 1 else STAR_FORMATS)
    if kind == "html":
        from earmark.export.web_page import web_page_bytes

        return web_page_bytes(scenes, record)
    if kind == "mp4":
        from earmark.export.video import video_bytes

        return video_bytes(scenes[0], record)
    if kind in ("csv", "tex"):
        return _table(scenes, kind, record)
    from earmark.figures.printed_overlays import overlay_figure
    from earmark.figures.printing import printed

    if len(scenes) > MOST_PANELS:
        raise EarmarkError(
            f"A figure holds at most {MOST_PANELS} examples, not {len(scenes)}. HTML and tables hold all."
        )
    return printed(lambda inches: overlay_figure(scenes, inches), width, kind, str(record))


def _table(scenes: list[Scene], kind: str, record: Record) -> bytes:
    import pandas as pd

    from earmark.export.tables import table_bytes

    rows = [(scene, track) for scene in scenes for track in scene.tracks]
    table = pd.DataFrame([{"clip": scene.title, "explanation": track.title} for scene, track in rows])
    for metric in METRICS:
        table[metric_name(metric)] = pd.Series([track.values.get(metric) for _, track in rows], dtype=float)
    if any(scene.note for scene in scenes):
        table["note"] = [scene.note for scene, _ in rows]
    return table_bytes(table, kind, record)


def export_overlay(
    result: Explanation | Sequence[Explanation],
    path: str | Path,
    *,
    events: Spans | None = None,
    label: str | None = None,
    model: Model | None = None,
    title: str = "",
    width: str = "two",
) -> None:
    """Write an explanation as .pdf, .svg, .png, .mp4 or .html, or its metrics as .csv or .tex.

    Several explanations of one clip are stacked. `events` are drawn below, with those labelled `label` as the ground
    truth. Given `model`, AUC and FF are added.
    """
    results = [result] if isinstance(result, Explanation) else list(result)
    if len({each.clip.digest for each in results}) != 1:
        raise EarmarkError("Give one explanation, or several of the same clip.")
    clip, shown = results[0].clip, [] if events is None else as_events(events)
    truth = None if events is None else target_events(shown, label, results[0].target_name)
    tracks = [
        explanation_track(each, assess(Queries(model, clip, seed=each.seed), each, truth).values if model else {})
        for each in results
    ]
    place = {"segment": clip.segment_seconds, "start": clip.start}
    settings = [{"target": each.target, **vars(each.method), "seed": each.seed, **place} for each in results]
    calls = ", ".join(f"earmark.explain(model, audio, **{options!r})" for options in settings)
    record = Record(f"earmark.export_overlay([{calls}], {Path(path).name!r}, width={width!r})", settings)
    write_atomically(
        Path(path), scenes_bytes([Scene(title, clip.edges, tracks, clip, shown, truth or [])], path, width, record)
    )


def six_views(view: View) -> list[View]:
    """The paper's systems, with the view's own number of samples if it is one of them."""
    samples = view.samples if view.sampling == PAPER_SYSTEMS[0].sampling else None
    return [view.using(method).model_copy(update={"samples": samples}) for method in PAPER_SYSTEMS]


def view_scene(catalog: Catalog, view: View, *, all_six: bool = False, versus: View | None = None) -> Scene:
    if versus:
        first, second = report_views(catalog, [view, versus])
        return comparison_scene(first, second, (view.model or view.task, versus.model or versus.task))
    return report_scene(report_views(catalog, six_views(view) if all_six else [view]))


def view_record(
    catalog: Catalog, view: View, name: str, width: str, *, all_six: bool = False, versus: View | None = None
) -> Record:
    options = view.model_dump(exclude={"task", "clip"})
    other = versus and urlencode({key: value for key, value in versus.parameters().items() if key in options})
    sides = [view, versus] if versus else [view]
    tasks = _task_files(catalog, {name for side in sides for name in (side.task, side.model)})
    command = command_line(
        "export",
        "overlay",
        view.task,
        view.clip,
        **options,
        all_six=all_six,
        versus=other,
        task=tasks,
        width=width,
        out=name,
    )
    return Record(command, [side.parameters() for side in sides])


def stars_bytes(catalog: Catalog, stars: Stars, name: str | Path, width: str, source: Path | None = None) -> bytes:
    file_kind(name, STAR_FORMATS)
    if not stars:
        raise EarmarkError("No example is starred yet. Star some in the app's Explore page.")
    reports = report_views(catalog, list(stars))
    scenes = [report_scene([report], note) for report, note in zip(reports, stars.values(), strict=True)]
    tasks = _task_files(catalog, {name for view in stars for name in (view.task, view.model)})
    command = command_line(
        "export", "stars", stars=source and shareable(source), task=tasks, width=width, out=Path(name).name
    )
    return scenes_bytes(scenes, name, width, Record(command, [view.parameters() for view in stars]))


def export_stars(
    path: str | Path, *, stars: str | Path | None = None, tasks: Sequence[Task | str | Path] = (), width: str = "two"
) -> None:
    """Write the starred examples as one figure, table or HTML file.

    `stars` is an exported file of stars, by default the user's own. `tasks` are the task files that they come from.
    """
    source = None if stars is None else Path(stars)
    write_atomically(Path(path), stars_bytes(Catalog(tasks), read_stars(source), path, width, source))


def _task_files(catalog: Catalog, names: set[str | None]) -> list[str]:
    return [shareable(task.path) for task in catalog.named if task.name in names]
