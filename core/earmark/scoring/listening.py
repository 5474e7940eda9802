"""Altered copies of a clip, to hear and to ask the model about. All keep the original's level."""

import re
from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats, Waveform, sigmoid
from earmark.base.errors import EarmarkError
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.methods.masks import MASKS
from earmark.methods.method import DEFAULT
from earmark.reading.events import Event
from earmark.scoring.deletion import first_segments, top_count

SOUNDS = {"original": "Original", "top": "Only the top", "rest": "All but the top", "what-if": "What-if"}
SPAN = re.compile(r"(\d{1,7}(?:\.\d{1,6})?)-(\d{1,7}(?:\.\d{1,6})?)")
MOST_SPANS = 100


@dataclass(frozen=True)
class Listening:
    """What the user has hidden, and which version of the clip plays."""

    hidden: tuple[Event, ...] = ()
    sound: str = "original"
    percent: int = 20  # what "top" and "rest" mean

    def audio(self, queries: Queries, result: Explanation) -> Waveform | None:
        """None for the original."""
        if self.sound == "what-if":
            return what_if_audio(queries, result.method.mask, list(self.hidden))
        if self.sound == "original" or result.flat:
            return None
        return top_audio(queries, result, self.percent / 100, keep=self.sound == "top")


def parse_spans(text: str) -> tuple[Event, ...]:
    """From a text such as "1.2-1.8_3-3.5"."""
    spans = [SPAN.fullmatch(part) for part in text.split("_") if part]
    if len(spans) > MOST_SPANS or not all(span and float(span[1]) <= float(span[2]) for span in spans):
        raise EarmarkError(f"What is hidden must be up to {MOST_SPANS} stretches, such as 1.2-1.8_3-3.5.")
    return tuple(Event(float(span[1]), float(span[2])) for span in spans if span)


def spans_text(spans: tuple[Event, ...] | list[Event]) -> str:
    return "_".join(f"{span.start:.4f}-{span.end:.4f}" for span in spans[:MOST_SPANS])


def top_audio(queries: Queries, result: Explanation, share: float, *, keep: bool) -> Waveform:
    """Only the most important share of the clip or, without `keep`, all the rest, with the default's mask."""
    top = first_segments(result.ranking(), [top_count(result.clip, share)])
    return queries.masked_audio(DEFAULT.mask, top == keep)[0]


def what_if_audio(queries: Queries, mask: str, hidden: list[Event]) -> Waveform:
    """Hides to the sample, not the segment, so that hiding one event leaves its neighbours whole but for a fade."""
    clip = queries.clip
    filler = queries.masked_audio(mask, np.zeros((1, clip.segments), bool))[0]
    falling, rising = MASKS[mask].fades(clip.sample_rate)
    kept = np.ones(len(clip.audio) + len(falling) + len(rising), np.float32)  # with room for a fade beyond each end
    for span in hidden:
        seconds = np.clip([span.start - clip.start, span.end - clip.start], 0, clip.seconds)
        first, last = np.round(seconds * clip.sample_rate).astype(int)
        if last > first:
            kept[first : last + len(falling) + len(rising)] *= np.concatenate([falling, np.zeros(last - first), rising])
    kept = kept[len(falling) :][: len(clip.audio)]
    return kept * clip.audio + (1 - kept) * filler


def what_if_probabilities(queries: Queries, mask: str, hidden: tuple[Event, ...]) -> Floats:
    return sigmoid(queries.model(what_if_audio(queries, mask, list(hidden))[None])[0])


def what_if_sentence(result: Explanation, altered: Floats) -> str:
    before, after = result.probabilities[result.target], altered[result.target]
    sentence = f"What-if: “{result.target_name}” goes from {before:.0%} to {after:.0%}."
    if len(result.classes) == 1:
        return sentence
    leading = int(altered.argmax())
    when = "still" if leading == result.predicted else "now"
    return f"{sentence} The model {when} says “{result.classes[leading]}” ({altered[leading]:.0%})."
