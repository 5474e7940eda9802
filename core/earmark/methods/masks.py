"""Masks: what is written over a hidden segment.

A mask returns its fillers, shaped (variants, 1, segment_samples), or (variants, segments, segment_samples) when they
depend on the place. Each hidden segment of each query takes one variant at random.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Flags, Waveform, random_stream
from earmark.base.threads import in_threads
from earmark.reading.clip import Clip

NOISE_VARIANTS, NOISE_POOL = 512, 2**17
PIECE_SAMPLES = 2**19


@dataclass(frozen=True)
class Mask:
    fillers: Callable[[Clip, np.random.Generator], Waveform]
    help: str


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


MASKS = {
    "zeros": Mask(_zeros, "Silence."),
    "noise": Mask(_noise, "Gaussian noise, at 0.1 to 1 times the clip's own level."),
}


class Masker:
    """Makes masked copies of one clip. The audio depends on the seed and the pattern alone, never on the batch."""

    def __init__(self, clip: Clip, mask: str, seed: int) -> None:
        rng = random_stream(seed, "mask", mask)
        fillers = MASKS[mask].fillers(clip, rng)
        self._clip = clip
        self._variants, self._places = fillers.shape[:2]
        self._table = np.concatenate([clip.rows(), fillers.reshape(-1, clip.segment_samples)])
        self.nbytes = self._table.nbytes
        self._hash_weights = rng.integers(2**63, size=clip.segments, dtype=np.uint64)
        self._segments = np.arange(clip.segments)
        self._strides = np.flatnonzero(np.gcd(np.arange(self._variants), self._variants) == 1)

    def __call__(self, patterns: Flags) -> Waveform:
        """(queries, segments) patterns, True where kept -> (queries, samples) audio."""
        length, size = len(self._clip.audio), self._clip.segment_samples
        whole = length // size
        rows = np.where(patterns, self._segments, self._filler_rows(patterns))
        batch = np.empty((len(patterns), length), np.float32)
        audio, step = batch[:, : whole * size].reshape(-1, whole, size), max(PIECE_SAMPLES // size, 1)
        columns = (slice(first, min(first + step, whole)) for first in range(0, whole, step))
        pieces = [piece for part in columns for piece in zip(rows[:, part], audio[:, part], strict=True)]
        if length > PIECE_SAMPLES:  # beyond a core's cache, where more threads mean more memory traffic
            in_threads(self._fill, pieces)
        else:
            for piece in pieces:
                self._fill(piece)
        batch[:, whole * size :] = self._table[rows[:, -1], : length - whole * size]
        return batch

    def _fill(self, piece: tuple[np.ndarray, Waveform]) -> None:
        self._table.take(piece[0], 0, piece[1], "clip")  # "clip" skips a buffered copy

    def _filler_rows(self, patterns: Flags) -> np.ndarray:
        """A hash of each pattern sets a walk through the variants that visits none twice."""
        if self._variants == 1:
            return len(self._segments) + self._segments % self._places
        hashes = ((~patterns * self._hash_weights).sum(axis=1, keepdims=True) >> np.uint64(8)).astype(np.int64)
        strides = self._strides[hashes // self._variants % len(self._strides)]
        variants = (hashes + strides * self._segments) % self._variants
        return len(self._segments) + variants * self._places + self._segments % self._places
