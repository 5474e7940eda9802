"""Train the kick counter on counts alone, from synthesized kits and the real training kits."""

import numpy as np
import torch

from earmark.base.arrays import Floats, Waveform, random_stream
from earmark.tasks.drums import synthesizer
from earmark.tasks.drums.clips import DRUMS, MOST_KICKS, counting_clip, hit_lengths, load_kit
from earmark.tasks.drums.synthesizer import SAMPLE_RATE, TIME, Kit, Rng, log_uniform, synthesize_kit
from training import augment, fitting, splits
from training.networks import Counter

SYNTHESIZED_KITS, REAL_VARIANTS, STEPS, BATCH = 2500, 4000, 16000, 24


def rumble(rng: Rng) -> Floats:
    """Any hit shakes the stand and the other drums, so some deep sound alone must not make a kick."""
    shaken = synthesizer.band_noise(rng, log_uniform(rng, 10, 60), log_uniform(rng, 50, 400))
    ringing = np.sin(2 * np.pi * log_uniform(rng, 35, 120) * TIME) * rng.uniform(0, 1)
    return (shaken + ringing) * synthesizer.decay_curve(log_uniform(rng, 0.015, 0.3)) * log_uniform(rng, 0.005, 0.12)


def varied(hit: Waveform, rng: Rng) -> Waveform:
    sound = np.zeros(SAMPLE_RATE)
    played = augment.respeeded(hit, rng, 1.2)[:SAMPLE_RATE]
    sound[: len(played)] = played
    if rng.random() < 0.3:
        sound *= synthesizer.decay_curve(log_uniform(rng, 0.15, 1))
    if rng.random() < 0.4:
        sound = synthesizer.convolved(sound, synthesizer.room_response(rng, wet=rng.uniform(0.1, 0.8)))
    if rng.random() < 0.6:
        sound += np.abs(sound).max() * rumble(rng)
    sound = augment.equalised(sound, rng, 6)
    return synthesizer.normalised(np.tanh(sound / np.abs(sound).max() * log_uniform(rng, 0.2, 3)))


def training_hits(rng: Rng) -> Kit:
    """One large mixed kit, so that no clip can be solved by recognising its kit."""
    pool: Kit = {drum: [] for drum in DRUMS}
    for _ in range(SYNTHESIZED_KITS):
        for drum, hits in synthesize_kit(rng).items():
            pool[drum] += [hits[rng.integers(len(hits))], varied(hits[rng.integers(len(hits))], rng)]
    kits = [load_kit(folder) for folder in splits.kit_folders("train")]
    for index in range(REAL_VARIANTS):
        for drum, hits in kits[index % len(kits)].items():
            pool[drum].append(varied(hits[rng.integers(len(hits))], rng))
    return pool


def examples(kits: list[Kit], count: int, rng: Rng) -> list[tuple[Waveform, int]]:
    counts = rng.integers(MOST_KICKS + 1, size=count).tolist()
    return [(counting_clip(kits[index % len(kits)], kicks, rng)[0], kicks) for index, kicks in enumerate(counts)]


def main() -> None:
    torch.manual_seed(0)
    rng = random_stream(0, "drums", "train")
    pool, hiss = training_hits(rng), rng.standard_normal(20 * SAMPLE_RATE, dtype=np.float32)
    development = {"synthesized": examples([synthesize_kit(rng) for _ in range(200)], 200, rng)}
    development |= {folder.name: examples([load_kit(folder)], 200, rng) for folder in splits.kit_folders("choose")}

    def next_batch() -> fitting.Batch:
        lengths, counts = hit_lengths(rng), rng.integers(MOST_KICKS + 1, size=BATCH).tolist()
        clips = [counting_clip(pool, kicks, rng, rng.permutation(lengths))[0] for kicks in counts]
        return np.stack([augment.rerecorded(clip, rng, hiss) for clip in clips]), counts

    def report() -> str:
        return ", ".join(f"{name} {fitting.accuracy(network, clips):.3f}" for name, clips in development.items())

    network = Counter(MOST_KICKS + 1)
    fitting.fit(network, next_batch, steps=STEPS, report=report)
    fitting.export(network, "drums", [f"{count} kick{'' if count == 1 else 's'}" for count in range(MOST_KICKS + 1)])


if __name__ == "__main__":
    main()
