"""A case: a clip, the stretches of it that a model listens to, and the rule by which it scores them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.base.arrays import Floats, Waveform, sigmoid
from earmark.models.model import Model
from earmark.reading.events import Event
from earmark.tasks.known.hard_rules import BEEP_LEVEL, FRAME, HARD_RULES, TONE_CYCLES

RATE, SECONDS, WHOLE_LOG_ODDS = 16000, 6, 4.0
STRETCH_SECONDS, LEAST_GAP_SECONDS = 0.3, 0.4

# How much of a stretch the model hears, from its level as a share of the clip's own level there.
HEARING: dict[str, Callable[[Floats], Floats]] = {
    "by level": lambda share: np.minimum(share, 1.2),
    "by energy": lambda share: np.minimum(share**2, 1.2),
    "by threshold": lambda share: sigmoid(12 * (share - 0.5)),
}


@dataclass(frozen=True)
class Kind:
    stretches: int
    rule: Callable[[Floats], Floats]  # (queries, stretches) heard -> (queries,) log-odds


KINDS = {
    "sum": Kind(4, lambda heard: 3 * heard.sum(axis=1) - 6),
    "any": Kind(4, lambda heard: 12 * heard.max(axis=1) - 6),
    "all": Kind(4, lambda heard: 12 * heard.prod(axis=1) - 6),
    "two of four": Kind(4, lambda heard: 12 * np.sort(heard, axis=1)[:, -2] - 6),
    "veto": Kind(2, lambda heard: 12 * heard[:, 0] * (1 - heard[:, 1]) - 6),
    "too many": Kind(4, lambda heard: 6 - 3 * (heard.sum(axis=1) - 2) ** 2),
    # The earlier one speaks for the class. The later one speaks against it, but only if it comes first.
    "order": Kind(2, lambda heard: 6 * (heard[:, 0] - (1 - heard[:, 0]) * heard[:, 1])),
    "quiet cue": Kind(1, lambda heard: 12 * heard[:, 0] - 6),
    "part of a sound": Kind(1, lambda heard: 12 * heard[:, 0] - 6),
    "silence": Kind(1, lambda heard: 6 - 12 * heard[:, 0]),
    "texture": Kind(0, lambda heard: 6 + 4 * np.log(heard[:, 0] + 0.02)),  # it hears the whole clip as one
}


@dataclass(frozen=True, eq=False)
class Case:
    kind: str
    hearing: str  # one of HEARING, or the variant of a hard rule
    audio: Waveform
    events: list[Event]

    def log_odds(self, batch: Waveform) -> Floats:
        """The whole clip gets the same score in every case."""
        return self._by_rule(batch) - self._of_whole_clip + WHOLE_LOG_ODDS

    @cached_property
    def _of_whole_clip(self) -> float:
        return float(self._by_rule(self.audio[None])[0])

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(round(event.start * RATE), round(event.end * RATE)) for event in self.events] or [slice(None)]

    @cached_property
    def _usual_levels(self) -> Floats:
        if self.kind == "silence":
            return np.array([0.3 * _level(self.audio)])
        return np.array([_level(self.audio[span]) for span in self._spans])

    def _by_rule(self, batch: Waveform) -> Floats:
        if self.kind in HARD_RULES:
            return HARD_RULES[self.kind][self.hearing](batch)
        levels = np.stack([_level(batch[:, span]) for span in self._spans], axis=1)
        return KINDS[self.kind].rule(HEARING[self.hearing](levels / self._usual_levels))

    def model(self) -> Model:
        return Model(self.log_odds, RATE, "log-odds", classes=[self.kind])


def make_case(kind: str, sound: Waveform, rng: np.random.Generator) -> Case:
    """Place the stretches at random in the first six seconds of `sound`, which is altered where the kind needs it."""
    audio: np.ndarray = np.resize(sound, SECONDS * RATE).astype(np.float32)
    audio = 0.05 * audio / _level(audio) + 1e-4 * rng.standard_normal(len(audio), dtype=np.float32)
    starts = _starts(KINDS[kind].stretches, rng)
    time = np.arange(len(audio)) / RATE
    if kind in ("quiet cue", "silence"):
        dip = np.clip(np.abs(time - starts[0] - STRETCH_SECONDS / 2) - STRETCH_SECONDS / 2, 0, 0.02) / 0.02
        audio *= np.maximum(dip, 0.03 if kind == "quiet cue" else 0)
    if kind == "part of a sound":
        lasting = np.abs(time - starts[0] - rng.uniform(-0.4, 0.7)) < 0.9
        audio = np.where(lasting, 0.1 * np.sin(2 * np.pi * rng.uniform(200, 2000) * time), audio)
    if kind == "texture":  # the same spectrum, made steady
        spectrum = np.abs(np.fft.rfft(audio * np.hanning(len(audio)))) * np.sqrt(np.arange(len(audio) // 2 + 1))
        audio = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(spectrum))))
        audio *= 0.05 / _level(audio)
    events = [Event(start, round(start + STRETCH_SECONDS, 3), kind) for start in starts]
    audio = audio / max(np.abs(audio).max(), 1)
    return Case(kind, str(rng.choice(list(HEARING))), audio.astype(np.float32), events)


def make_hard_case(kind: str, variant: int, sound: Waveform, rng: np.random.Generator) -> Case:
    """Beeps over a faint copy of `sound`; or a dropout in `sound` and steady noise."""
    repeated, hiss = np.resize(sound, SECONDS * RATE), rng.standard_normal(SECONDS * RATE)
    bed = repeated / _level(repeated) + hiss
    time, spans = np.arange(len(bed)) / RATE, [(start, start + STRETCH_SECONDS) for start in _starts(1, rng)]
    if kind == "twenty pieces":
        starts = 0.3 * np.arange(20) + 0.1 * rng.integers(2, size=20)
        spans = [(start, start + 0.1) for start in starts]
    events = [Event(round(start, 3), round(end, 3), kind) for start, end in spans]
    inside = np.any([(event.start <= time) & (time < event.end) for event in events], axis=0)
    audio: np.ndarray
    if kind == "dropout":
        audio = 0.05 * bed * np.where(inside, 0.002, 1)
    else:
        audio = 0.002 * bed + BEEP_LEVEL * inside * np.sin(2 * np.pi * TONE_CYCLES / FRAME * RATE * time)
    hearings = list(HARD_RULES[kind])
    audio = audio.clip(-1, 1).astype(np.float32)
    return Case(kind, hearings[variant % len(hearings)], audio, [] if kind == "no evidence" else events)


def _starts(count: int, rng: np.random.Generator) -> list[float]:
    """In half of the cases they lie on the bounds of segments, and in the others anywhere."""
    step = STRETCH_SECONDS + LEAST_GAP_SECONDS
    starts = np.sort(rng.uniform(0, SECONDS - count * step + LEAST_GAP_SECONDS - 0.1, count)) + step * np.arange(count)
    return starts.round(rng.choice([1, 3])).tolist()


def _level(audio: np.ndarray) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", audio, audio).astype(float) / max(audio.shape[-1], 1))
