"""Earmark shows where an audio classifier found its evidence, and whether to believe it.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that `earmark --help` loads no NumPy
and an explanation loads no pandas.
"""

import os
from typing import Any

import lazy_loader

from earmark.base import notebooks

# These libraries report their use unless told otherwise, and read the setting once, as they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _overlay_png(result: Any) -> bytes:
    from earmark.figures.printed_overlays import overlay_png

    return overlay_png(result)


notebooks.PICTURES["Explanation"] = _overlay_png
