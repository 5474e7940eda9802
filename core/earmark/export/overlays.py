"""Exporting scenes: one overlay, a stack or pair of them, or a set."""

from collections.abc import Sequence
from pathlib import Path

from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.explaining.explanation import Explanation
from earmark.explaining.proof import proof_of
from earmark.explaining.queries import Queries
from earmark.export.record import Record, file_kind
from earmark.figures.scene import Scene, Track, explanation_track
from earmark.figures.widths import column_inches
from earmark.models.model import Model
from earmark.reading.events import Event, Spans, as_events
from earmark.reading.labels.files import target_events
from earmark.reading.tiling import TIME_FREQUENCY
from earmark.scoring.assessment import assess
from earmark.scoring.metrics import ALL_METRICS, METRICS

SET_FORMATS = ("pdf", "svg", "png", "html", "csv", "tex")
OVERLAY_FORMATS = (*SET_FORMATS, "mp4")
MOST_PANELS = 60


def checked_kind(name: str | Path, width: str, scenes: int) -> str:
    """The file's kind, from its name. Whatever would refuse the export is checked here, before the work."""
    column_inches(width)
    kind = file_kind(name, OVERLAY_FORMATS if scenes == 1 else SET_FORMATS)
    if kind in ("svg", "png") and scenes > MOST_PANELS:
        raise EarmarkError(
            f"One picture holds at most {MOST_PANELS} examples, not {scenes}. Choose fewer, or a PDF, which has pages."
        )
    return kind


def scenes_bytes(scenes: list[Scene], name: str | Path, width: str, record: Record) -> bytes:
    """Each kind's libraries load only when it is asked for."""
    kind = checked_kind(name, width, len(scenes))
    if kind == "html":
        from earmark.export.web_page import web_page_bytes

        return web_page_bytes(scenes, record)
    if kind == "mp4":
        from earmark.export.video import video_bytes

        return video_bytes(scenes[0], record)
    if kind in ("csv", "tex"):
        return _table(scenes, kind, width, record)
    from earmark.figures.printed_overlays import overlay_figure, overlay_pages
    from earmark.figures.printing import printed

    if kind == "pdf":
        return printed(lambda inches: overlay_pages(scenes, inches), width, kind, str(record))
    return printed(lambda inches: [overlay_figure(scenes, inches)], width, kind, str(record))


def _table(scenes: list[Scene], kind: str, width: str, record: Record) -> bytes:
    import pandas as pd

    from earmark.export.tables import Table, table_bytes

    rows = [(scene, track) for scene in scenes for track in scene.tracks if not track.is_difference]
    metrics = ALL_METRICS if any(track.hertz is not None for _, track in rows) else METRICS
    table = Table(
        labels=pd.DataFrame([{"clip": scene.title, "explanation": track.title} for scene, track in rows]),
        numbers=pd.DataFrame([track.values for _, track in rows], columns=list(metrics), dtype=float),
        notes=[scene.note for scene, _ in rows],
        proofs=[track.proof.sentence if track.proof else "" for _, track in rows],
        totals=scenes[0].agreement.figures if scenes[0].agreement else {},
    )
    return table_bytes(table, kind, width, record)


def _proved_track(model: Model, result: Explanation, truth: list[Event] | None) -> Track:
    queries = Queries(model, result.clip, seed=result.seed)
    return explanation_track(result, assess(queries, result, truth).values, proof=proof_of(queries, result))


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
        With the model, the proof, AUC and FF are added.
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
    tracks = [_proved_track(model, each, truth) if model else explanation_track(each) for each in results]
    place: dict[str, object] = {"segment": clip.segment_seconds, "start": clip.start}
    if clip.hertz is not None:
        place |= {
            "over": TIME_FREQUENCY,
            "rows": clip.row_count,
            "low": float(clip.hertz[0]),
            "high": float(clip.hertz[-1]),
        }
    if clip.chosen_from:
        place["start"] = clip.chosen_from[0]
    settings = [
        {"target": each.target, "rather_than": each.rather_than, **each.method.settings(), "seed": each.seed, **place}
        for each in results
    ]
    calls = ", ".join(f"earmark.explain(model, audio, **{options!r})" for options in settings)
    record = Record(f"earmark.export_overlay([{calls}], {Path(path).name!r}, width={width!r})", settings)
    write_atomically(
        Path(path), scenes_bytes([Scene(title, clip.edges, tracks, clip, shown, truth or [])], path, width, record)
    )
