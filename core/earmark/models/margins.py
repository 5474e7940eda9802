"""What a probability of exactly 0 or 1 stands for.

Its log-odds are infinite, so it must be held a margin away. A margin far below what the model can resolve would make
the last step to 0 outweigh all real evidence. So the margin is half of the model's smallest step, as its answers show.
"""

from dataclasses import dataclass

import numpy as np

from earmark.base.arrays import Floats

LEAST_MARGIN = 1e-12
MOST_STEPS = 2**16
ROUNDING = 2e-7  # of a 32-bit float, as a share of its value
# For bfloat16, float16 and float32: the significant bits, and half of the smallest number above 0.
FLOAT_TYPES = ((8, LEAST_MARGIN), (11, 2.0**-25), (24, LEAST_MARGIN))


@dataclass(frozen=True)
class Margins:
    low: float = LEAST_MARGIN  # 0 counts as this
    high: float = LEAST_MARGIN  # 1 counts as 1 minus this

    @classmethod
    def shown_by(cls, values: Floats) -> Margins:
        """From distinct probabilities that lie strictly between 0 and 1."""
        if len(values) < 2:  # one may be any model's answer to silence, such as 0.5
            return cls()
        steps = _even_steps(values)
        if steps:
            return cls(0.5 / steps, 0.5 / steps)
        mantissas = np.frexp(values)[0]
        for bits, low in FLOAT_TYPES:
            if not (mantissas * 2**bits % 1).any():
                return cls(low, 2.0 ** -(bits + 1))
        return cls()

    def __str__(self) -> str:
        if self.low != self.high:
            return f"{self.low:.2g} and {self.high:.2g}"
        return f"{self.low:.2g}" if self == Margins() else f"{self.low:.2g}, half of the model's smallest step"

    def hold(self, probabilities: Floats) -> Floats:
        return np.select([probabilities <= 0, probabilities >= 1], [self.low, 1 - self.high], probabilities)

    def reached_by(self, log_odds: Floats) -> np.ndarray:
        """Which of the log-odds are those of a probability that was held."""
        lowest, highest = np.log(self.low / (1 - self.low)), np.log((1 - self.high) / self.high)
        return np.isclose(log_odds, lowest, rtol=1e-5) | np.isclose(log_odds, highest, rtol=1e-5)


def strictly_inside(probabilities: Floats) -> Floats:
    """The distinct values other than 0 and 1."""
    return np.unique(probabilities[(probabilities > 0) & (probabilities < 1)])


def _even_steps(values: Floats) -> int | None:
    """The least N such that all values are multiples of 1/N: 256 for an 8-bit network, 100 for a forest's votes."""
    # Few values would fit a fine enough grid by chance.
    candidates = np.arange(2, min(16 ** (len(values) + 1), MOST_STEPS) + 1)
    for value in values:
        multiples = candidates * value
        nearest = multiples.round()
        candidates = candidates[(np.abs(multiples - nearest) <= ROUNDING * multiples) & (nearest < candidates)]
    return int(candidates[0]) if len(candidates) else None
