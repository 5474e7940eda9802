"""Small models and files with known answers."""

import csv
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np

import earmark

RATE, SEGMENT = 16000, 1600
ROOT = Path(__file__).parents[1]
DRUM_CLIP = ROOT / "data/clips/drums/drums-001.flac"
DRUM_LABELS = ROOT / "data/clips/drums/labels.csv"
AWKWARD = "=1+1 <b>a&b<i> 100%_$x$ *Ж* 音"
QUICK = {"samples": 300, "samplings": ["pooled", "p30w3"], "jobs": 1}

MODEL_SOURCE = """
import time
import numpy as np
import earmark

def loud(batch):
    time.sleep({delay} * len(batch))
    level = np.log((batch[:, ::4] ** 2).mean(axis=1) + 1e-6) + {bias}
    return np.stack([-level, level], axis=1)

model = earmark.Model(loud, 16000, "logits", classes=["quiet", {name!r}])
"""


def noise(seconds, seed=0, level=0.1):
    return level * np.random.default_rng(seed).standard_normal(round(seconds * RATE), dtype=np.float32)


def kept(batch):
    """Which segments the zeros mask left."""
    return batch.reshape(len(batch), -1, SEGMENT).any(axis=2)


def game(value):
    """A model whose score is a function of the kept segments."""
    return earmark.Model(lambda batch: value(kept(batch)), RATE, "log-odds")


def additive(weights):
    return game(lambda flags: flags @ weights + 0.5)


def write_wav(path, audio, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = np.atleast_2d(audio).T
    with wave.open(str(path), "wb") as file:
        file.setparams((frames.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(frames * 32767).astype("<i2").tobytes())
    return path


def write_model(folder, *, delay=0, bias=8, name="loud"):
    folder.mkdir(parents=True, exist_ok=True)
    source = MODEL_SOURCE.format(delay=delay, bias=bias, name=name)
    (folder / "model.py").write_text(source, encoding="utf-8")
    return folder / "model.py"


def write_task(folder, names=("a", "b", "c"), *, labels=True, delay=0, name="loud"):
    """Two-second clips, each with one loud burst that the model responds to."""
    write_model(folder, delay=delay, name=name)
    rows = [("file", "start", "end", "label")]
    for index, clip in enumerate(names):
        audio, first = noise(2, index, 0.003), 3 + index % 10
        audio[first * SEGMENT : (first + 4) * SEGMENT] *= 60
        write_wav(folder / "audio" / f"{clip}.wav", audio)
        rows.append((f"{clip}.wav", first / 10, (first + 4) / 10, name))
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    text = 'model = "model.py:model"\nclips = "audio"\ntarget = 1\n' + 'labels = "labels.csv"\n' * labels
    (folder / "mine.toml").write_text(text)
    return folder / "mine.toml"


def command(*arguments):
    return [sys.executable, "-m", "earmark", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
