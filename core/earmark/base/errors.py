"""The exceptions that Earmark raises for a user's mistake."""

from collections.abc import Iterable
from itertools import islice


class EarmarkError(Exception):
    """Bad input or a bad setting. The message names the cause in the user's terms."""


class UndefinedMetric(EarmarkError):
    """A metric has no value for this clip. The message says why."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, for a message."""
    quoted = [repr(str(name)[:60]) for name in islice(names, most + 1)]
    return ", ".join(quoted[:most]) + (", …" if len(quoted) > most else "") or "none"
