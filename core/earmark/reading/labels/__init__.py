"""Reading label files, and matching their rows to audio files."""

from collections.abc import Callable
from dataclasses import dataclass

from earmark.reading.events import Event

# Events by the name of their clip. A file that names no clips has the one key "".
Labels = dict[str, list[Event]]
# Whether a text is the name of a recording at hand.
NamesClip = Callable[[str], bool]
NO_COLUMN = "none"


@dataclass(frozen=True)
class LabelOptions:
    """The user's answers, for a file that can be read in several ways. `load_events` describes them."""

    label: str | None = None
    tier: str | None = None
    label_column: str | None = None
    clip_column: str | None = None
    present_column: str | None = None
    encoding: str | None = None
