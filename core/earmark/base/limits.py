"""The largest inputs that Earmark accepts. Widgets, links, the CLI and the library all hold to these."""

CLIP_SECONDS = 600  # of one excerpt; the recording around it may be of any length
SAMPLE_RATE = 384_000
SEGMENTS = 6_000
SAMPLES = 100_000
PATTERN_CELLS = 120_000_000  # samples × segments
SEED = 2**32 - 1
WINDOW = 100
LABEL_ROWS = 3_000_000
LABEL_BYTES = 256 * 2**20
SMALL_FILE_BYTES = 16 * 2**20  # task files and star files
NOTE_CHARACTERS = 2_000
