"""Cutting a stream of sound into overlapping windows, with only one of them in memory."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from earmark.base.arrays import Integers, Waveform

Batch = tuple[Integers, Waveform]  # the index of each window's first sample; and (windows, samples)


def windows(chunks: Iterable[Waveform], size: int, hop: int) -> Iterator[tuple[int, Waveform]]:
    """The last window ends with the sound, so that none of it is left out. Sound shorter than one is given whole."""
    held, held_from, first = np.zeros(0, np.float32), 0, 0
    for chunk in chunks:
        held = np.concatenate([held, chunk])
        while first + size <= held_from + len(held):
            yield first, held[first - held_from :][:size]
            first += hop
        dropped = max(len(held) - size, 0)
        held, held_from = held[dropped:], held_from + dropped
    if len(held) and (first == 0 or held_from > first - hop):
        yield held_from, held


def batches(placed: Iterator[tuple[int, Waveform]], size: int) -> Generator[Batch]:
    """The next batch is read while the caller works on this one."""

    def take() -> Batch | None:
        taken = list(islice(placed, size))
        return (np.array([first for first, _ in taken]), np.stack([window for _, window in taken])) if taken else None

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(take)
        while batch := coming.result():
            coming = reader.submit(take)
            yield batch
