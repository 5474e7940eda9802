"""Masks: what is written over a hidden segment.

A mask returns its fillers, shaped (variants, 1, segment_samples), or (variants, segments, segment_samples) when they
depend on the place. Each hidden segment of each query takes one variant at random.
"""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Flags, Waveform, random_stream
from earmark.base.threads import in_threads
from earmark.reading.clip import Clip

NOISE_VARIANTS, NOISE_POOL = 512, 2**17
PIECE_SAMPLES = 2**19
FADE_SECONDS = (0.03, 0.005)  # a sound that stops dead is a new sound; one that starts slowly has lost its attack
BACKGROUND_FRAME, BACKGROUND_FRAMES, BACKGROUND_SHARE = 1024, 2000, 0.2
TONE_BINS = 10


@dataclass(frozen=True)
class Mask:
    fillers: Callable[[Clip, np.random.Generator], Waveform]
    help: str
    soft: bool = False  # whether the kept sound fades out before a hidden stretch, and in after it
    tile_fillers: Callable[[Clip, np.random.Generator], Waveform] | None = None  # if tiles get others

    def fades(self, sample_rate: int, longest: float = math.inf) -> tuple[Waveform, Waveform]:
        """The gains before and after a hidden stretch. They lie in the kept sound, so it is hidden whole."""
        lengths = (min(round(seconds * sample_rate * self.soft), longest) for seconds in FADE_SECONDS)
        falling, rising = (fade(int(length)) for length in lengths)
        return falling[::-1].copy(), rising


def fade(samples: int) -> Waveform:
    """Gains that rise from 0 to 1."""
    return (np.sin(np.pi / 2 * (np.arange(samples) + 0.5) / max(samples, 1)) ** 2).astype(np.float32)


def _zeros(clip: Clip, rng: np.random.Generator) -> Waveform:
    return np.zeros((1, 1, clip.segment_samples), np.float32)


def _noise(clip: Clip, rng: np.random.Generator) -> Waveform:
    # Slices of one pool: drawing fresh noise for every query would cost more than a small model does.
    variants = max(min(NOISE_VARIANTS, 2**23 // clip.segment_samples), clip.segments)
    pool = rng.standard_normal(NOISE_POOL + clip.segment_samples, dtype=np.float32)
    noise = sliding_window_view(pool, clip.segment_samples)[rng.choice(NOISE_POOL, variants, replace=False)]
    noise *= (rng.permutation(np.linspace(0.1, 1, variants)) * clip.audio.std()).astype(np.float32)[:, None]
    noise += clip.audio.mean()
    return noise[:, None]


def _background(clip: Clip, rng: np.random.Generator, *, with_tones: bool = True) -> Waveform:
    """One unbroken noise with the mean spectrum of the clip's quietest frames."""
    size = min(BACKGROUND_FRAME, len(clip.audio))
    frames = sliding_window_view(clip.audio, size)[:: max(size // 2, len(clip.audio) // BACKGROUND_FRAMES, 1)]
    window = np.hanning(size + 2)[1:-1]
    power = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window)) ** 2 / (window**2).sum()
    quietest = np.argsort(power.sum(axis=1))[: max(round(BACKGROUND_SHARE * len(frames)), 1)]
    levels = power[quietest].mean(axis=0)
    if not with_tones:  # a hum would otherwise fill its own place
        around = sliding_window_view(np.pad(levels, TONE_BINS, "reflect"), 2 * TONE_BINS + 1)
        levels = np.minimum(levels, 2 * np.median(around, axis=1))
    spectrum = np.interp(np.fft.rfftfreq(NOISE_POOL), np.fft.rfftfreq(size), levels)
    loop = np.fft.irfft(np.fft.rfft(rng.standard_normal(NOISE_POOL)) * np.sqrt(spectrum)).astype(np.float32)
    return np.resize(loop + clip.audio.mean(), (1, clip.segments, clip.segment_samples))


MASKS = {
    "zeros": Mask(_zeros, "Silence."),
    "noise": Mask(_noise, "Gaussian noise, at 0.1 to 1 times the clip's own level."),
    "soft": Mask(
        _zeros,
        "Silence, with a short fade on either side, so that a cut makes no click. A tile gets the clip's own "
        "background noise instead, since a silent band is a new sound to many models.",
        soft=True,
        tile_fillers=partial(_background, with_tones=False),
    ),
    "background": Mask(_background, "Noise like the clip's own quietest moments, with the same fades.", soft=True),
}


class TablesOnDevice:
    """A masker whose tables can move to a PyTorch device, so that its copies are made there."""

    _tables: dict[str, Any]

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in self._tables.values())

    def on(self, device: Any) -> Self:
        import torch

        moved = copy.copy(self)
        moved._tables = {name: torch.as_tensor(table, device=device) for name, table in self._tables.items()}
        return moved


class Masker(TablesOnDevice):
    """Makes masked copies of one clip. The audio depends on the seed and the pattern alone, never on the batch."""

    def __init__(self, clip: Clip, mask: str, seed: int) -> None:
        rng = random_stream(seed, "mask", mask)
        for_tiles = None if clip.hertz is None else MASKS[mask].tile_fillers
        fillers = (for_tiles or MASKS[mask].fillers)(clip, rng)
        self._clip = clip
        falling, rising = MASKS[mask].fades(clip.sample_rate, clip.segment_samples // 2)
        self._variants, self._places = fillers.shape[:2]
        segments = np.concatenate([clip.rows(), fillers.reshape(-1, clip.segment_samples)])
        self._tables = {"segments": segments, "falling": falling, "rising": rising}
        self._hash_weights = rng.integers(2**63, size=clip.segments, dtype=np.uint64)
        self._segments = np.arange(clip.segments)
        self._strides = np.flatnonzero(np.gcd(np.arange(self._variants), self._variants) == 1)

    def __call__(self, patterns: Flags) -> Waveform:
        """(queries, segments) patterns, True where kept -> (queries, samples) audio."""
        fillers = self._filler_rows(patterns)
        batch = self._gathered(np.where(patterns, self._segments, fillers))
        if len(self._tables["falling"]):
            self._soften(batch, patterns, np.broadcast_to(fillers, patterns.shape))
        return batch

    def _gathered(self, rows: np.ndarray) -> Waveform:
        length, size, table = len(self._clip.audio), self._clip.segment_samples, self._tables["segments"]
        if not isinstance(table, np.ndarray):
            return table[rows].flatten(1)[:, :length]
        whole = length // size
        batch = np.empty((len(rows), length), np.float32)
        audio, step = batch[:, : whole * size].reshape(-1, whole, size), max(PIECE_SAMPLES // size, 1)
        columns = (slice(first, min(first + step, whole)) for first in range(0, whole, step))
        pieces = [piece for part in columns for piece in zip(rows[:, part], audio[:, part], strict=True)]
        if length > PIECE_SAMPLES:  # beyond a core's cache, where more threads mean more memory traffic
            in_threads(self._fill, pieces)
        else:
            for piece in pieces:
                self._fill(piece)
        batch[:, whole * size :] = table[rows[:, -1], : length - whole * size]
        return batch

    def _soften(self, batch: Waveform, patterns: Flags, fillers: np.ndarray) -> None:
        """Blend each kept segment with its filler, at the sides where it meets a hidden one."""
        size, falling, rising = self._clip.segment_samples, self._tables["falling"], self._tables["rising"]
        steps = np.diff(patterns.astype(np.int8), axis=1)
        for step, gains, first in ((1, rising, 0), (-1, falling, size - len(falling))):
            within = first + np.arange(len(gains))
            queries, segments = np.nonzero(steps == step)
            segments = segments + (step == 1)
            places = np.minimum(segments[:, None] * size + within, batch.shape[1] - 1)
            filler = self._tables["segments"][fillers[queries, segments][:, None], within]
            batch[queries[:, None], places] = filler + gains * (batch[queries[:, None], places] - filler)

    def _fill(self, piece: tuple[np.ndarray, Waveform]) -> None:
        self._tables["segments"].take(piece[0], 0, piece[1], "clip")  # "clip" skips a buffered copy

    def _filler_rows(self, patterns: Flags) -> np.ndarray:
        """A hash of each pattern sets a walk through the variants that visits none twice."""
        if self._variants == 1:
            return len(self._segments) + self._segments % self._places
        hashes = ((~patterns * self._hash_weights).sum(axis=1, keepdims=True) >> np.uint64(8)).astype(np.int64)
        strides = self._strides[hashes // self._variants % len(self._strides)]
        variants = (hashes + strides * self._segments) % self._variants
        return len(self._segments) + variants * self._places + self._segments % self._places
