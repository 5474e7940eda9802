"""Train the model that says which voices call. It is told only which are in a clip, never when or at what pitch."""

import numpy as np
import torch

from earmark.base.arrays import random_stream
from earmark.tasks.voices import VOICES, chorus
from training import fitting
from training.networks import Detector

STEPS, BATCH = 500, 24


def main() -> None:
    torch.manual_seed(0)
    rng, names = random_stream(0, "voices", "train"), np.array(list(VOICES))

    def next_batch(size: int = BATCH) -> fitting.Batch:
        present = rng.random((size, len(names))) < 0.5
        return np.stack([chorus(names[row].tolist(), rng)[0] for row in present]), present.astype(np.float32)

    network, (audio, present) = Detector(len(names)), next_batch(200)

    def report() -> str:
        with torch.no_grad():
            return f"{np.mean((network(torch.from_numpy(audio)).numpy() > 0) == present):.3f}"

    fitting.fit(network, next_batch, steps=STEPS, report=report)
    fitting.export(network, "voices", list(VOICES), outputs="log-odds")


if __name__ == "__main__":
    main()
