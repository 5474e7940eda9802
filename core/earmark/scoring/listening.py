"""Altered copies of a clip, to hear and to ask the model about. All keep the original's level."""

import contextlib
import re
from dataclasses import dataclass

import numpy as np

from earmark.base import limits
from earmark.base.arrays import Floats, Waveform, sigmoid
from earmark.base.errors import EarmarkError
from earmark.base.names import short_name
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.methods.bands import band_passed
from earmark.methods.masks import MASKS, Masker
from earmark.methods.method import DEFAULT
from earmark.methods.tile_masks import tile_fades
from earmark.reading.clip import Clip
from earmark.reading.events import Event
from earmark.scoring.assessment import Assessment
from earmark.scoring.deletion import first_segments, top_count

SOUNDS = {
    "original": "Original",
    "proof": "Only the proof",
    "no-proof": "All but the proof",
    "top": "Only the top",
    "rest": "All but the top",
    "what-if": "What-if",
}
NUMBER = r"(\d{1,7}(?:\.\d{1,6})?)"
SPAN = re.compile(rf"{NUMBER}-{NUMBER}(?:@{NUMBER}-{NUMBER})?")
MOST_SPANS = 100


@dataclass(frozen=True)
class Listening:
    """What the user has hidden, and which version of the clip plays."""

    hidden: tuple[Event, ...] = ()
    sound: str = "original"
    percent: int = 20  # what "top" and "rest" mean

    def audio(self, queries: Queries, assessment: Assessment) -> Waveform | None:
        """None for the original. The proof sounds just as the model heard it, and is empty until there is one."""
        result, proof = assessment.result, assessment.proof
        if self.sound in ("proof", "no-proof"):
            part = proof.kept.reshape(1, -1) if proof else np.zeros((1, result.clip.features), bool)
            return queries.masked_audio(proof.mask if proof else DEFAULT.mask, part == (self.sound == "proof"))[0]
        if self.sound == "what-if":
            return what_if_audio(queries, result.method.mask, list(self.hidden))
        if self.sound == "original" or result.flat:
            return None
        return top_audio(queries, result, self.percent / 100, keep=self.sound == "top")


def parse_spans(text: str) -> tuple[Event, ...]:
    """From a text such as "1.2-1.8_3-3.5@2000-4000": seconds, and for a box also Hz."""
    matches = [SPAN.fullmatch(part) for part in text.split("_") if part]
    spans = [[None if bound is None else float(bound) for bound in match.groups()] for match in matches if match]
    with contextlib.suppress(EarmarkError):
        if len(spans) == len(matches) <= MOST_SPANS:
            return tuple(Event(start or 0.0, end or 0.0, low=low, high=high) for start, end, low, high in spans)
    raise EarmarkError(f"What is hidden must be up to {MOST_SPANS} stretches, such as 1.2-1.8_3-3.5@2000-4000.")


def spans_text(spans: tuple[Event, ...] | list[Event]) -> str:
    texts = []
    for span in spans[:MOST_SPANS]:
        box = f"@{span.hertz[0]:.0f}-{min(span.hertz[1], limits.SAMPLE_RATE):.0f}" if span.is_box else ""
        texts.append(f"{span.start:.4f}-{span.end:.4f}{box}")
    return "_".join(texts)


def top_audio(queries: Queries, result: Explanation, share: float, *, keep: bool) -> Waveform:
    """Only the most important share of the clip or, without `keep`, all the rest, faded into silence."""
    top = first_segments(result.ranking(), [top_count(result.clip, share)])
    return queries.masked_audio(DEFAULT.mask if result.hertz is None else "zeros", top == keep)[0]


def what_if_audio(queries: Queries, mask: str, hidden: list[Event]) -> Waveform:
    """Hides to the sample, not the segment, so that hiding one event leaves its neighbours whole but for a fade."""
    clip = queries.clip
    filler = Masker(clip, mask, queries.seed)(np.zeros((1, clip.segments), bool))[0]
    kept = _gains(clip, [span for span in hidden if not span.is_box], MASKS[mask].fades(clip.sample_rate))
    audio = kept * clip.audio + (1 - kept) * filler
    for box in (span for span in hidden if span.is_box):
        lost = 1 - _gains(clip, [box], tile_fades(clip, mask))
        audio = audio - lost * band_passed(audio - filler, clip.sample_rate, *box.hertz)
    return audio


def _gains(clip: Clip, hidden: list[Event], fades: tuple[Waveform, Waveform]) -> Waveform:
    falling, rising = fades
    kept = np.ones(len(clip.audio) + len(falling) + len(rising), np.float32)  # with room for a fade beyond each end
    for span in hidden:
        seconds = np.clip([span.start - clip.start, span.end - clip.start], 0, clip.seconds)
        first, last = np.round(seconds * clip.sample_rate).astype(int)
        if last > first:
            kept[first : last + len(falling) + len(rising)] *= np.concatenate([falling, np.zeros(last - first), rising])
    return kept[len(falling) :][: len(clip.audio)]


def what_if_probabilities(queries: Queries, mask: str, hidden: tuple[Event, ...]) -> Floats:
    return sigmoid(queries.listener(what_if_audio(queries, mask, list(hidden))[None])[0])


def what_if_sentence(result: Explanation, altered: Floats) -> str:
    before, after = result.probabilities[result.target], altered[result.target]
    sentence = f"What-if: “{short_name(result.target_name)}” goes from {before:.0%} to {after:.0%}."
    if len(result.classes) == 1:
        return sentence
    leading = int(altered.argmax())
    when = "still" if leading == result.predicted else "now"
    return f"{sentence} The model {when} says “{short_name(result.classes[leading])}” ({altered[leading]:.0%})."
