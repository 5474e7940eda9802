"""The exceptions that Earmark raises for a user's mistake."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import islice

from earmark.base.names import printable


class EarmarkError(Exception):
    """Bad input or a bad setting. The message names the cause in the user's terms.

    Examples
    --------
    >>> try:
    ...     earmark.load_audio("missing.wav")
    ... except earmark.EarmarkError as error:
    ...     print(error)
    Cannot read missing.wav: No such file or directory.
    """

    def __str__(self) -> str:
        return printable(super().__str__())


class UndefinedMetric(EarmarkError):
    """A metric has no value for this clip. The message says why.

    Examples
    --------
    >>> try:
    ...     earmark.auc([1, 2, 3], events=[], segment=0.1)
    ... except earmark.UndefinedMetric as reason:
    ...     print(reason)
    No event lies in the clip, so AUC is undefined.
    """


class Question(EarmarkError):
    """The input can be read in several ways, and an option says which. The app offers the choices in a list.

    Parameters
    ----------
    problem : str
        What is unclear, in words that name no option.
    option : str
        The keyword that settles it. The command line and task files use the same name.
    choices : iterable or mapping
        The values that it could take; or a mapping from those to how a list shows them.
    """

    def __init__(self, problem: str, option: str, choices: Iterable[str] | Mapping[str, str]) -> None:
        self.problem, self.option = printable(problem), option
        self.choices = dict(choices) if isinstance(choices, Mapping) else {choice: choice for choice in choices}
        flag = option.replace("_", "-")
        super().__init__(f"{problem} Choose with `{option}` (--{flag}): {listing(self.choices)}.")

    def __reduce__(self) -> tuple[object, ...]:
        return Question, (self.problem, self.option, self.choices)


class Stopped(BaseException):
    """Raised by a progress callback to end the work. Like Ctrl-C, it passes through users' `except Exception`."""


def missing_extra(what: str, extra: str) -> EarmarkError:
    return EarmarkError(f"{what} needs the `{extra}` extra: in the checkout, pip install '.[{extra}]'")


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names, for a message."""
    quoted = [repr(printable(str(name))[:60]) for name in islice(names, most + 1)]
    if len(quoted) > most:
        quoted[most] = "…"
    return ", ".join(quoted) or "none"


def nearest_names(wanted: str, names: Iterable[str], most: int = 5) -> list[str]:
    """The names that hold `wanted`; failing that, those with a part between _ or commas that is spelt like it."""
    wanted, names = wanted.casefold().strip(), list(names)
    holding = [name for name in names if wanted in name.casefold()]
    if holding:
        return sorted(holding, key=len)[:most]
    owners = {}
    for name in names:
        for part in (name, *name.replace("_", ",").split(",")):
            owners[part.casefold().strip()] = name
    return list(dict.fromkeys(owners[part] for part in get_close_matches(wanted[:200], owners, most, cutoff=0.7)))
