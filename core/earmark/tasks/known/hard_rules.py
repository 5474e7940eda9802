"""Rules of kinds that have misled explainers. Like real models, they look for their cue anywhere in the clip.

Each kind has three variants, so that no explainer passes by fitting one formula. A rule gives (queries,) log-odds, up
to a constant.
"""

from collections.abc import Callable

import numpy as np

from earmark.base.arrays import Floats, Waveform, random_stream

FRAME, TONE_CYCLES = 160, 30  # samples, and the beeps' periods in so many
BEEP_LEVEL, QUIET_LEVEL = 0.2, 0.005
_PHASES = 2 * np.pi * TONE_CYCLES * np.arange(FRAME) / FRAME
_TONE = (np.stack([np.cos(_PHASES), np.sin(_PHASES)], axis=1) * 2 / FRAME / BEEP_LEVEL).astype(np.float32)
_UNTRAINED = random_stream(0, "untrained").standard_normal(FRAME).astype(np.float32)

Rule = Callable[[Waveform], Floats]


def _frames(batch: Waveform) -> Waveform:
    return batch.reshape(len(batch), -1, FRAME)


def _beeps(batch: Waveform) -> Floats:
    """(queries, frames): the tone's level, which is 1 in a beep."""
    parts = _frames(batch) @ _TONE
    return np.hypot(parts[..., 0], parts[..., 1]).astype(float)


def _levels(batch: Waveform) -> Floats:
    frames = _frames(batch)
    return np.sqrt(np.einsum("qfs,qfs->qf", frames, frames).astype(float) / FRAME)


def _evened_by(scale: Callable[[Floats], Floats]) -> Rule:
    """A beep counts by how it stands out. So faint noise that is left alone in silence sounds loud."""
    return lambda batch: 3 * np.log(_beeps(batch).max(axis=1) / (scale(_levels(batch)) + 1e-9) + 0.01)


def _quiet_for_the_clip(batch: Waveform) -> Floats:
    levels = _levels(batch)
    return 0.2 * (levels <= 0.1 * levels.mean(axis=1, keepdims=True)).sum(axis=1, dtype=float)


HARD_RULES: dict[str, dict[str, Rule]] = {
    # Pure silence scores far below the noise floor, though both are a clear no.
    "no floor": {
        "by the peak": lambda batch: 2 * np.log(_beeps(batch).max(axis=1) + 1e-10),
        "by the energy": lambda batch: 1.5 * np.log((_beeps(batch) ** 2).sum(axis=1) + 1e-30),
        "by the top frames": lambda batch: 3 * np.log(np.sort(_beeps(batch))[:, -5:].mean(axis=1) + 1e-7),
    },
    "evened loudness": {
        "by the mean square": _evened_by(lambda levels: np.sqrt((levels**2).mean(axis=1))),
        "by the peak": _evened_by(lambda levels: levels.max(axis=1)),
        "by the mean level": _evened_by(lambda levels: levels.mean(axis=1)),
    },
    "twenty pieces": {
        "by their sum": lambda batch: 0.05 * np.maximum(_beeps(batch) - 0.25, 0).sum(axis=1),
        "by their count": lambda batch: 0.04 * (_beeps(batch) > 0.5).sum(axis=1),
        "by a root": lambda batch: 0.6 * np.sqrt(np.maximum(_beeps(batch) - 0.25, 0).sum(axis=1)),
    },
    "dropout": {
        "by quiet frames": lambda batch: 0.2 * (_levels(batch) < QUIET_LEVEL).sum(axis=1),
        "by the clip's level": _quiet_for_the_clip,
        "by the quietest frame": lambda batch: -2 * np.log(_levels(batch).min(axis=1) + QUIET_LEVEL / 10),
    },
    "no evidence": {
        "by a hash": lambda batch: np.cos(7919 * np.abs(batch).sum(axis=1, dtype=float)),
        "by a constant": lambda batch: np.zeros(len(batch)),
        "by random weights": lambda batch: np.tanh(_frames(batch) @ _UNTRAINED).mean(axis=1, dtype=float),
    },
}
