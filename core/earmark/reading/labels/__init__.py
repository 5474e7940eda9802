"""Reading label files, and matching their rows to audio files."""

from earmark.reading.events import Event

# Events by the name of their clip. A file that names no clips has the one key "".
Labels = dict[str, list[Event]]
