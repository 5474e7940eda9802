"""How results show themselves in a notebook. The package supplies the drawing, so no lower layer imports it."""

from collections.abc import Callable
from typing import Any

PICTURES: dict[str, Callable[[Any], bytes]] = {}  # PNG, by the name of the result's class
