"""Small models and files with known answers."""

import csv
import signal
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np

import earmark
from earmark.explaining.default import built_in_explainer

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


EXPLAINERS_SOURCE = """
import os
import numpy as np
import earmark

def mine(model, audio, target):
    return audio**2

def one_at_a_time(model, audio, target):
    copies = audio * np.repeat(1 - np.eye(20, dtype=np.float32), 1600, axis=1)
    return model(audio[None])[0, target] - model(copies)[:, target]

asking = earmark.Explainer(one_at_a_time, name="One at a time", signed=True)

def is_clip_b(audio):
    its_noise = np.random.default_rng(1).standard_normal(1600, dtype=np.float32)
    return np.corrcoef(audio[:1600], its_noise)[0, 1] > 0.9

def picky(model, audio, target):
    return int("x") if is_clip_b(audio) else audio**2

def deadly(model, audio, target):
    return os._exit(9) if is_clip_b(audio) else audio**2
"""


# It hears one second, and has a class for each of two pitches.
PITCHES_SOURCE = """
import time
import numpy as np
import earmark

def heard(batch):
    time.sleep({delay} * len(batch))
    power = np.abs(np.fft.rfft(batch, axis=1)) ** 2
    bands = [power[:, hertz - 100 : hertz + 100].sum(axis=1) for hertz in (1000, 5000)]
    return np.log(np.stack(bands, axis=1) + 1e-3) - 12

names = ["Avis humilis_Low Bird", {name!r}]
model = earmark.Model(heard, 16000, "log-odds", classes=names, max_samples=16000, pad=True)
"""
CALLS = [(3.2, 1000, 0.2), (11.6, 5000, 0.4), (16.1, 1000, 0.3)]  # each lasts 0.3 s: its start, pitch and level


def write_pitches_model(folder, *, delay=0, name="high"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pitches.py").write_text(PITCHES_SOURCE.format(delay=delay, name=name), encoding="utf-8")
    return f"{folder / 'pitches.py'}:model"


def soundscape(seconds=20, calls=CALLS):
    audio, time = noise(seconds, level=0.002), np.arange(round(0.3 * RATE)) / RATE
    for start, hertz, level in calls:
        first = round(start * RATE)
        audio[first : first + len(time)] += level * np.sin(2 * np.pi * hertz * time) * np.hanning(len(time)) ** 0.3
    return audio


def write_long_task(folder, *, delay=0, name="high", more=""):
    write_pitches_model(folder, delay=delay, name=name)
    write_wav(folder / "night.wav", soundscape())
    rows = [f"{start}\t{start + 0.3}\t{'LOBI' if hertz == 1000 else 'HIBI'}\n" for start, hertz, _ in CALLS]
    (folder / "night.txt").write_text("".join(rows))
    text = f'model = "pitches.py:model"\nclips = "night.wav"\nlabels = "night.txt"\n{more}\n'
    (folder / "long.toml").write_text(f'{text}[label_classes]\nLOBI = "Low Bird"\nHIBI = {name!r}\n', "utf-8")
    return folder / "long.toml"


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


def explain_with(queries, method, target=None, **options):
    return built_in_explainer(method).run(queries, queries.target_index(target), **options)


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


def write_explainers(folder):
    (folder / "f.py").write_text(EXPLAINERS_SOURCE)
    return folder / "f.py"


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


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


def interruptible():
    """A test run started in the background ignores Ctrl-C, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def command(*arguments):
    return [sys.executable, "-m", "earmark", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
