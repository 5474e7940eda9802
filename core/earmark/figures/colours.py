"""Okabe and Ito's palette, which readers with any common colour blindness can tell apart."""

from collections.abc import Iterable
from itertools import cycle

SUPPORTS, OPPOSES = "#E8780A", "#1F8FD6"  # signed importance
MATTERS = "#C451A8"  # unsigned importance
TRUTH, NEUTRAL = "#009E73", "#8A8F98"
GRID_SCALE = "cividis"

_SYSTEMS = {
    "Default": TRUTH,
    "RF-noise": "#D55E00",
    "RF-zeros": "#E69F00",
    "LR-noise": "#0072B2",
    "LR-zeros": "#56B4E9",
    "SHAP-noise": "#8E5AA8",
    "SHAP-zeros": "#CC79A7",
}


def system_colours(names: Iterable[str]) -> dict[str, str]:
    spare = cycle(_SYSTEMS.values())
    return {name: NEUTRAL if "(control)" in name else _SYSTEMS.get(name) or next(spare) for name in names}
