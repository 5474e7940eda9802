"""A scene: one clip with explanations and events on one time axis. The player and the printed figures both draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from earmark.base.arrays import Floats, Waveform, over_time
from earmark.explaining.explanation import Explanation
from earmark.explaining.proof import NO_EVIDENCE, Proof
from earmark.explaining.trust import Band
from earmark.figures import colours
from earmark.reading.clip import Clip
from earmark.reading.events import Event, overlapping
from earmark.reading.spectrogram import RANGE_DECIBELS, hertz_to_height, mel_decibels
from earmark.scoring.agreement import Agreement, agreement
from earmark.scoring.assessment import Assessment
from earmark.scoring.formatting import format_metric, metric_name
from earmark.scoring.listening import Listening, what_if_probabilities, what_if_sentence
from earmark.tasks.recording import Recording
from earmark.views.catalog import Assessed

PICTURE_WIDTH, PICTURE_BANDS, LONGEST_HOP_SECONDS = 1200, 96, 0.032
FLOOR_SHARE, LEAST_RANGE_DECIBELS = 0.25, 30
PITCHES = (1000, 4000, 16000, 64000)
EVENT_ROWS, MOST_EVENTS = 4, 2000
FAINT = 0.2
_pictures: WeakKeyDictionary[Clip, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Track:
    title: str
    importance: Floats
    signed: bool
    values: dict[str, float | None] = field(default_factory=dict)  # its metrics
    band: Band | None = None
    is_difference: bool = False  # between two explanations
    hertz: Floats | None = None  # the bounds of its rows, if it has any
    proof: Proof | None = None
    faint: bool = False  # whether its effect is negligible

    @classmethod
    def bare(cls, title: str) -> Track:
        """Only the spectrogram."""
        return cls(title, np.zeros(0), signed=False)

    @property
    def curve(self) -> Floats:
        return over_time(self.importance)

    @property
    def strength(self) -> float:
        """Of its colours."""
        return FAINT if self.faint else 1.0

    @property
    def key(self) -> dict[str, str]:
        """What its colours mean: that of positive values, and then any of negative ones."""
        if not self.importance.size:
            return {}
        if self.is_difference:
            return {"higher in A": colours.FIRST, "higher in B": colours.SECOND}
        if self.signed:
            return {"supports the class": colours.SUPPORTS, "opposes it": colours.OPPOSES}
        return {"matters, either way": colours.MATTERS}

    def colour(self, value: float) -> str:
        return list(self.key.values())[0 if value >= 0 else -1]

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
    hidden: tuple[Event, ...] = ()  # in a what-if
    sound: Waveform | None = None  # plays in place of the clip
    agreement: Agreement | None = None  # of its first two tracks

    @property
    def audio(self) -> Waveform:
        assert self.clip
        return self.clip.audio if self.sound is None else self.sound

    def heights(self, hertz: Sequence[float] | Floats) -> Floats:
        """The places of those frequencies on its pictures, from 0 to 1."""
        return np.minimum(hertz_to_height(np.asarray(hertz, float), self.sample_rate), 1)

    @property
    def sample_rate(self) -> int:
        """Without the clip, the lowest that its rows allow."""
        tops = [track.hertz[-1] for track in self.tracks if track.hertz is not None]
        return self.clip.sample_rate if self.clip else round(2 * max(tops, default=1))

    def outline(self, track: Track) -> list[list[float]]:
        """The lines around the track's proof, each as [time, height, time, height]."""
        if track.proof is None:
            return []
        kept = np.pad(np.atleast_2d(track.proof.kept), 1)
        times, heights = self.edges.tolist(), [0.0, 1.0] if track.hertz is None else self.heights(track.hertz).tolist()
        upright = np.argwhere(kept[1:-1, 1:] != kept[1:-1, :-1])
        level = np.argwhere(kept[1:, 1:-1] != kept[:-1, 1:-1])
        return [
            *([times[edge], heights[row], times[edge], heights[row + 1]] for row, edge in upright),
            *([times[segment], heights[bound], times[segment + 1], heights[bound]] for bound, segment in level),
        ]

    def pitch_ticks(self) -> dict[str, float]:
        """Labels, with their heights."""
        heights = dict(zip(PITCHES, self.heights(PITCHES).tolist(), strict=True))
        return {f"{hertz / 1000:g} kHz": height for hertz, height in heights.items() if 0.12 < height < 0.92}

    def event_rows(self) -> list[tuple[Event, int, bool]]:
        """The events in view, each with a row that keeps it clear of others, and whether it is ground truth."""
        ends, placed, truth = [-np.inf] * EVENT_ROWS, [], set(self.truth)
        shown = sorted(overlapping(self.events, self.edges[0], self.edges[-1]), key=lambda event: event not in truth)
        for event in sorted(shown[:MOST_EVENTS], key=lambda event: event.start):
            row = next((row for row, end in enumerate(ends) if end <= event.start + 1e-3), int(np.argmin(ends)))
            ends[row] = max(ends[row], event.end)
            placed.append((event, row, event in truth))
        return placed


def explanation_track(
    result: Explanation,
    values: dict[str, float | None] | None = None,
    particulars: Sequence[str] = (),
    proof: Proof | None = None,
) -> Track:
    title = ", ".join([result.method.name, f"for {result.explained_name}", *particulars])
    faint = result.negligible
    if proof and result.evidence is None:  # a user's explainer shows no scores to judge by
        faint = proof.verdict == NO_EVIDENCE
    return Track(title, result.importance, result.signed, values or {}, hertz=result.hertz, proof=proof, faint=faint)


def recording_scene(
    recording: Recording, assessments: Sequence[Assessment], particulars: Sequence[Sequence[str]] | None = None
) -> Scene:
    """A track for each explanation of one recording."""
    clip = max((each.result.clip for each in assessments), key=lambda clip: clip.segments)
    described = zip(assessments, particulars or [()] * len(assessments), strict=True)
    tracks = [explanation_track(each.result, each.values, words, each.proof) for each, words in described]
    return Scene(recording.name, clip.edges, tracks, clip, recording.events or [], assessments[0].truth or [])


def views_scene(shown: Sequence[Assessed]) -> Scene:
    """Each track's title holds the settings that tell it from another of the same method."""
    particulars = [each.view.particulars() for each in shown]
    return recording_scene(shown[0].recording, [each.assessment for each in shown], particulars)


def listened_scene(scene: Scene, shown: Assessed, listening: Listening) -> Scene:
    """With the hidden stretches, and the sound that the user has chosen."""
    return replace(scene, hidden=listening.hidden, sound=listening.audio(shown.queries, shown.assessment))


def listening_caption(shown: Assessed, listening: Listening) -> str:
    """For an export, where neither the page's headline nor its buttons say it."""
    result, sentences = shown.assessment.result, []
    if listening.hidden:
        sentences.append(
            what_if_sentence(result, what_if_probabilities(shown.queries, result.method.mask, listening.hidden))
        )
    if listening.sound in ("top", "rest"):
        sentences.append(f"You hear {'only' if listening.sound == 'top' else 'all but'} the top {listening.percent} %.")
    if listening.sound in ("proof", "no-proof"):
        sentences.append(f"You hear {'only' if listening.sound == 'proof' else 'all but'} the proof.")
    return " ".join(sentences)


def comparison_scene(first: Assessed, second: Assessed) -> Scene:
    tracks = []
    for side, each in zip("AB", (first, second), strict=True):
        [track] = views_scene([each._replace(view=each.view.changed(model=None))]).tracks
        tracks.append(replace(track, title=f"{side}: {each.view.model or each.view.task}, {track.title}"))
    found = agreement(first.assessment.result, second.assessment.result)
    title = "A − B, each scaled to its peak" if found.signed else "A − B, without signs and each scaled to its peak"
    hertz = tracks[0].hertz if found.difference.ndim > 1 else None
    tracks.append(Track(title, found.difference, signed=True, is_difference=True, hertz=hertz))
    return replace(views_scene([first, second]), tracks=tracks, agreement=found)


def spectrogram_ink(clip: Clip) -> np.ndarray:
    """A uint8 image of bounded size, high pitches at the top, 255 where loudest."""
    if clip not in _pictures:
        # Each column takes the peak of several frames, so that no click falls between two.
        pooled = int(np.ceil(clip.seconds / PICTURE_WIDTH / LONGEST_HOP_SECONDS))
        hop = max(len(clip.audio) // (PICTURE_WIDTH * pooled), 1)
        levels = mel_decibels(clip.audio, clip.sample_rate, hop=hop, bands=PICTURE_BANDS)
        levels = np.maximum.reduceat(levels, np.arange(0, levels.shape[1], pooled), axis=1)
        # A field recording's noise would otherwise grey the whole picture.
        floor = float(np.clip(np.quantile(levels, FLOOR_SHARE), -RANGE_DECIBELS, -LEAST_RANGE_DECIBELS))
        _pictures[clip] = (255 * np.maximum(1 - levels[::-1] / floor, 0) ** 1.5).astype(np.uint8)
    return _pictures[clip]
