"""What each kind of loader hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.base.arrays import Waveform


@dataclass(frozen=True)
class OpenedModel:
    fn: Callable[[Waveform], Any]
    stated: dict[str, Any]  # keywords for Model, as far as the model states them
    files: list[Path]  # those that define it, for its digest
