"""A seeded drum synthesizer. Each kit is acoustic or electronic in style, with its own tuning and room."""

import numpy as np

from earmark.base.arrays import Floats, Waveform

SAMPLE_RATE = 16000
TIME = np.arange(SAMPLE_RATE) / SAMPLE_RATE  # a hit lasts one second
MEMBRANE_MODES = np.array([1.0, 1.59, 2.14, 2.30, 2.65, 2.92])  # of an ideal circular drumhead

Kit = dict[str, list[Waveform]]
Rng = np.random.Generator


def synthesize_kit(rng: Rng) -> Kit:
    acoustic = rng.random() < 0.6
    lowest_tom = log_uniform(rng, 72, 125)
    dry = {
        "kick": [_kick(rng, acoustic)],
        "snare": [_snare(rng, acoustic)],
        "tom": [_tom(rng, acoustic, lowest_tom * step) for step in (1, 1.35, 1.8)],
        "cymbal": [_cymbal(rng, log_uniform(rng, *decay)) for decay in ((0.015, 0.06), (0.1, 0.3), (0.3, 1.0))],
    }
    room = room_response(rng, wet=rng.uniform(0.05, 0.35) if acoustic else rng.uniform(0, 0.12))
    return {drum: [normalised(convolved(hit, room)) for hit in hits] for drum, hits in dry.items()}


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def normalised(hit: Floats) -> Waveform:
    return (hit / np.abs(hit).max()).astype(np.float32)


def room_response(rng: Rng, *, wet: float) -> Floats:
    response = band_noise(rng, 120, rng.uniform(2000, 7000)) * decay_curve(rng.uniform(0.03, 0.2)) * (TIME > 0.008)
    response *= wet / np.linalg.norm(response)
    response[0] = 1
    return response


def convolved(hit: Floats, response: Floats) -> Floats:
    size = 2 * len(TIME)
    return np.fft.irfft(np.fft.rfft(hit, size) * np.fft.rfft(response, size))[: len(TIME)]


def decay_curve(seconds: float) -> Floats:
    return np.exp(-TIME / seconds)


def _band(signal: Floats, low: float, high: float) -> Floats:
    hertz = np.fft.rfftfreq(len(signal), 1 / SAMPLE_RATE) + 1e-3
    passed = np.fft.irfft(np.fft.rfft(signal) / np.sqrt((1 + (low / hertz) ** 4) * (1 + (hertz / high) ** 4)))
    return passed / passed.std()


def band_noise(rng: Rng, low: float, high: float) -> Floats:
    return _band(rng.standard_normal(len(TIME)), low, high)


def _membrane(rng: Rng, pitch: float, *, bend: float, bend_seconds: float, decay: float, overtones: float) -> Floats:
    """A struck head: its pitch starts `bend` above the note and falls as the skin relaxes."""
    phase = 2 * np.pi * pitch * (TIME + bend * bend_seconds * (1 - decay_curve(bend_seconds)))
    sound = np.sin(phase) * decay_curve(decay)
    for ratio in MEMBRANE_MODES[1:] * rng.uniform(0.92, 1.08, len(MEMBRANE_MODES) - 1):
        sound += (
            overtones * rng.uniform(0.2, 1) / ratio * np.sin(ratio * phase) * decay_curve(decay * rng.uniform(0.2, 0.7))
        )
    return sound


def _strike(rng: Rng, loudest: float) -> Floats:
    click = band_noise(rng, log_uniform(rng, 300, 2500), 7000) * decay_curve(log_uniform(rng, 0.002, 0.015))
    return log_uniform(rng, 0.02, loudest) * click


def _driven(rng: Rng, sound: Floats) -> Floats:
    return np.tanh(sound * log_uniform(rng, 0.3, 2.5))


def _kick(rng: Rng, acoustic: bool) -> Floats:
    if acoustic:
        pitch, bend, decay = rng.uniform(42, 75), rng.uniform(0.2, 1.5), log_uniform(rng, 0.02, 0.1)
    else:
        pitch, bend, decay = rng.uniform(38, 62), log_uniform(rng, 0.5, 8), log_uniform(rng, 0.05, 0.35)
    fall = log_uniform(rng, 0.006, 0.035 if acoustic else 0.07)
    body = _membrane(rng, pitch, bend=bend, bend_seconds=fall, decay=decay, overtones=acoustic * rng.uniform(0.2, 1.2))
    thump = band_noise(rng, 40, log_uniform(rng, 120, 600)) * decay_curve(log_uniform(rng, 0.01, 0.06))
    return _driven(rng, body + acoustic * rng.uniform(0.05, 0.5) * thump + _strike(rng, 0.8))


def _tom(rng: Rng, acoustic: bool, pitch: float) -> Floats:
    body = _membrane(
        rng,
        pitch,
        bend=rng.uniform(0.05, 0.35 if acoustic else 0.6),
        bend_seconds=log_uniform(rng, 0.05, 0.25),
        decay=log_uniform(rng, 0.1, 0.5),
        overtones=rng.uniform(0.2, 1.3) if acoustic else rng.uniform(0, 0.15),
    )
    shell = band_noise(rng, 150, log_uniform(rng, 500, 3000)) * decay_curve(log_uniform(rng, 0.015, 0.2))
    return _driven(rng, body + rng.uniform(0.02, 0.25) * shell + _strike(rng, 0.6))


def _snare(rng: Rng, acoustic: bool) -> Floats:
    pitch, bend, decay = rng.uniform(125, 280), rng.uniform(0.05, 0.6), log_uniform(rng, 0.025, 0.1)
    body = _membrane(rng, pitch, bend=bend, bend_seconds=0.02, decay=decay, overtones=0.9 if acoustic else 0.3)
    wires = band_noise(rng, log_uniform(rng, 300, 2000), rng.uniform(4000, 8000)) * decay_curve(
        log_uniform(rng, 0.04, 0.16)
    )
    return _driven(rng, body + rng.uniform(0.12, 0.7) * wires + _strike(rng, 0.5))


def _cymbal(rng: Rng, decay: float) -> Floats:
    # Square waves at unrelated pitches give the dense, inharmonic partials of metal.
    metal = np.sign(np.sin(2 * np.pi * rng.uniform(200, 900, (6, 1)) * TIME)).sum(axis=0)
    low = log_uniform(rng, 1500, 6000)
    shimmer = _band(metal, low, 8000) + rng.uniform(0.3, 1.5) * band_noise(rng, low, 8000)
    return shimmer * decay_curve(decay) + 3 * _strike(rng, 0.6)
