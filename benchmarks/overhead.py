"""Time outside the model, against shap and Captum in the same process."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import earmark
from benchmarks.tables import print_table, seconds
from earmark.base.arrays import Waveform
from earmark.methods.masks import Masker
from earmark.reading.clip import Clip

SAMPLES, CAPTUM_SHORT_SAMPLES = 3000, 150
CLIPS = [(5.5, 16000), *product((1, 10, 100), (16000, 48000))]


def free_model(batch: Waveform) -> np.ndarray:
    return batch[:, 0]


def _row(length: float, rate: int, mask: str) -> list[str]:
    from benchmarks import peers

    audio = 0.1 * np.random.default_rng(0).standard_normal(round(length * rate), dtype=np.float32)
    model, repeats = earmark.Model(free_model, rate, "log-odds"), 3 if length > 10 else 15
    clip = Clip.heard_by(model, audio)
    contenders = (
        lambda: earmark.explain(model, audio, mask=mask, surrogate="lr", samples=SAMPLES),
        lambda: peers.with_shap(free_model, clip, peers.numpy_masking(clip, mask), SAMPLES),
        lambda: peers.with_shap(free_model, clip, Masker(clip, mask, 0), SAMPLES),
    )
    # In turns, so that a busy moment on the machine hits all alike.
    ours, shap, lent = np.median([[seconds(work, 1) for work in contenders] for _ in range(repeats)], axis=0)
    # On the longest clips Captum would take many minutes, so its time there is scaled up from fewer samples.
    count = CAPTUM_SHORT_SAMPLES if length > 10 else SAMPLES
    captum = seconds(lambda: peers.with_captum(free_model, clip, mask, count), 1) * SAMPLES / count
    ratios = [f"{peer / ours:.1f}×" for peer in (shap, lent, captum)]
    return [f"{length:g} s, {rate // 1000} kHz", mask, f"{ours:.3f} s", *ratios]


def _rows() -> Iterator[list[str]]:
    _row(1, 16000, "zeros")  # pays for the peers' lazy imports
    return (_row(length, rate, mask) for length, rate in CLIPS for mask in ("zeros", "noise"))


def main() -> None:
    header = ["clip", "mask", "Earmark", "shap (aim 2×)", "shap with Earmark's masker", "Captum (aim 10×)"]
    print_table("Time outside the model, and how many times as long each peer takes", header, _rows())
