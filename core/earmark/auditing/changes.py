"""Changes to a whole clip. Each is a name and a few numbers, so that a stored audit can play it again."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from earmark.auditing.cues import ends, floor, recurring, tones
from earmark.auditing.cues.levels import amplitude, decibels, level_of
from earmark.base.arrays import Waveform, random_stream
from earmark.methods.bands import band_passed
from earmark.reading.tiling import Tiling

BANDS, FAINT_DECIBELS, LEVEL_STEP_DECIBELS = 8, 40, 12
END_SHARE, SILENCE_SECONDS, SHIFT_SHARE = 0.1, 0.5, 0.25
ENVELOPE_SECONDS = 0.02


@dataclass(frozen=True)
class Change:
    kind: str
    values: tuple[float, ...] = ()
    title: str = ""

    def __call__(self, audio: Waveform, sample_rate: int) -> Waveform:
        return np.asarray(KINDS[self.kind](audio, sample_rate, *self.values), np.float32)


def _noise(samples: int) -> Waveform:
    return random_stream(0, "audit noise").standard_normal(samples, dtype=np.float32)


def _with_treble(audio: Waveform, rate: int, cut_off: float) -> Waveform:
    """Noise above the cut-off, which rises and falls with the band just below it and is 6 dB weaker for each Hz."""
    below = band_passed(audio, rate, 0.6 * cut_off, cut_off)
    envelope = np.sqrt(np.abs(scipy.ndimage.uniform_filter1d(below**2, max(round(ENVELOPE_SECONDS * rate), 1))))
    return audio + band_passed(
        0.5 * envelope * _noise(len(audio)) * np.sqrt(rate / 2 / (0.4 * cut_off)), rate, cut_off, rate
    )


def _trimmed(audio: Waveform, rate: int, share: float) -> Waveform:
    return audio[round(share * len(audio)) : len(audio) - round(share * len(audio))]


KINDS: dict[str, Callable[..., np.ndarray]] = {
    "without band": lambda audio, rate, low, high: audio - band_passed(audio, rate, low, high),
    "only band": band_passed,
    "with treble": _with_treble,
    "with noise": lambda audio, rate, below: audio + audio.std() * amplitude(-below) * _noise(len(audio)),
    "with gain": lambda audio, rate, gain: audio * amplitude(gain),
    "trimmed": _trimmed,
    "without silent ends": ends.without_silent_ends,
    "padded": lambda audio, rate, before, after: np.pad(audio, (round(before * rate), round(after * rate))),
    "shifted": lambda audio, rate, share: np.roll(audio, round(share * len(audio))),
    "without tones": tones.without_tones,
    "with tones": tones.with_tones,
    "without sound": recurring.without_sound,
    "with sound": recurring.with_sound,
    # These bring the measure of the same name to a value.
    "level": lambda audio, rate, level: audio * amplitude(level - level_of(audio)),
    "peak": lambda audio, rate, peak: audio * amplitude(peak - decibels(np.abs(audio).max() ** 2)),
    "floor": floor.with_floor,
    "relative floor": lambda audio, rate, relative: floor.with_floor(audio, rate, relative + level_of(audio)),
    "leading silence": ends.with_leading_silence,
    "trailing silence": lambda audio, rate, seconds: ends.with_leading_silence(audio[::-1], rate, seconds)[::-1],
    "length": lambda audio, rate, seconds: np.resize(audio, max(round(seconds * rate), 1)),
    "offset": lambda audio, rate, offset: audio - audio.mean() + offset,
}


def usual_changes(sample_rate: int) -> list[Change]:
    """Those that every clip gets. The first are the bands taken out, the lowest first."""
    bounds = Tiling(BANDS).bounds(sample_rate).tolist()
    bands = list(pairwise(bounds))
    nyquist, step = sample_rate / 2, LEVEL_STEP_DECIBELS
    return [
        *(Change("without band", band, f"without {band_text(*band)}") for band in bands),
        *(Change("only band", band, f"only {band_text(*band)}") for band in bands),
        *(Change("only band", (0, cut), f"low-pass at {hertz_text(cut)}") for cut in (nyquist / 4, nyquist / 2)),
        Change("with noise", (FAINT_DECIBELS,), "faint noise"),
        Change("with gain", (-step,), f"{step} dB quieter"),
        Change("with gain", (step,), f"{step} dB louder"),
        Change("trimmed", (END_SHARE,), "ends trimmed"),
        Change("without silent ends", (), "silent ends trimmed"),
        Change("padded", (SILENCE_SECONDS, 0), "silence before"),
        Change("padded", (0, SILENCE_SECONDS), "silence after"),
        Change("shifted", (SHIFT_SHARE,), "shifted in time"),
    ]


def hertz_text(hertz: float) -> str:
    return f"{hertz:.0f} Hz" if hertz < 995 else f"{hertz / 1000:.{1 if hertz < 9950 else 0}f} kHz".replace(".0 ", " ")


def band_text(low: float, high: float) -> str:
    return f"{float(f'{low / 1000:.2g}'):g}–{float(f'{high / 1000:.2g}'):g} kHz"
