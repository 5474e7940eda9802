"""Train the cough detector on clip labels alone; it never reads the marked cough times."""

import numpy as np
import torch

from earmark.base.arrays import Waveform, random_stream
from earmark.reading.audio import load_audio
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, Rng, log_uniform, normalised
from training import augment, fitting, splits
from training.networks import Detector

VARIANTS, STEPS, BATCH, LENGTH = 12, 2500, 16, 10 * SAMPLE_RATE


def examples(split: str) -> list[tuple[Waveform, int]]:
    kinds = enumerate(("other", "cough"))
    return [(load_audio(path), label) for label, kind in kinds for path in splits.cough_files(split, kind)]


def varied(audio: Waveform, rng: Rng) -> Waveform:
    """Ten seconds. Short recordings repeat: most are not coughs, and length must not give the class away."""
    sound = normalised(augment.equalised(augment.respeeded(audio, rng, 1.18), rng, 5))
    return np.resize(np.roll(sound, rng.integers(len(sound))) if len(sound) > 2 * LENGTH else sound, LENGTH)


def main() -> None:
    torch.manual_seed(0)
    rng = random_stream(0, "cough", "train")
    pool: list[list[Waveform]] = [[], []]
    for audio, label in examples("train"):
        if audio.any():
            pool[label] += [varied(audio, rng) for _ in range(VARIANTS)]
    development, hiss = examples("choose"), rng.standard_normal(2 * LENGTH, dtype=np.float32)

    def drawn(label: int) -> Waveform:
        return np.roll(pool[label][rng.integers(len(pool[label]))], rng.integers(LENGTH))

    def mixture(label: int) -> Waveform:
        background = drawn(0) * (log_uniform(rng, 0.02, 0.5) * (rng.random() < 0.5))
        return augment.rerecorded(drawn(label) + background, rng, hiss)

    def next_batch() -> fitting.Batch:
        labels = rng.integers(2, size=BATCH).tolist()
        return np.stack([mixture(label) for label in labels]), labels

    network = Detector(1, dropout=0.1)
    fitting.fit(network, next_batch, steps=STEPS, report=lambda: f"{fitting.accuracy(network, development):.3f}")
    fitting.export(network, "cough", ["cough"])


if __name__ == "__main__":
    main()
