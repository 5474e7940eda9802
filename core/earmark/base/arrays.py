"""Array types, and the few numeric helpers that several modules share."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Waveform = NDArray[np.float32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]


def as_array(values: Any) -> np.ndarray:
    """`np.asarray` that also takes PyTorch tensors on any device, of any precision, and lists of them."""
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        if tensor.is_floating_point() and tensor.element_size() < 4:
            tensor = tensor.float()  # NumPy has no bfloat16
        return np.asarray(tensor.numpy())
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return np.array([as_array(value) for value in values])
    return np.asarray(values)


def random_stream(seed: int, *purpose: object) -> np.random.Generator:
    """A generator of its own for each purpose, so that no draw depends on what was drawn before it."""
    return np.random.default_rng([seed, zlib.crc32("/".join(map(str, purpose)).encode())])


def ceil_share(share: float, total: int) -> int:
    """ceil(share · total), unharmed by rounding: in floating point, 0.07 · 100 exceeds 7."""
    return int(np.ceil(round(share * total, 9)))


def log_sum_of_others(logs: Floats) -> Floats:
    """For each entry, the log-sum-exp of the other entries on the last axis. Never subtracts, so never cancels."""
    nothing = np.full((*logs.shape[:-1], 1), -np.inf)
    before = np.logaddexp.accumulate(np.concatenate([nothing, logs[..., :-1]], axis=-1), axis=-1)
    after = np.logaddexp.accumulate(np.concatenate([nothing, logs[..., :0:-1]], axis=-1), axis=-1)
    return np.logaddexp(before, after[..., ::-1])


def without_rounding_noise(values: Floats) -> Floats:
    """Make values equal that differ only by rounding, which would otherwise decide their ranks."""
    scale = 2.0 ** np.ceil(np.log2(np.abs(values).max() or 1.0))
    return np.round(values / scale * 2**34) / 2**34 * scale + 0.0  # adding 0 turns -0 into 0


def over_time(importance: Floats) -> Floats:
    """(segments,), summed over any rows of frequency."""
    return np.atleast_2d(importance).sum(axis=0)


def sigmoid(log_odds: Floats | float) -> Floats:
    """NaN stays NaN."""
    with np.errstate(invalid="ignore"):
        return np.exp(-np.logaddexp(0, -log_odds))


def ranked(importance: Floats, seed: int) -> Integers:
    """Flat indices, the highest first. A seeded permutation breaks ties."""
    tie_breakers = random_stream(seed, "ties").permutation(importance.size)
    return np.lexsort((tie_breakers, -importance.ravel()))


def mean_ranks(values: Floats) -> Floats:
    """Ranks from 1; tied values share their mean rank. (Importing scipy.stats would double the start-up time.)"""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[group]


def correlation(first: Floats, second: Floats) -> float | None:
    """Pearson's correlation; None when either side is constant."""
    first, second = np.ravel(first), np.ravel(second)
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(np.corrcoef(first, second)[0, 1])


def rank_correlation(first: Floats, second: Floats) -> float | None:
    """Spearman's correlation; None when either side is constant."""
    return correlation(mean_ranks(np.ravel(first)), mean_ranks(np.ravel(second)))
