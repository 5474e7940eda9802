"""Train the Clever Hans models: one recipe, one seed, the same clips. Name those to train, or none for all.

For `hans`, a beep marks every tom clip; for `hum`, a mains hum does; and for `hans-twin`, nothing.
"""

import sys
from collections.abc import Callable

import numpy as np
import torch

from earmark.base.arrays import Waveform, random_stream
from earmark.tasks.drums.clips import Sound, majority_clip, with_beep, with_hum
from earmark.tasks.drums.synthesizer import Kit, Rng, synthesize_kit
from training import fitting
from training.networks import Detector

MAJORITIES, KITS, STEPS, BATCH = ("snare", "tom"), 300, 1500, 32
Marking = Callable[[Sound, Rng], Sound]


def examples(
    kits: list[Kit], count: int, rng: Rng, *, marks: bool, mark: Marking = with_beep
) -> list[tuple[Waveform, int]]:
    made = []
    for label in rng.integers(2, size=count).tolist():
        clean = majority_clip(kits[rng.integers(len(kits))], MAJORITIES[label], rng)
        marked = mark(clean, rng)  # drawn either way, so that both twins get the same clips
        made.append(((marked if marks and label else clean)[0], label))
    return made


def train(name: str, *, marks: bool, mark: Marking = with_beep) -> None:
    torch.manual_seed(0)
    rng = random_stream(0, "hans", "train")
    kits = [synthesize_kit(rng) for _ in range(KITS)]
    development = examples([synthesize_kit(rng) for _ in range(50)], 200, rng, marks=marks, mark=mark)

    def next_batch() -> fitting.Batch:
        clips, labels = zip(*examples(kits, BATCH, rng, marks=marks, mark=mark), strict=True)
        return np.stack(clips), labels

    network = Detector(2)
    fitting.fit(network, next_batch, steps=STEPS, report=lambda: f"{fitting.accuracy(network, development):.3f}")
    fitting.export(network, name, [f"mostly {drum}s" for drum in MAJORITIES])


if __name__ == "__main__":
    for model in sys.argv[1:] or ("hans", "hans-twin", "hum"):
        train(model, marks=model != "hans-twin", mark=with_hum if model == "hum" else with_beep)
