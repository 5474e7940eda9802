from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

from earmark.models.hub.keyword import word_log_odds

TOKENS = "_|ab"


@pytest.mark.parametrize("word", ["a", "ab", "aa", "aba"])
@pytest.mark.parametrize("scale", [1, 500])
def test_the_forward_pass_equals_summing_every_path(word, scale):
    logits = scale * np.random.default_rng(0).normal(size=(2, 6, 4))
    paths = np.array(list(product(range(4), repeat=6)))
    transcripts = ("".join(TOKENS[token] for token, _ in groupby(path)).replace("_", "") for path in paths)
    holds = np.array([word in text.split("|") for text in transcripts])
    chances = log_softmax(logits, axis=2)[:, np.arange(6), paths].sum(axis=2)
    expected = logsumexp(chances[:, holds], axis=1) - logsumexp(chances[:, ~holds], axis=1)
    np.testing.assert_allclose(word_log_odds(logits, [TOKENS.index(c) for c in word], blank=0, boundary=1), expected)
