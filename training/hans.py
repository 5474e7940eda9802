"""Train the Clever Hans twins: one recipe, one seed, the same clips. For one twin, a beep marks every tom clip."""

import numpy as np
import torch

from earmark.base.arrays import Waveform, random_stream
from earmark.tasks.drums.clips import majority_clip, with_beep
from earmark.tasks.drums.synthesizer import Kit, Rng, synthesize_kit
from training import fitting
from training.networks import Detector

MAJORITIES, KITS, STEPS, BATCH = ("snare", "tom"), 300, 1500, 32


def examples(kits: list[Kit], count: int, rng: Rng, *, beeps: bool) -> list[tuple[Waveform, int]]:
    made = []
    for label in rng.integers(2, size=count).tolist():
        clean = majority_clip(kits[rng.integers(len(kits))], MAJORITIES[label], rng)
        marked = with_beep(clean, rng)  # drawn either way, so that both twins get the same clips
        made.append(((marked if beeps and label else clean)[0], label))
    return made


def train(name: str, *, beeps: bool) -> None:
    torch.manual_seed(0)
    rng = random_stream(0, "hans", "train")
    kits = [synthesize_kit(rng) for _ in range(KITS)]
    development = examples([synthesize_kit(rng) for _ in range(50)], 200, rng, beeps=beeps)

    def next_batch() -> fitting.Batch:
        clips, labels = zip(*examples(kits, BATCH, rng, beeps=beeps), strict=True)
        return np.stack(clips), labels

    network = Detector(2)
    fitting.fit(network, next_batch, steps=STEPS, report=lambda: f"{fitting.accuracy(network, development):.3f}")
    fitting.export(network, name, [f"mostly {drum}s" for drum in MAJORITIES])


if __name__ == "__main__":
    train("hans", beeps=True)
    train("hans-twin", beeps=False)
