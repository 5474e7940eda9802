"""Exporting explanations: one overlay, a stack or pair of them, or the starred set."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.explaining.explanation import Explanation
from earmark.explaining.own_explainer import ExplainerLike
from earmark.explaining.queries import Queries
from earmark.export.record import Record, command_line, file_kind, shareable, shareable_argument
from earmark.figures.scene import Scene, comparison_scene, explanation_track, recording_scene
from earmark.methods.method import PAPER_SYSTEMS
from earmark.models.model import Model
from earmark.reading.events import Spans, as_events
from earmark.reading.labels.files import target_events
from earmark.scoring.assessment import assess
from earmark.scoring.metrics import METRICS
from earmark.tasks.task import Task
from earmark.views.catalog import Catalog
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
        table[metric] = pd.Series([track.values.get(metric) for _, track in rows], dtype=float)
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
    """Write an explanation over its clip's spectrogram.

    Parameters
    ----------
    result : Explanation, or list of Explanation
        Several explanations of one clip are stacked.
    path : str or Path
        A .pdf, .svg or .png figure; an .mp4 or .html file with sound; or a .csv or .tex table of the metrics.
    events : list of Event, or of (start, end) pairs, optional
        Drawn below the explanation. Times are seconds on the recording's clock.
    label : str, optional
        Which of the events are the ground truth, if they have several labels.
    model : Model, optional
        With the model, AUC and FF are added.
    title : str
        Printed above it.
    width : {"one", "two"}
        In columns: 3.3 or 6.9 inches.

    Examples
    --------
    >>> earmark.export_overlay(earmark.explain(model, audio), "overlay.pdf", events=kicks, model=model)
    """
    results = [result] if isinstance(result, Explanation) else list(result)
    if len({each.clip.digest for each in results}) != 1:
        raise EarmarkError("Give one explanation, or several of the same clip.")
    clip, shown = results[0].clip, [] if events is None else as_events(events)
    truth = None if events is None else target_events(shown, label, results[0].target_name, results[0].classes)
    tracks = [
        explanation_track(each, assess(Queries(model, clip, seed=each.seed), each, truth).values if model else {})
        for each in results
    ]
    place = {"segment": clip.segment_seconds, "start": clip.start}
    settings = [{"target": each.target, **each.method.settings(), "seed": each.seed, **place} for each in results]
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
        (recording, first), (_, second) = catalog.assessed([view, versus])
        return comparison_scene(recording, first, second, (view.model or view.task, versus.model or versus.task))
    recordings, assessments = zip(*catalog.assessed(six_views(view) if all_six else [view]), strict=True)
    return recording_scene(recordings[0], list(assessments))


def view_record(
    catalog: Catalog, view: View, name: str, width: str, *, all_six: bool = False, versus: View | None = None
) -> Record:
    options = _view_options(catalog, view)
    other = versus and urlencode(_view_options(catalog, versus))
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
    assessed = zip(catalog.assessed(list(stars)), stars.values(), strict=True)
    scenes = [recording_scene(recording, [assessment], note) for (recording, assessment), note in assessed]
    explainers = [explainer_spec(catalog, name) for name in dict.fromkeys(view.explainer for view in stars) if name]
    tasks = _task_files(catalog, {name for view in stars for name in (view.task, view.model)})
    command = command_line(
        "export",
        "stars",
        stars=source and shareable(source),
        task=tasks,
        explainer=explainers,
        width=width,
        out=Path(name).name,
    )
    return scenes_bytes(scenes, name, width, Record(command, [view.parameters() for view in stars]))


def export_stars(
    path: str | Path,
    *,
    stars: str | Path | None = None,
    tasks: Sequence[Task | str | Path] = (),
    explainers: Sequence[ExplainerLike] = (),
    width: str = "two",
) -> None:
    """Write the starred examples as one figure, table or web page.

    Parameters
    ----------
    path : str or Path
        A .pdf, .svg, .png, .html, .csv or .tex file.
    stars : str or Path, optional
        A file of stars that the app has saved. By default, your own stars.
    tasks : sequence of Task, str or Path
        The task files that the stars come from. Bundled tasks need not be named.
    explainers : sequence of callable, str or Explainer
        The explainers of your own that the stars use, unless their tasks name them.
    width : {"one", "two"}
        In columns: 3.3 or 6.9 inches.

    Examples
    --------
    >>> stars = Path("stars.json")
    >>> _ = stars.write_text('{"format": 2, "stars": [{"view": {"task": "drums", "clip": "drums-002"}}]}')
    >>> earmark.export_stars("examples.html", stars=stars)
    """
    source = None if stars is None else Path(stars)
    write_atomically(Path(path), stars_bytes(Catalog(tasks, explainers), read_stars(source), path, width, source))


def _view_options(catalog: Catalog, view: View) -> dict[str, object]:
    """As `earmark export overlay` takes them."""
    options = view.model_dump(exclude={"task", "clip"}, exclude_none=True)
    if view.explainer:
        options["explainer"] = explainer_spec(catalog, view.explainer)
    return options


def explainer_spec(catalog: Catalog, name: str) -> str:
    return shareable_argument(catalog.explainers[name].spec or name)


def _task_files(catalog: Catalog, names: set[str | None]) -> list[str]:
    return [shareable(task.path) for task in catalog.named if task.name in names]
