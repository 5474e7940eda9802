"""What a page shows of one clip, as a request. The app and the command line make their files from the same request,
so the command that a file records makes that file again.
"""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from earmark.base.errors import EarmarkError, UndefinedMetric
from earmark.base.names import printable
from earmark.explaining.trust import Band
from earmark.export.overlays import scenes_bytes
from earmark.export.record import Record, command_line, shareable, shareable_argument
from earmark.figures.scene import Scene, comparison_scene, listened_scene, listening_caption, views_scene
from earmark.methods.method import PAPER_BEST, PAPER_SYSTEMS
from earmark.reading.events import Event, overlapping
from earmark.reading.tiling import TIME
from earmark.scoring.listening import Listening, spans_text
from earmark.tasks.recording import Recording
from earmark.views.catalog import Assessed, Catalog
from earmark.views.view import View


@dataclass(frozen=True)
class OverlayRequest:
    view: View
    versus: View | None = None
    all_six: bool = False
    band: bool = False
    listening: Listening = field(default_factory=Listening)
    # Where the task does not tell them:
    audio: Path | None = None
    channel: int | str | None = None
    event_seconds: float | None = None
    events: tuple[Event, ...] | None = None
    truth_labels: tuple[str, ...] | None = None

    @property
    def views(self) -> list[View]:
        if self.versus:
            return [self.view, self.versus]
        return six_views(self.view) if self.all_six else [self.view]

    def placed(self, catalog: Catalog) -> OverlayRequest:
        """In a long recording, at the window where the class scores highest."""
        view = catalog.placed(self.view, self._recording(catalog))
        return replace(self, view=view, versus=self.versus and self.versus.changed(start=view.start, end=view.end))

    def assess(self, catalog: Catalog) -> list[Assessed]:
        return list(catalog.assessed(self.views, self._recording(catalog)))

    def _recording(self, catalog: Catalog) -> Recording:
        view = self.view
        if self.audio:
            recording = Recording(printable(view.clip), self.audio, start=view.start or 0.0, end=view.end)
            recording = replace(recording, channel=self.channel, event_seconds=self.event_seconds)
        else:
            recording = catalog.recording(view.changed(model=None))
        return recording if self.events is None else recording.with_events(list(self.events), self.truth_labels)

    def file(self, catalog: Catalog, shown: list[Assessed], name: str | Path, width: str) -> bytes:
        """`shown` is what `assess` gives, which the app has at hand already."""
        settings = [view.parameters() for view in self.views]
        record = Record(self._command(catalog, shown, Path(name).name, width), settings)
        return scenes_bytes([self._scene(shown)], name, width, record)

    def _scene(self, shown: list[Assessed]) -> Scene:
        if self.versus:
            return comparison_scene(*shown)
        if not self.all_six:
            shown = [shown[0].proved()]
        scene = listened_scene(views_scene(shown), shown[0], self.listening)
        tracks = [replace(track, band=self._band(each)) for track, each in zip(scene.tracks, shown, strict=True)]
        return replace(scene, tracks=tracks, note=listening_caption(shown[0], self.listening))

    def _band(self, shown: Assessed) -> Band | None:
        try:
            return shown.assessment.result.trust if self.band else None
        except UndefinedMetric:
            return None

    def _command(self, catalog: Catalog, shown: list[Assessed], name: str, width: str) -> str:
        listening, events = self.listening, None
        if self.events is not None:
            clips = [each.assessment.result.clip for each in shown]
            events = events_text(overlapping(self.events, clips[0].start, max(clip.end for clip in clips)))
        return command_line(
            "export",
            "overlay",
            **view_options(catalog, self.view),
            all_six=self.all_six,
            versus=self.versus and urlencode(view_options(catalog, self.versus)),
            trust=self.band,
            hide=spans_text(listening.hidden) or None,
            listen=listening.sound if listening.hidden or listening.sound != "original" else None,
            top=listening.percent if listening.sound in ("top", "rest") else None,
            audio=self.audio and shareable_argument(str(self.audio)),
            channel=self.channel,
            event_seconds=self.event_seconds,
            events=events,
            label=list(self.truth_labels or ()),
            task=task_files(catalog, self.views),
            width=width,
            out=name,
            arguments=[self.view.task, self.view.clip],
        )


def six_views(view: View) -> list[View]:
    """The paper's systems, with the view's own number of samples if it is one of them."""
    samples = view.samples if view.sampling == PAPER_BEST.sampling else None
    return [view.using(replace(method, samples=samples)) for method in PAPER_SYSTEMS]


def view_options(catalog: Catalog, view: View) -> dict[str, object]:
    """As `earmark export overlay` takes them."""
    options = view.model_dump(exclude={"task", "clip"}, exclude_none=True)
    if not view.over and catalog.task(view.task).file.over != TIME:
        options["over"] = TIME
    if view.explainer:
        options["explainer"] = explainer_spec(catalog, view.explainer)
    return options


def explainer_spec(catalog: Catalog, name: str) -> str:
    own = catalog.explainers.get(name)
    return shareable_argument(own.spec) if own and own.spec else name


def task_files(catalog: Catalog, views: list[View]) -> list[str]:
    names = {name for view in views for name in (view.task, view.model)}
    return [shareable(task.path) for task in catalog.named if task.name in names]


def events_text(events: list[Event]) -> str:
    rows = [[event.start, event.end, event.label, *[event.low, event.high] * event.is_box] for event in events]
    return json.dumps(rows, separators=(",", ":"))


def parse_events(text: str) -> tuple[Event, ...]:
    try:
        rows: list[Any] = [[*row, None, None] if len(row) == 3 else row for row in json.loads(text)]
        return tuple(
            Event(float(start), float(end), str(label), low=low, high=high) for start, end, label, low, high in rows
        )
    except (TypeError, ValueError) as error:
        raise EarmarkError(
            'Give the events as JSON, such as [[0.5,1.2,"dog"]]; a box adds its bounds in Hz.'
        ) from error
