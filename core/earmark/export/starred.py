"""Exporting starred examples as one figure, table or web page."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from pydantic import ValidationError

from earmark.base.errors import EarmarkError
from earmark.base.storage import first_problem, write_atomically
from earmark.explaining.own_explainer import ExplainerLike
from earmark.explaining.queries import Watcher
from earmark.export.overlays import SET_FORMATS, checked_kind, scenes_bytes
from earmark.export.record import Record, command_line, file_kind
from earmark.export.requests import explainer_spec, task_files
from earmark.figures.scene import views_scene
from earmark.figures.snapshots import proved_scene
from earmark.tasks.task import Task
from earmark.views.catalog import Catalog
from earmark.views.stars import Star, Stars, read_stars
from earmark.views.view import View


def export_stars(
    path: str | Path,
    *,
    stars: str | Path | None = None,
    tasks: Sequence[Task | str | Path] = (),
    explainers: Sequence[ExplainerLike] = (),
    width: str = "two",
) -> None:
    """Write the starred examples as one figure, table or web page.

    Each shows the numbers that it was starred with. A star that has none is explained now.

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
    write_atomically(Path(path), stars_bytes(Catalog(tasks, explainers), read_stars(source), path, width))


def stars_bytes(catalog: Catalog, stars: Stars, name: str | Path, width: str, watch: Watcher | None = None) -> bytes:
    """The recorded command names each star, so it makes the same file whatever is starred by then."""
    file_kind(name, SET_FORMATS)
    if not stars:
        raise EarmarkError("No example is starred yet. Star some in the app's Explore page.")
    checked_kind(name, width, len(stars))
    unnumbered = [view for view, star in stars.items() if not star.snapshot]
    for view in stars:  # so that a missing task or explainer is reported before the work
        catalog.recording(view)
    for view in unnumbered:
        catalog.explainer(view)
    scenes, several_tasks, computed = [], len({view.task for view in stars}) > 1, catalog.assessed(unnumbered)
    for view, star in stars.items():
        scene = proved_scene(catalog, view, star.snapshot) if star.snapshot else views_scene([next(computed).proved()])
        scenes.append(
            replace(scene, title=f"{view.task} / {view.clip}" if several_tasks else view.clip, note=star.note)
        )
        if watch:
            watch(len(scenes), len(stars) + 1)
    explainers = dict.fromkeys(view.explainer for view in stars if view.method.is_own)
    command = command_line(
        "export",
        "stars",
        star=[urlencode(view.parameters() | ({"note": note} if note else {})) for view, (note, _) in stars.items()],
        task=task_files(catalog, list(stars)),
        explainer=[explainer_spec(catalog, each) for each in explainers if each in catalog.explainers],
        width=width,
        out=Path(name).name,
    )
    return scenes_bytes(scenes, name, width, Record(command, [view.parameters() for view in stars]))


def named_stars(texts: Sequence[str]) -> Stars:
    """Each with its numbers, if it is among the user's own stars."""
    notes, own = dict(map(_parse_star, texts)), read_stars() if texts else {}
    return {view: own.get(view, Star())._replace(note=note) for view, note in notes.items()}


def _parse_star(text: str) -> tuple[View, str]:
    """From a text such as "task=drums&clip=drums-002&note=Two+kicks"."""
    settings = dict(parse_qsl(text, keep_blank_values=True))
    note = settings.pop("note", "")
    try:
        return View.model_validate(settings), note
    except ValidationError as error:
        raise EarmarkError(f"The star {text[:80]!r} is not whole: {first_problem(error)}.") from error
