"""Exporting an audit: whole as a web page, or one of its parts as a figure or table."""

import base64
from html import escape
from pathlib import Path

import pandas as pd

from earmark.auditing.hearing import Example, effect_examples, suspect_examples
from earmark.auditing.report import Audit, bundled_audits, load_audit
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import audits_folder
from earmark.base.storage import write_atomically
from earmark.export.record import Record, command_line, file_kind, shareable
from earmark.export.tables import TABLE_FORMATS, Table, table_bytes
from earmark.export.web_page import web_page_bytes
from earmark.figures.audit_scenes import example_captions, example_scenes
from earmark.figures.audit_tables import answer_cells, classes_remark, effect_cells, frequency_profiles
from earmark.figures.scene import Scene
from earmark.tasks.task import Task, bundled_tasks, load_task

PICTURE_FORMATS = ("pdf", "svg", "png")
PART_FORMATS = {
    "suspects": ("html", *TABLE_FORMATS),
    "answers": ("html", *PICTURE_FORMATS, *TABLE_FORMATS),
    "effects": ("html", *PICTURE_FORMATS, *TABLE_FORMATS),
    "profiles": ("html", *PICTURE_FORMATS),
}
EFFECTS_LEGEND = (
    "Each cell is the mean change of the class's log-odds. Red is a fall, and blue a rise. Brackets mark a mean whose "
    "95 % interval holds 0."
)
MOST_SUSPECTS_HEARD, EFFECTS_HEARD = 6, 3


def export_audit(
    audit: Audit | str | Path,
    path: str | Path,
    *,
    part: str = "effects",
    task: Task | str | Path | None = None,
    width: str = "two",
) -> None:
    """Write an audit as one offline web page with sound, or a part of it as a figure or table.

    Parameters
    ----------
    audit : Audit, str or Path
        An audit, its folder, or a bundled audit's name.
    path : str or Path
        An .html file holds the whole report. A .pdf, .svg, .png, .csv or .tex file holds one part.
    part : {"effects", "answers", "profiles", "suspects"}
        The profiles are only a figure, and the suspects only a table.
    task : Task, str or Path, optional
        Where the report's sound comes from. A bundled task, or that of an audit just run, need not be named.
    width : {"one", "two"}
        In columns: 3.3 or 6.9 inches.

    Examples
    --------
    >>> earmark.export_audit("hans", "report.html")
    """
    opened = audit if isinstance(audit, Audit) else load_audit(audit)
    heard = task or opened.task
    if heard is None and file_kind(path, ("html", *PICTURE_FORMATS, *TABLE_FORMATS)) == "html":
        if opened.file.task not in bundled_tasks():
            raise EarmarkError(
                f"The report takes its sound from the task {opened.file.task!r}. Name its file (--task)."
            )
        heard = opened.file.task
    loaded = heard if heard is None or isinstance(heard, Task) else load_task(heard)
    write_atomically(Path(path), audit_bytes(opened, loaded, path, width, part))


def audit_bytes(audit: Audit, task: Task | None, name: str | Path, width: str, part: str) -> bytes:
    if part not in PART_FORMATS:
        raise EarmarkError(f"An audit has no part {part!r}. Choose from {listing(PART_FORMATS)}.")
    kind = file_kind(name, PART_FORMATS[part])
    if not audit.file.finished:
        raise EarmarkError("The audit is not finished. Run it again to resume it.")
    if part == "answers" and kind != "html" and audit.accuracy.empty:
        raise EarmarkError("The clips have no true classes, so there is no accuracy to export.")
    is_named = audit.folder in bundled_audits().values() or audit.folder.resolve().parent == audits_folder().resolve()
    own_task = shareable(task.path) if task and kind == "html" and task.path not in bundled_tasks().values() else None
    source = audit.folder.name if is_named else shareable(audit.folder)
    command = command_line(
        "export", "audit", arguments=[source], part=part, task=own_task, width=width, out=Path(name).name
    )
    record = Record(
        command, {"task": audit.file.task, "model_digest": audit.file.model_digest, "clips": len(audit.clips)}
    )
    if kind == "html":
        return web_page_bytes(_report(audit, task), record, f"Audit of {audit.file.task}")
    if kind in TABLE_FORMATS:
        return table_bytes(_table(audit, part), kind, width, record)
    return _picture(audit, part, kind, width, str(record))


def _table(audit: Audit, part: str) -> Table:
    if part == "suspects":
        suspects = audit.suspects
        if suspects.empty:
            raise EarmarkError(f"There is no suspect to export. {audit.suspects_sentence}")
        figures = suspects.drop(columns=["class_name", "cue", "sentence"])
        return Table(suspects[["class_name", "cue"]], figures, notes=list(suspects["sentence"]))
    if part == "answers":
        said = audit.confusion.add_prefix("said ")
        counts = audit.accuracy.join(said) if len(said) else audit.accuracy
        return Table(counts.index.to_frame(), counts)
    titles = [change.title for change in audit.file.changes]
    mean, low, high = (audit.effects[figure].unstack()[titles] for figure in ("mean", "low", "high"))
    return Table(mean.index.to_frame(), mean, intervals=(low, high))


def _picture(audit: Audit, part: str, kind: str, width: str, record: str = "") -> bytes:
    from earmark.figures import printed_audits, printing  # pages import this module, and matplotlib loads slowly

    def draw(inches: float) -> list:
        if part == "profiles":
            return [printed_audits.profiles_figure(frequency_profiles(audit), inches)]
        return [printed_audits.cells_figure(answer_cells(audit) if part == "answers" else effect_cells(audit), inches)]

    return printing.printed(draw, width, kind, record)


def _report(audit: Audit, task: Task | None) -> list[str | Scene]:
    """Markup, and the scenes that play between it."""

    def picture(part: str, description: str) -> str:
        encoded = base64.b64encode(_picture(audit, part, "svg", "two")).decode()
        return f'<img alt="{description}" src="data:image/svg+xml;base64,{encoded}">'

    def heard(examples: list[Example]) -> list[str | Scene]:
        if task is None:
            return [_paragraphs(f"{each.clip}. {'. '.join(example_captions(audit, each))}.") for each in examples]
        return [scene for example in examples for scene in example_scenes(audit, task, example)]

    silent = "" if task else "The task was not at hand, so this report has no sound."
    parts: list[str | Scene] = [_paragraphs(audit.verdict, *audit.notes, silent), "<h2>Suspects</h2>"]
    for place, judgement in enumerate(audit.judgements):
        parts.append(_paragraphs(judgement.sentence))
        parts += heard(suspect_examples(judgement)) if judgement.is_suspect and place < MOST_SUSPECTS_HEARD else []
    if audit.suspects.empty:
        parts.append(_paragraphs(audit.suspects_sentence))
    if not audit.accuracy.empty:
        parts += ["<h2>How it does</h2>", picture("answers", "The model's answers for each true class")]
        parts.append(audit.accuracy.to_html(border=0, formatters={"accuracy": "{:.0%}".format}))
    if audit.effects["mean"].notna().any():
        legend = _paragraphs(EFFECTS_LEGEND, classes_remark(audit.effects.index.unique("class")))
        parts += ["<h2>What it depends on</h2>", legend, picture("effects", "Classes by changes")]
        parts += [
            picture("profiles", "Each class's frequency profile"),
            _paragraphs("The largest falls, on typical clips:"),
        ]
        titles = pd.Index([change.title for change in audit.file.changes])
        for name, title in audit.effects["mean"].nsmallest(EFFECTS_HEARD).index:
            parts += heard(effect_examples(audit, audit.index_of(name), titles.get_loc(title))[:1])
    return [*parts, _paragraphs(*(f"{clip} failed: {reason}" for clip, reason in audit.failed.items()))]


def _paragraphs(*sentences: str) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence)
