"""A scene: one clip with explanations and events on one time axis. The player and the printed figures both draw it."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from earmark.base.arrays import Floats
from earmark.explaining.explanation import Explanation
from earmark.explaining.trust import Trust
from earmark.reading.clip import Clip
from earmark.reading.events import Event, overlapping
from earmark.reading.spectrogram import RANGE_DECIBELS, hertz_to_mels, mel_decibels
from earmark.scoring.agreement import agreement
from earmark.scoring.assessment import Assessment
from earmark.scoring.formatting import format_metric, metric_name
from earmark.tasks.recording import Recording

PICTURE_WIDTH, PICTURE_BANDS, LONGEST_HOP_SECONDS = 1200, 96, 0.032
EVENT_ROWS, MOST_EVENTS = 4, 2000
_pictures: WeakKeyDictionary[Clip, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Track:
    title: str
    importance: Floats
    signed: bool
    values: dict[str, float | None] = field(default_factory=dict)  # its metrics
    trust: Trust | None = None
    meanings: tuple[str, str] = ("supports the class", "opposes it")  # of positive and negative values

    def summary(self, metrics: tuple[str, ...] | None = None) -> str:
        shown = [name for name in metrics or self.values if self.values.get(name) is not None]
        return " · ".join(f"{metric_name(name)} {format_metric(name, self.values[name])}" for name in shown)


@dataclass(frozen=True, eq=False)
class Scene:
    title: str
    edges: Floats
    tracks: list[Track]
    clip: Clip | None = None  # None where a study's audio is not at hand
    events: list[Event] = field(default_factory=list)
    truth: list[Event] = field(default_factory=list)
    note: str = ""

    def event_rows(self) -> list[tuple[Event, int, bool]]:
        """The events in view, each with a row that keeps it clear of others, and whether it is ground truth."""
        ends, placed, truth = [-np.inf] * EVENT_ROWS, [], set(self.truth)
        shown = sorted(overlapping(self.events, self.edges[0], self.edges[-1]), key=lambda event: event not in truth)
        for event in sorted(shown[:MOST_EVENTS], key=lambda event: event.start):
            row = next((row for row, end in enumerate(ends) if end <= event.start + 1e-3), int(np.argmin(ends)))
            ends[row] = max(ends[row], event.end)
            placed.append((event, row, event in truth))
        return placed


def explanation_track(result: Explanation, values: dict[str, float | None] | None = None) -> Track:
    return Track(f"{result.method.name}, for “{result.target_name}”", result.importance, result.signed, values or {})


def recording_scene(recording: Recording, assessments: list[Assessment], note: str = "") -> Scene:
    """A track for each explanation of one recording."""
    clip = max((each.result.clip for each in assessments), key=lambda clip: clip.segments)
    tracks = [explanation_track(each.result, each.values) for each in assessments]
    return Scene(recording.name, clip.edges, tracks, clip, recording.events or [], assessments[0].truth or [], note)


def comparison_scene(recording: Recording, first: Assessment, second: Assessment, models: tuple[str, str]) -> Scene:
    scene = recording_scene(recording, [first, second])
    sides = zip("AB", models, scene.tracks, strict=True)
    tracks = [replace(track, title=f"{side}: {model}, {track.title}") for side, model, track in sides]
    difference = agreement(first.result, second.result).difference
    tracks.append(Track("A − B, each scaled to its peak", difference, True, meanings=("higher in A", "higher in B")))
    return replace(scene, tracks=tracks)


def spectrogram_ink(clip: Clip) -> np.ndarray:
    """A uint8 image of bounded size, high pitches at the top, 255 where loudest."""
    if clip not in _pictures:
        # Each column takes the peak of several frames, so that no click falls between two.
        pooled = int(np.ceil(clip.seconds / PICTURE_WIDTH / LONGEST_HOP_SECONDS))
        hop = max(len(clip.audio) // (PICTURE_WIDTH * pooled), 1)
        levels = mel_decibels(clip.audio, clip.sample_rate, hop=hop, bands=PICTURE_BANDS)
        levels = np.maximum.reduceat(levels, np.arange(0, levels.shape[1], pooled), axis=1)
        _pictures[clip] = (255 * (1 + levels[::-1] / RANGE_DECIBELS) ** 1.5).astype(np.uint8)
    return _pictures[clip]


def pitch_ticks(clip: Clip) -> dict[str, float]:
    """Labels, with their height on the spectrogram from 0 to 1."""
    top = hertz_to_mels(clip.sample_rate / 2)
    heights = {f"{hertz / 1000:g} kHz": float(hertz_to_mels(hertz) / top) for hertz in (1000, 4000, 16000)}
    return {label: height for label, height in heights.items() if height < 0.92}
