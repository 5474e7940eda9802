"""Models that listen only to known boxes of time and frequency, over real and synthesized sound."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.base.arrays import Floats, Waveform, random_stream
from earmark.models.model import Model
from earmark.reading.events import Event
from earmark.reading.spectrogram import height_to_hertz
from earmark.tasks.known.cases import HEARING, KINDS, RATE, SECONDS

# Each kind's rule among the known ones, its number of boxes, and whether they are all at one time.
BOX_KINDS = {
    "one box": ("quiet cue", 1, False),
    "the sum of two": ("sum", 2, False),
    "both of two": ("all", 2, False),
    "either of two": ("any", 2, False),
    "one, unless another": ("veto", 2, False),
    "both of two at one time": ("all", 2, True),
    "the sum of four": ("sum", 4, False),
}


@dataclass(frozen=True, eq=False)
class BoxCase:
    kind: str
    hearing: str
    audio: Waveform
    boxes: list[Event]

    def log_odds(self, batch: Waveform) -> Floats:
        return KINDS[BOX_KINDS[self.kind][0]].rule(HEARING[self.hearing](self._levels(batch) / self._usual_levels))

    @cached_property
    def _usual_levels(self) -> Floats:
        return self._levels(self.audio[None])

    def _levels(self, batch: Waveform) -> Floats:
        """By a plain Fourier transform of each box's stretch, which shares nothing with the way tiles are made."""
        levels = []
        for box in self.boxes:
            part = batch[:, round(box.start * RATE) : round(box.end * RATE)]
            taper = np.minimum(np.hanning(part.shape[1]) * 10, 1)
            hertz = np.fft.rfftfreq(part.shape[1], 1 / RATE)
            inside = np.fft.rfft(part * taper)[:, (box.hertz[0] <= hertz) & (hertz < box.hertz[1])]
            levels.append(np.linalg.norm(inside, axis=1))
        return np.stack(levels, axis=1)

    def model(self) -> Model:
        return Model(self.log_odds, RATE, "log-odds", classes=[self.kind])


def box_case(kind: str, sound: Waveform, rng: np.random.Generator) -> BoxCase:
    """The boxes lie anywhere, not on the bounds of tiles, and no two share a pitch."""
    repeated = np.resize(sound, SECONDS * RATE)
    audio = 0.05 * repeated / repeated.std() + 1e-3 * rng.standard_normal(len(repeated))
    _, count, at_one_time = BOX_KINDS[kind]
    starts = (rng.permutation(count) + rng.uniform(0.05, 0.5, count)) * SECONDS / count
    bottoms = (np.arange(count) + rng.uniform(0.1, 0.45, count)) / count
    boxes = []
    for start, bottom in zip(starts[:1].repeat(count) if at_one_time else starts, bottoms, strict=True):
        low, high = height_to_hertz(np.array([bottom, bottom + rng.uniform(0.06, 0.13)]), RATE).tolist()
        boxes.append(Event(float(start), float(start + rng.uniform(0.3, 0.6)), kind, low=low, high=high))
    return BoxCase(kind, str(rng.choice(list(HEARING))), audio.astype(np.float32), boxes)


def box_cases(sounds: list[Waveform], split: str) -> Iterator[BoxCase]:
    for kind in BOX_KINDS:
        for number, sound in enumerate(sounds):
            yield box_case(kind, sound, random_stream(0, "boxes", split, kind, number))
