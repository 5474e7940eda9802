"""What some sources need after their download, to be a task's clips and labels."""

from pathlib import Path

import numpy as np

from earmark.reading.audio import load_audio, recording_seconds
from earmark.reading.encoding import encode_flac
from earmark.tasks.drums.clips import load_kit
from earmark.tasks.drums.folders import counting_clips, write_clips
from earmark.tasks.drums.synthesizer import SAMPLE_RATE
from earmark.tasks.fetching.sources import Source
from earmark.tasks.scenes import write_scenes

DRUM_CLIPS, HIT_PEAK = 50, 0.9


def _cut_the_birds_table(source: Source, folder: Path) -> None:
    """It covers five minutes, of which the publisher has the sound of the first ten seconds."""
    table, seconds = folder / "chorus_10s.Table.1.selections.txt", recording_seconds(folder / "chorus_10s.wav")
    header, *rows = table.read_text("utf-8").splitlines()
    end = header.split("\t").index("End Time (s)")
    heard = [row for row in rows if float(row.split("\t")[end]) <= seconds]
    table.write_text("\n".join([header, *heard, ""]), "utf-8")


def _make_the_drum_clips(source: Source, folder: Path) -> None:
    """From the first second of each hit, counted from its `onset` and brought to one level."""
    for row in source.rows():
        path = folder / row["name"]
        hit = np.asarray(load_audio(path, sample_rate=SAMPLE_RATE, end=2))[int(row["onset"]) :][:SAMPLE_RATE]
        path.write_bytes(encode_flac(HIT_PEAK * hit / np.abs(hit).max(), SAMPLE_RATE))
    write_clips(folder, "drums", counting_clips(DRUM_CLIPS, 0, [load_kit(folder / "hits")]))


def _mix_the_scenes(source: Source, folder: Path) -> None:
    write_scenes(folder / "esc10", folder)


PREPARATIONS = {"birds": _cut_the_birds_table, "real-drums": _make_the_drum_clips, "sounds": _mix_the_scenes}
