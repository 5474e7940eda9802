"""A stretch of a track as unbroken mono sound, piece by piece."""

import math
from collections.abc import Iterator

import numpy as np
import soxr

from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError
from earmark.reading.channels import Downmix
from earmark.reading.track import Track

SLACK_SECONDS = 0.1  # encoders pad a little
MOST_GAPS_NAMED = 5
CHUNK_SAMPLES = 2**17


class Excerpt:
    def __init__(
        self, track: Track, name: str, start: float, end: float, channel: int | str | None, longest: float = math.inf
    ) -> None:
        self._longest = longest
        self._track, self._name, self._start, self._end = track, name, start, end
        self._downmix = Downmix(channel, name, track.sample_rate)
        self._gaps: list[tuple[float, float]] = []
        self._reached = start

    def chunks(self, sample_rate: int) -> Iterator[Waveform]:
        """The sound at that rate, a few seconds at a time."""
        resampler = soxr.ResampleStream(self._track.sample_rate, sample_rate, 1)

        def joined(pieces: list[Waveform], *, last: bool) -> Waveform:
            chunk = np.concatenate([np.zeros(0, np.float32), *pieces])
            return chunk if self._track.sample_rate == sample_rate else resampler.resample_chunk(chunk, last=last)

        waiting, samples = [], 0
        for piece in self._pieces():
            waiting.append(piece)
            samples += len(piece)
            if samples >= CHUNK_SAMPLES:
                yield joined(waiting, last=False)
                waiting, samples = [], 0
        yield joined(waiting, last=True)

    def _pieces(self) -> Iterator[Waveform]:
        rate = self._track.sample_rate
        self._check_length(min(self._track.stated_seconds, self._end))
        position = round(self._start * rate)
        last = round(min(self._end * rate, 2**62))
        for first, samples in self._track.pieces(self._start):
            begin, stop = min(first, last), min(first + len(samples), last)
            self._check_length(stop / rate)
            if begin > position:
                self._gaps.append((position / rate, begin / rate))
                for silent in range(position, begin, CHUNK_SAMPLES):
                    yield np.zeros(min(begin - silent, CHUNK_SAMPLES), np.float32)
                position = begin
            if stop > position:
                yield self._downmix(position, samples[position - first : stop - first])
                position = stop
            if position >= last:
                break
        self._reached = position / rate
        self._downmix.check()

    def _check_length(self, end: float) -> None:
        if end - self._start > self._longest + SLACK_SECONDS:
            raise EarmarkError(
                f"{self._name} is longer than {self._longest:g} s. Choose an excerpt by its start and end."
            )

    def notes(self) -> Iterator[str]:
        track = self._track
        gaps = [f"{start:.2f} to {end:.2f} s" for start, end in self._gaps if end - start > 0.002]
        if gaps:
            more = f" and in {len(gaps) - MOST_GAPS_NAMED} more places" if len(gaps) > MOST_GAPS_NAMED else ""
            yield f"Sound is missing or damaged at {', '.join(gaps[:MOST_GAPS_NAMED])}{more}. Silence stands in for it."
        damaged = [seconds for seconds in track.bad_packets if seconds < self._reached - SLACK_SECONDS]
        if damaged and not track.keeps_time:
            yield (
                f"Damaged data at {max(damaged[0], 0):.2f} s was skipped. This format does not tell how much sound "
                "it held, so all later sound may come early."
            )
        if track.lost_opening_seconds > SLACK_SECONDS:
            yield (
                f"The file's first {track.lost_opening_seconds:.2f} s were cut off or are damaged. Times count from "
                "the first sound that it holds."
            )
        cut_off = self._reached < min(track.stated_seconds, self._end) - SLACK_SECONDS
        if cut_off or any(self._reached - 0.002 < seconds < self._end for seconds in track.bad_packets):
            yield f"The file is cut off or damaged after {self._reached:.2f} s."
