"""Okabe and Ito's palette, and a few more colours that readers with any common colour blindness can tell apart."""

from collections.abc import Iterable, Mapping
from itertools import cycle

from earmark.methods.method import DEFAULT, ONSET_EFFECT, PAPER_SYSTEMS, PEER_METHODS, Method

SUPPORTS, OPPOSES = "#E8780A", "#1F8FD6"  # signed importance
MATTERS = "#C451A8"  # unsigned importance
FIRST, SECOND = "#B5323C", "#7B68EE"  # where one of two explanations is higher
TRUTH, NEUTRAL = "#009E73", "#8A8F98"
WHISKER, PALE = "#80858F", "#E9EBEF"
GRID_SCALE = "cividis"

_PAPER = ("#D55E00", "#E69F00", "#0072B2", "#56B4E9", "#8E5AA8", "#CC79A7")
_PEERS = ("#A3344F", "#8C6239")
_KNOWN = {DEFAULT.id: TRUTH, ONSET_EFFECT.id: "#2E7D32"} | {
    method.id: colour for method, colour in zip(PAPER_SYSTEMS + PEER_METHODS, _PAPER + _PEERS, strict=True)
}
OTHERS = ("#B8A500", "#2FB5B5", "#5B5BD6", "#6B8E23", "#F07F7F", "#3F7F8C")


def method_colours(methods: Mapping[str, Method]) -> dict[str, str]:
    """By name. Users' explainers and the grid's single settings take the other colours in turn."""
    others = cycle(OTHERS)
    return {name: _KNOWN.get(method.id) or next(others) for name, method in methods.items()}


def row_colours(rows: Iterable[str], methods: Mapping[str, Method]) -> list[str]:
    """For a table of methods and controls. The controls are grey."""
    known = method_colours(methods)
    return [known.get(name, NEUTRAL) for name in rows]
