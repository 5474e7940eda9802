"""`earmark export`."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl

from typer import Argument, Option, Typer

from earmark.base.errors import EarmarkError
from earmark.cli import options

app = Typer(help="Write figures, tables, videos and web pages.", rich_markup_mode=None)

Out = Annotated[Path, Option(help="The file to write. Its suffix sets the format.")]
StudyName = Annotated[str, Argument(help="A study's folder, or a bundled study such as drums.")]


@app.command()
def overlay(
    task_name: Annotated[str, Argument(help="A bundled task, or the name of one given with --task.")],
    clip: Annotated[str, Argument(help="The clip's name in the task.")],
    out: Out,
    task: options.TaskFiles = None,
    model: Annotated[str | None, Option(help="Use a bundled model, or another task's.")] = None,
    target: options.Target = None,
    explainer: options.Explainer = None,
    mask: options.Mask = None,
    sampling: options.Sampling = None,
    surrogate: options.Surrogate = None,
    samples: options.Samples = None,
    seed: options.Seed = 0,
    start: options.Start = None,
    end: options.End = None,
    all_six: Annotated[bool, Option("--all-six", help="Stack the paper's six systems.")] = False,
    versus: Annotated[str | None, Option(help="Compare with other settings, such as 'model=hans-twin&seed=1'.")] = None,
    width: options.Width = "two",
) -> None:
    """One clip of a task, as .pdf, .svg, .png, .mp4, .html, .csv or .tex."""
    from pydantic import ValidationError

    from earmark.base.storage import first_problem, write_atomically
    from earmark.explaining.one_clip import choose_explainer
    from earmark.explaining.own_explainer import Explainer
    from earmark.export.overlays import OVERLAY_FORMATS, scenes_bytes, view_record, view_scene
    from earmark.export.record import file_kind
    from earmark.views.catalog import Catalog
    from earmark.views.view import View

    explainers: list[Explainer] = []

    def viewed(**given: Any) -> View:
        parts = [given.pop(part, None) for part in ("explainer", "mask", "sampling", "surrogate")]
        chosen = choose_explainer(*parts, samples=None)  # type: ignore[misc]
        if isinstance(chosen, Explainer):
            explainers.append(chosen)
        place = {"task": task_name, "clip": clip, "start": start, "end": end}
        try:
            return View.model_validate(place | chosen.method.settings() | given)
        except ValidationError as error:
            raise EarmarkError(f"{first_problem(error)}.") from error

    file_kind(out, OVERLAY_FORMATS)
    view = viewed(
        model=model,
        target=target,
        explainer=explainer,
        mask=mask,
        sampling=sampling,
        surrogate=surrogate,
        samples=samples,
        seed=seed,
    )
    other = viewed(**dict(parse_qsl(versus, keep_blank_values=True))) if versus else None
    catalog = Catalog(task or [], explainers)
    scene = view_scene(catalog, view, all_six=all_six, versus=other)
    record = view_record(catalog, view, out.name, width, all_six=all_six, versus=other)
    write_atomically(out, scenes_bytes([scene], out, width, record))


@app.command()
def stars(
    out: Out,
    stars: Annotated[Path | None, Option(help="An exported file of stars. [default: your own]")] = None,
    task: options.TaskFiles = None,
    explainer: options.Explainers = None,
    width: options.Width = "two",
) -> None:
    """The starred examples, as .pdf, .svg, .png, .html, .csv or .tex."""
    from earmark.export.overlays import export_stars

    export_stars(out, stars=stars, tasks=task or [], explainers=explainer or [], width=width)


@app.command()
def rankings(
    study: StudyName,
    out: Out,
    ff: Annotated[str, Option(help="The FF beside AUC: ff_1 to ff_100, or ff_adapt.")] = "ff_20",
    mask: Annotated[str | None, Option(help="Score every system's FF under this one mask.")] = None,
    width: options.Width = "two",
) -> None:
    """A study's rankings, as .pdf, .svg, .png, .csv or .tex."""
    from earmark.export.studies import export_rankings

    export_rankings(study, out, ff=ff, mask=mask, width=width)


@app.command()
def grid(
    study: StudyName,
    out: Out,
    metric: Annotated[str, Option(help="auc, ff_1, ff_5, ff_10, ff_20, ff_50 or ff_adapt.")] = "auc",
    width: options.Width = "two",
) -> None:
    """A study's grid, as .pdf, .svg, .png, .csv or .tex."""
    from earmark.export.studies import export_grid

    export_grid(study, out, metric=metric, width=width)
