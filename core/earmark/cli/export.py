"""`earmark export`."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl

from typer import Argument, Option, Typer

from earmark.base.errors import EarmarkError, listing
from earmark.cli import options

app = Typer(help="Write figures, tables, videos and web pages.", rich_markup_mode=None)

Out = Annotated[Path, Option(help="The file to write. Its suffix sets the format.")]
StudyName = Annotated[str, Argument(help="A study's folder, or a bundled study such as drums.")]
MethodName = Annotated[str, Argument(help="A method's name or id; or a control: loudness or random.")]
Ff = Annotated[str, Option(help="The FF beside AUC: ff_1 to ff_100, or ff_adapt.")]
CommonMask = Annotated[str | None, Option(help="Score every system's FF under this one mask.")]


@app.command()
def overlay(
    task_name: Annotated[str, Argument(help="A bundled task, or the name of one given with --task.")],
    clip: Annotated[str, Argument(help="The clip's name in the task.")],
    out: Out,
    task: options.TaskFiles = None,
    model: Annotated[str | None, Option(help="Use a bundled model, or another task's.")] = None,
    target: options.Target = None,
    rather_than: options.RatherThan = None,
    over: options.Over = None,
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
    trust: Annotated[bool, Option("--trust", help="Draw the 90 % band.")] = False,
    hide: Annotated[
        str, Option(help="Stretches to hide in a what-if, in seconds, with any Hz: 1.2-1.8_3-3.5@2000-4000.")
    ] = "",
    listen: Annotated[str | None, Option(help="What plays: original, proof, no-proof, what-if, top or rest.")] = None,
    top: Annotated[int, Option(min=1, max=100, help="The percentage that top and rest mean.")] = 20,
    audio: Annotated[Path | None, Option(help="A recording of your own, heard by the task's model.")] = None,
    channel: options.Channel = None,
    event_seconds: options.EventSeconds = None,
    events: Annotated[str | None, Option(help='Events in place of the task\'s, such as [[0.5,1.2,"dog"]].')] = None,
    label: Annotated[list[str] | None, Option(help="Which of those are the ground truth. May be repeated.")] = None,
    width: options.Width = "two",
) -> None:
    """One clip, as .pdf, .svg, .png, .mp4, .html, .csv or .tex."""
    from pydantic import ValidationError

    from earmark.base.storage import first_problem, write_atomically
    from earmark.explaining.one_clip import choose_explainer
    from earmark.explaining.own_explainer import Explainer
    from earmark.export.overlays import checked_kind
    from earmark.export.requests import OverlayRequest, parse_events
    from earmark.scoring.listening import SOUNDS, Listening, parse_spans
    from earmark.views.catalog import Catalog
    from earmark.views.view import View

    explainers: list[Explainer] = []

    def viewed(**given: Any) -> View:
        own, *parts = (given.pop(part, None) for part in ("explainer", "mask", "sampling", "surrogate"))
        chosen = choose_explainer(own, parts[0], parts[1], parts[2], None)
        if isinstance(chosen, Explainer):
            explainers.append(chosen)
        place = {"task": task_name, "clip": clip, "start": start, "end": end}
        try:
            return View.model_validate(place | chosen.method.settings() | given)
        except ValidationError as error:
            raise EarmarkError(f"{first_problem(error)}.") from error

    checked_kind(out, width, 1)
    if listen not in (None, *SOUNDS):
        raise EarmarkError(f"Unknown sound {listen!r}. Choose from {listing(SOUNDS)}.")
    usual_over = Catalog(task or []).task(task_name).file.over
    method = {"explainer": explainer, "mask": mask, "sampling": sampling, "surrogate": surrogate, "samples": samples}
    request = OverlayRequest(
        viewed(model=model, over=over or usual_over, target=target, rather_than=rather_than, seed=seed, **method),
        viewed(**{"over": over or usual_over} | dict(parse_qsl(versus, keep_blank_values=True))) if versus else None,
        all_six,
        trust,
        Listening(parse_spans(hide), listen or ("what-if" if hide else "original"), top),
        audio,
        channel,
        event_seconds,
        None if events is None else parse_events(events),
        tuple(label) if label else None,
    )
    catalog = Catalog(task or [], explainers)
    request = request.placed(catalog)
    write_atomically(out, request.file(catalog, request.assess(catalog), out, width))


@app.command()
def stars(
    out: Out,
    stars: Annotated[Path | None, Option(help="An exported file of stars. [default: your own]")] = None,
    star: Annotated[list[str] | None, Option(help="One example, as 'task=drums&clip=drums-002'. Repeatable.")] = None,
    task: options.TaskFiles = None,
    explainer: options.Explainers = None,
    width: options.Width = "two",
) -> None:
    """The starred examples, as .pdf, .svg, .png, .html, .csv or .tex."""
    from earmark.base.storage import write_atomically
    from earmark.export.starred import named_stars, stars_bytes
    from earmark.views.catalog import Catalog
    from earmark.views.stars import read_stars

    chosen = read_stars(stars) if stars or not star else {}
    chosen |= named_stars(star or [])
    write_atomically(out, stars_bytes(Catalog(task or [], explainer or []), chosen, out, width))


@app.command()
def rankings(
    study: StudyName,
    out: Out,
    ff: Ff = "ff_20",
    mask: CommonMask = None,
    whole_sounds: options.WholeSounds = False,
    width: options.Width = "two",
) -> None:
    """A study's rankings, as .pdf, .svg, .png, .csv or .tex."""
    from earmark.export.studies import export_rankings

    export_rankings(study, out, ff=ff, mask=mask, whole_sounds=whole_sounds, width=width)


@app.command()
def difference(
    study: StudyName,
    first: MethodName,
    second: MethodName,
    out: Out,
    ff: Ff = "ff_20",
    mask: CommonMask = None,
    whole_sounds: options.WholeSounds = False,
    width: options.Width = "two",
) -> None:
    """Two of a study's methods compared clip by clip, as .csv or .tex."""
    from earmark.export.studies import export_difference

    export_difference(study, first, second, out, ff=ff, mask=mask, whole_sounds=whole_sounds, width=width)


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


@app.command()
def audit(
    audit: Annotated[str, Argument(help="An audit's folder, or a bundled audit such as hans.")],
    out: Out,
    part: Annotated[str, Option(help="For a figure or table: effects, answers, profiles or suspects.")] = "effects",
    task: Annotated[Path | None, Option(help="The audit's task file, for the report's sound.")] = None,
    width: options.Width = "two",
) -> None:
    """An audit: whole as .html, or a part as .pdf, .svg, .png, .csv or .tex."""
    from earmark.export.audits import export_audit

    export_audit(audit, out, part=part, task=task, width=width)
