"""From a recording's channels to the one that a model hears."""

import numpy as np

from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError, Question

MEAN = "mean"
BLOCK_SECONDS = 0.1
CANCELLED = 0.05  # of the energy that the mean of unrelated channels would keep
BLOCKS_AT_ONCE = 6100  # more than an excerpt has; a longer stream is checked as it goes
AUDIBLE = 1e-3  # of the loudest block's energy


class Downmix:
    """Takes one channel, or the mean of all. Unless the mean was asked for, it must not cancel any sound."""

    def __init__(self, channel: int | str | None, name: str, sample_rate: int) -> None:
        if channel not in (None, MEAN) and not (str(channel).isdecimal() and len(str(channel)) < 6):
            raise EarmarkError(f"The channel must be a number from 0, or {MEAN!r}, not {channel!r}.")
        self._channel, self._name = channel, name
        self._block_samples = max(round(BLOCK_SECONDS * sample_rate), 1)
        self._energies: dict[int, np.ndarray] = {}  # for each block: of the mean, and of the channels
        self._channels, self._loudest = 1, 0.0

    def __call__(self, position: int, samples: Waveform) -> Waveform:
        """(samples, channels) from sample `position` on -> (samples,)."""
        channels = samples.shape[1]
        if self._channel not in (None, MEAN):
            if int(self._channel) >= channels:
                raise EarmarkError(f"{self._name} has {channels} channel(s), counted from 0, so no {self._channel}.")
            return samples[:, int(self._channel)]
        if channels == 1:
            return samples[:, 0]
        mean = np.einsum("ij->i", samples) / np.float32(channels)
        if self._channel is None:
            self._channels = channels
            if len(self._energies) > BLOCKS_AT_ONCE:
                self.check()
            block = self._energies.setdefault(position // self._block_samples, np.zeros(2))
            block += np.einsum("i,i", mean, mean), np.einsum("ij,ij", samples, samples) / channels
        return mean

    def check(self) -> None:
        """Ask for a channel if the mean has lost sound."""
        if not self._energies:
            return
        of_mean, of_channels = np.array(list(self._energies.values())).T
        self._loudest = max(self._loudest, of_channels.max())
        lost = (of_mean < CANCELLED * of_channels / self._channels) & (of_channels > AUDIBLE * self._loudest)
        if lost.any():
            seconds = list(self._energies)[lost.argmax()] * BLOCK_SECONDS
            raise Question(
                f"The channels of {self._name} cancel each other, first at {seconds:.1f} s, so their mean loses sound.",
                "channel",
                [*map(str, range(self._channels)), MEAN],
            )
        self._energies.clear()
