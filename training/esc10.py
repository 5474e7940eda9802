"""Train the ESC-10 classifier on folds 1 to 3."""

from functools import cache

import numpy as np
import torch

from earmark.base.arrays import Waveform, random_stream
from earmark.reading.audio import load_audio
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, log_uniform
from training import augment, fitting, splits
from training.networks import Detector

VARIANTS, STEPS, BATCH, LENGTH = 8, 2000, 32, 5 * SAMPLE_RATE


@cache
def examples(folds: str) -> list[tuple[Waveform, int]]:
    names = splits.esc10_classes()
    return [(np.asarray(load_audio(path)), names.index(path.parent.name)) for path in splits.esc10_files(folds)]


def main() -> None:
    torch.manual_seed(0)
    rng, development = random_stream(0, "esc10", "train"), examples(splits.ESC10_FOLDS["choose"])
    pool = [
        (np.resize(augment.equalised(augment.respeeded(audio, rng, 1.15), rng, 5), LENGTH).astype(np.float32), label)
        for audio, label in examples(splits.ESC10_FOLDS["train"])
        for _ in range(VARIANTS)
    ]

    def next_batch() -> fitting.Batch:
        drawn = [pool[index] for index in rng.integers(len(pool), size=BATCH)]
        clips = [np.roll(audio, rng.integers(LENGTH)) * log_uniform(rng, 0.2, 1.5) for audio, _ in drawn]
        return np.stack(clips), [label for _, label in drawn]

    network = Detector(len(splits.esc10_classes()), dropout=0.1)
    fitting.fit(network, next_batch, steps=STEPS, report=lambda: f"{fitting.accuracy(network, development):.3f}")
    fitting.export(network, "esc10", splits.esc10_classes())


if __name__ == "__main__":
    main()
