"""The largest inputs that Earmark accepts. Widgets, links, the CLI and the library all hold to these."""

from numbers import Integral

from earmark.base.errors import EarmarkError

CLIP_SECONDS = 600  # of one excerpt; the recording around it may be of any length
SAMPLE_RATE = 384_000
SEGMENTS = 6_000
ROWS = 64
TILES = 9_600
ROW_SAMPLES = 2**26  # rows × samples of a clip
SAMPLES = 100_000
PATTERN_CELLS = 120_000_000  # samples × segments
SEED = 2**32 - 1
WINDOW = 100
LABEL_ROWS = 3_000_000
LABEL_BYTES = 256 * 2**20
SMALL_FILE_BYTES = 16 * 2**20  # task files and star files
NOTE_CHARACTERS = 2_000


def check_whole(what: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise EarmarkError(f"The {what} must be a whole number from {low} to {high}, not {value!r}.")
