"""Writing generated clips as a folder that a task file can name."""

import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path

from earmark.base.arrays import random_stream
from earmark.base.storage import write_atomically
from earmark.reading.encoding import encode_flac
from earmark.tasks.drums.clips import MOST_KICKS, Sound, counting_clip
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Kit, synthesize_kit


def counting_clips(count: int, seed: int, kits: list[Kit] | None = None) -> Iterator[Sound]:
    """Clips with 1 to 5 kicks in equal shares. Without `kits`, each has a synthesized kit of its own."""
    for index in range(count):
        rng = random_stream(seed, "counting clip", index)
        kit = kits[index % len(kits)] if kits else synthesize_kit(rng)
        yield counting_clip(kit, 1 + (index + 2) % MOST_KICKS, rng)


def write_clips(folder: Path, prefix: str, sounds: Iterator[Sound]) -> None:
    """FLAC files, and their events in labels.csv."""
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    first = next(sounds)
    boxed = any(event.is_box for event in first[1])
    writer.writerow(["clip", "start", "end", "label", *["low_freq", "high_freq"] * boxed])
    for number, (audio, events) in enumerate(itertools.chain([first], sounds), 1):
        name = f"{prefix}-{number:03}.flac"
        write_atomically(folder / name, encode_flac(audio, SAMPLE_RATE))
        writer.writerows(
            [name, event.start, event.end, event.label, *[event.low, event.high] * boxed] for event in events
        )
    write_atomically(folder / "labels.csv", table.getvalue().encode())
