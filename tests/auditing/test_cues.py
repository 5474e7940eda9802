import numpy as np
import pytest
from scipy import signal

from earmark.auditing.changes import Change, usual_changes
from earmark.auditing.measures import measure
from earmark.tasks.known.sounds import babble
from tests.helpers import RATE, noise

SPEECH = (0.03 * babble(np.random.default_rng(0))[: 3 * RATE] + noise(3, level=0.002)).astype(np.float32)
TIME = np.arange(3 * RATE) / RATE


@pytest.mark.parametrize("hertz", [49.9, 60, 1234.5, 7000])
def test_a_tone_is_measured_and_taken_out_to_the_sample(hertz):
    hummed = SPEECH + (0.01 * np.sin(2 * np.pi * hertz * TIME + 1)).astype(np.float32)
    found = min(measure(hummed, RATE).tones, key=lambda tone: abs(tone[0] - hertz))
    assert found == (pytest.approx(hertz, abs=0.5), pytest.approx(0.01, rel=0.15))
    assert (Change("without tones", (found[0],))(hummed, RATE) - SPEECH).std() < 0.0003
    assert measure(noise(3), RATE).tones == []


@pytest.mark.parametrize("hertz", [1000, 3400, 6000])
def test_a_cut_off_is_measured_and_filled(hertz):
    cut = signal.sosfilt(signal.butter(12, hertz, fs=RATE, output="sos"), noise(3)).astype(np.float32)
    found = measure(cut, RATE).cut_off
    assert (
        found == pytest.approx(hertz, rel=0.2)
        and measure(Change("with treble", (found,))(cut, RATE), RATE).cut_off is None
    )
    assert measure(np.cumsum(noise(3)) / 100, RATE).cut_off is None  # a natural slope


def test_white_noises_floor_is_its_level():
    assert measure(noise(3, level=0.01), RATE).numbers["floor"] == pytest.approx(-40, abs=0.5)


@pytest.mark.parametrize(
    ("name", "value", "slack"),
    [
        ("level", -50, 0.01),
        ("peak", -3, 0.01),
        ("floor", -35, 2),
        ("floor", -70, 3),
        ("relative floor", -15, 2),
        ("leading silence", 0.4, 0.001),
        ("trailing silence", 0.4, 0.001),
        ("length", 4.5, 0),
        ("offset", -0.02, 1e-6),
    ],
)
def test_each_change_brings_its_measure_to_the_value(name, value, slack):
    assert measure(Change(name, (value,))(SPEECH, RATE), RATE).numbers[name] == pytest.approx(value, abs=slack)


@pytest.mark.parametrize("rate", [8000, 48000])
@pytest.mark.parametrize("samples", [300, 20_001])
def test_every_usual_change_takes_any_clip(rate, samples):
    audio = noise(2)[:samples]
    assert all(np.isfinite(list(measure(audio, rate).numbers.values())))
    versions = [change(audio, rate) for change in usual_changes(rate)]
    assert all(version.dtype == np.float32 and np.isfinite(version).all() and version.any() for version in versions)
