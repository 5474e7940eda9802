"""Altered copies of a clip, to hear and to ask the model about. All keep the original's level."""

import numpy as np

from earmark.base.arrays import Waveform
from earmark.explaining.explanation import Explanation
from earmark.explaining.queries import Queries
from earmark.reading.events import Event
from earmark.scoring.deletion import first_segments, top_count


def top_audio(result: Explanation, share: float, *, keep: bool) -> Waveform:
    """Only the most important share of the clip or, without `keep`, all the rest."""
    clip = result.clip
    top = first_segments(result.ranking(), [top_count(clip, share)])[0]
    return clip.audio * np.repeat(top == keep, clip.segment_samples)[: len(clip.audio)]


def what_if_audio(queries: Queries, mask: str, hidden: list[Event]) -> Waveform:
    """Hides to the sample, not the segment, so that hiding one event leaves its neighbours whole."""
    clip = queries.clip
    audio, filler = clip.audio.copy(), queries.masked_audio(mask, np.zeros((1, clip.segments), bool))[0]
    for span in hidden:
        first, last = (
            round(np.clip(time - clip.start, 0, clip.seconds) * clip.sample_rate) for time in (span.start, span.end)
        )
        audio[first:last] = filler[first:last]
    return audio
