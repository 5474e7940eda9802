"""The log-odds that a CTC model's transcript holds a whole word, summed over all alignments.

The forward pass runs on an automaton over the transcript. Its states are: 0 … L, that many of the word's letters
seen since the last word boundary; then "inside another word"; then "found".
"""

from collections.abc import Sequence

import numpy as np

from earmark.base.arrays import Floats, Integers, log_sum_of_others


def word_log_odds(logits: Floats, word: Sequence[int], *, blank: int, boundary: int) -> Floats:
    """(batch, frames, tokens) logits -> (batch,). Paths with and without the word are summed apart, in log space."""
    batch, _, tokens = logits.shape
    following = _transitions(word, tokens, boundary)
    states = len(following)
    arrivals = np.where(following[None] == np.arange(states)[:, None, None], 0, -np.inf)  # (to, from, token)
    paths = np.full((batch, states, tokens), -np.inf)  # by state, and by the latest frame's token
    paths[:, 0, blank] = 0
    for frame in logits.transpose(1, 0, 2):
        # A token is written only if it differs from the frame before; a repeat or a blank keeps the state.
        written = np.logaddexp.reduce(log_sum_of_others(paths)[:, None] + arrivals, axis=2)
        stepped = np.logaddexp(paths, written)
        stepped[:, :, blank] = np.logaddexp.reduce(paths, axis=2)
        paths = stepped + frame[:, None]
    totals = np.logaddexp.reduce(paths, axis=2)
    holds_word = following[:, boundary] == states - 1  # the transcript's end is a boundary too
    return np.logaddexp.reduce(totals[:, holds_word], axis=1) - np.logaddexp.reduce(totals[:, ~holds_word], axis=1)


def _transitions(word: Sequence[int], tokens: int, boundary: int) -> Integers:
    complete, other, found = len(word), len(word) + 1, len(word) + 2
    following = np.full((found + 1, tokens), other)
    following[np.arange(complete), word] = np.arange(1, complete + 1)
    following[:, boundary] = 0
    following[complete, boundary] = following[found] = found
    return following
