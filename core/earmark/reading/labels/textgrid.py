"""Praat's TextGrid.

Praat's manual defines both the long and the short form as one sequence of quoted texts and free-standing numbers, and
all else as comment. (praatio's parser refuses exponents, drops minus signs and stops quietly in a cut-off file.)
"""

import re
from collections.abc import Iterator

from earmark.base.errors import EarmarkError
from earmark.reading.events import Event
from earmark.reading.labels.tiers import Tiers

TOKEN = re.compile(r'"(?P<text>(?:[^"]|"")*+)"|![^\n]*|(?<![^\s=])(?P<number>[-+]?\.?\d[\d.]*+(?:[eE][-+]?\d+)?)(?!\S)')


def read_textgrid(text: str, name: str) -> Tiers:
    """Tiers that share a name are joined."""
    tokens = (match for match in TOKEN.finditer(text) if match.lastgroup)
    tiers: Tiers = {}
    try:
        _take(tokens, "text", "text", "number", "number")  # the file's type, class, start and end
        [tier_count] = _take(tokens, "number")
        for _ in range(int(tier_count)):
            kind, tier, _, _, count = _take(tokens, "text", "text", "number", "number", "number")
            events = tiers.setdefault(tier, [])
            time_count = 2 if kind == "IntervalTier" else 1
            for number in range(1, int(count) + 1):
                *times, label = _take(tokens, *["number"] * time_count, "text")
                if label.strip():
                    origin = f"{name}, tier {tier!r}, interval {number}"
                    events.append(Event(float(times[0]), float(times[-1]), label.strip(), origin=origin))
        if next(tokens, None):
            raise ValueError("it holds more tiers or intervals than it declares")
    except ValueError as error:
        raise EarmarkError(f"{name} is not a whole TextGrid: {error}.") from error
    return tiers


def _take(tokens: Iterator[re.Match[str]], *kinds: str) -> list[str]:
    values = []
    for kind in kinds:
        token = next(tokens, None)
        if token is None:
            raise ValueError("it holds fewer tiers or intervals than it declares")
        if token.lastgroup != kind:
            line = token.string.count("\n", 0, token.start()) + 1
            raise ValueError(f"line {line} should hold a {kind}, not {token[0][:40]}")
        values.append(token[kind].replace('""', '"'))
    return values
