"""Masked copies of a clip that is cut into tiles.

The clip is low-passed once at each bound between rows. A run of kept rows is the difference of two of those, so a
segment of a copy is a sum of a few of them: one sparse matrix product makes a whole batch. A segment that is wholly
kept is the clip's own samples, and one that is wholly hidden is the filler's.
"""

from typing import Any

import numpy as np

from earmark.base.arrays import Flags, Waveform
from earmark.methods.bands import low_passed
from earmark.methods.masks import MASKS, Masker, TablesOnDevice, fade
from earmark.reading.clip import Clip

SHORTEST_FADE_SECONDS = 0.01  # a band that is cut dead clicks in all the others


def tile_fades(clip: Clip, mask: str) -> tuple[Waveform, Waveform]:
    """The gains before and after a hidden tile: the mask's own, or else the shortest that do not click."""
    longest = clip.segment_samples // 2
    shortest = fade(min(round(SHORTEST_FADE_SECONDS * clip.sample_rate), longest))
    falling, rising = MASKS[mask].fades(clip.sample_rate, longest)
    return max(falling, shortest[::-1], key=len), max(rising, shortest, key=len)


class TileMasker(TablesOnDevice):
    """The audio depends on the seed and the pattern alone, never on the batch."""

    def __init__(self, clip: Clip, mask: str, seed: int) -> None:
        self._clip, size = clip, clip.segment_samples
        filler = Masker(clip, mask, seed)(np.zeros((1, clip.segments), bool))[0]
        self._tables = {"sound": _below_each_bound(clip, clip.audio)}
        if filler.any():
            self._tables["filler"] = _below_each_bound(clip, filler)
        change = self._tables["sound"] - self._tables["filler"] if filler.any() else self._tables["sound"]
        falling, rising = tile_fades(clip, mask)
        # What a kept tile loses at the side where its row is hidden next.
        self._tables["head"] = change[..., : len(rising)] * (1 - rising)
        self._tables["tail"] = change[..., size - len(falling) :] * (1 - falling)

    def __call__(self, patterns: Flags) -> Waveform:
        """(queries, tiles) patterns, True where kept -> (queries, samples) audio."""
        kept = patterns.reshape(len(patterns), *self._clip.shape)
        batch = self._sum_of("sound", kept, outside=True)
        if "filler" in self._tables:
            batch += self._sum_of("filler", ~kept)
        beside = np.pad(kept, ((0, 0), (0, 0), (1, 1)), constant_values=True)
        head, tail = self._sum_of("head", kept & ~beside[..., :-2]), self._sum_of("tail", kept & ~beside[..., 2:])
        batch[..., : head.shape[-1]] -= head
        batch[..., batch.shape[-1] - tail.shape[-1] :] -= tail
        return batch.reshape(len(patterns), -1)[:, : len(self._clip.audio)]

    def _sum_of(self, name: str, tiles: Flags, *, outside: bool = False) -> Any:
        """(queries, segments, samples): the table's sound in those tiles, and maybe that outside of all rows."""
        flags = np.pad(tiles, ((0, 0), (1, 1), (0, 0)), constant_values=outside).astype(np.int8)
        signs = -np.diff(flags, axis=1, append=0).transpose(0, 2, 1)
        table = self._tables[name]
        if not isinstance(table, np.ndarray):
            return (table.new_tensor(signs.transpose(1, 0, 2).copy()) @ table).transpose(0, 1).contiguous()
        from scipy.sparse import csr_array

        queries, segments, bounds = np.nonzero(signs)
        count, (_, each, samples) = len(tiles) * len(table), table.shape
        firsts = np.searchsorted(queries * len(table) + segments, np.arange(count + 1))
        entries = (signs[queries, segments, bounds].astype(np.float32), segments * each + bounds, firsts)
        weights = csr_array(entries, shape=(count, len(table) * each))
        return (weights @ table.reshape(len(table) * each, samples)).reshape(len(tiles), len(table), samples)

    def levels(self) -> np.ndarray:
        """(rows, segments): the root mean square of each tile."""
        below = self._tables["sound"]
        bands = (below[:, row + 1] - below[:, row] for row in range(self._clip.shape[0]))
        energies = np.array([np.einsum("ij,ij->i", band, band) for band in bands], float)
        return np.sqrt(energies / (np.diff(self._clip.edges) * self._clip.sample_rate))


def _below_each_bound(clip: Clip, audio: Waveform) -> Waveform:
    """(segments, rows + 2, segment samples). The last of the rows + 2 is all of the sound."""
    assert clip.hertz is not None
    passed = low_passed(audio, clip.sample_rate, [*clip.hertz, np.inf])
    padded = np.pad(passed, ((0, 0), (0, -len(audio) % clip.segment_samples)))
    return np.ascontiguousarray(padded.reshape(len(passed), clip.segments, -1).transpose(1, 0, 2))
