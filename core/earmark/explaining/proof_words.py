"""The sentences of a proof."""

import math

import numpy as np

from earmark.base.arrays import Flags
from earmark.explaining.explanation import Explanation
from earmark.explaining.hiding import FILLERS
from earmark.reading.clip import Clip

HOLDS, FAILS = "Confirmed on fresh copies.", "Not confirmed: it fails on a fresh copy."
FLAT = "the explanation is flat, so it points to no part."
NO_PART = "no part from the top of this ranking is both enough and needed."
SPREAD_SHARE = 0.75  # of the segments or tiles
QUIET_SHARE = 0.25  # of the clip's level


def carries(result: Explanation, part: Flags, whole: float, alone: float, without: float, *, is_given: bool) -> str:
    clip, figures = result.clip, f"alone, {_percent(alone)}; without it, {_percent(without)}."
    if part.all():
        return f"The evidence is spread: nothing less than all {clip.seconds:.3g} s was found to be enough and needed."
    if part.mean() >= SPREAD_SHARE:
        return f"The evidence is spread over {_place(clip, part)} of the clip's {clip.seconds:.3g} s: {figures}"
    what = "it" if result.rather_than is None else result.explained_name
    if not is_given:
        what = f"the {_percent(whole)} that {result.explained_name} gets"
    return f"{_place(clip, part)} carries {what}: {figures}"


def opposes(result: Explanation, part: Flags, whole: float, without: float) -> str:
    return (
        f"{_place(result.clip, part)} stands against {result.explained_name}: without it the model gives that, "
        f"at {_percent(without)} in place of {_percent(whole)}."
    )


def not_heard(result: Explanation, whole: float) -> str:
    return f"{result.explained_name} gets only {_percent(whole)}, and no part was found whose hiding brings it out."


def as_when_empty(result: Explanation, whole: float, empty: float) -> str:
    return (
        f"an empty clip gets {_percent(empty)} for {result.explained_name}, and this one {_percent(whole)}, "
        "so hiding its sound proves nothing."
    )


def filler(mask: str) -> str:
    return f"What is hidden is filled with {FILLERS[mask]}." if mask in FILLERS else ""


def _place(clip: Clip, part: Flags) -> str:
    """Such as "0.6 s at 6 to 9 kHz". The seconds need not be in one piece."""
    tiles = np.atleast_2d(part)
    during = tiles.any(axis=0)
    place = f"{np.diff(clip.edges)[during].sum():.3g} s"
    if clip.loudness()[during].max() < QUIET_SHARE * np.median(clip.loudness()):
        place += " of quiet"
    if clip.hertz is None:
        return place
    rows = np.flatnonzero(tiles.any(axis=1))
    low, high = (f"{float(f'{hertz / 1000:.2g}'):g}" for hertz in clip.hertz[[rows[0], rows[-1] + 1]])
    return f"{place} at {low} to {high} kHz"


def _percent(probability: float) -> str:
    return "no score" if math.isnan(probability) else f"{100 * probability:.0f} %"
