"""BirdNET over one hour and over ten: speed against the bare model's on all cores, and peak memory."""

import tempfile
import wave
from pathlib import Path

import numpy as np

import earmark
from benchmarks.real_models import birdnet
from benchmarks.scaling import in_a_fresh_process, peak_megabytes
from benchmarks.tables import print_table, seconds
from training.splits import recordings

RATE = 32000  # as the recording has it, so that the scan also resamples


def measure(hours: int) -> list[str]:
    dawn, model = recordings() / "birds/dawn_60s.flac", birdnet()
    minute = np.round(earmark.load_audio(dawn, sample_rate=RATE) * 32767).astype("<i2").tobytes()
    batch = np.asarray(earmark.load_audio(dawn, sample_rate=48000)).reshape(20, -1)
    with tempfile.TemporaryDirectory() as folder:
        with wave.open(str(path := Path(folder, "night.wav")), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            for _ in range(60 * hours):
                file.writeframes(minute)
        found, before = [], seconds(lambda: model.fn(batch), 15)
        took = seconds(lambda: found.append(earmark.scan(model, path)), 1)
        bare = (before + seconds(lambda: model.fn(batch), 15)) / 2 / len(batch) * len(found[0].starts)
    return [
        f"{hours} h",
        f"{took:.0f} s",
        f"{bare / took:.0%}",
        f"{len(found[0].detections()):,}",
        f"{peak_megabytes():.0f} MB",
    ]


def main() -> None:
    header = ["recording", "time", "of the bare model's speed (aim 90 %)", "detections", "peak memory (aim 500 MB)"]
    print_table("Scanning with BirdNET", header, (in_a_fresh_process(measure, hours) for hours in (1, 10)))
