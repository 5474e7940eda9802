import io

import av
import numpy as np
import pytest
import soundfile

import earmark
from earmark.reading.audio import recording_seconds
from earmark.reading.encoding import encode_flac
from earmark.reading.spectrogram import mel_decibels
from tests.helpers import RATE, noise, write_wav


def sweep(seconds, rate):
    time = np.arange(round(seconds * rate)) / rate
    return (0.4 * np.sin(2 * np.pi * (200 * time + 40 * time**2))).astype(np.float32)


def encode(path, codec, audio, rate, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=rate, layout="stereo", bit_rate=160_000)
        frame = av.AudioFrame.from_ndarray(np.stack([audio, audio]), format="fltp", layout="stereo")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def error_against(loaded, expected):
    inner = slice(800, min(len(loaded), len(expected)) - 800)
    return np.std(loaded[inner] - expected[inner]) / np.std(expected)


@pytest.mark.parametrize("depth", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize("channels", [1, 2, 9])
def test_wav_of_any_depth_and_channel_count(tmp_path, depth, channels):
    audio = np.stack([noise(0.5, seed) for seed in range(channels)], axis=1)
    soundfile.write(tmp_path / "a.wav", audio, RATE, depth)
    expected = soundfile.read(tmp_path / "a.wav", always_2d=True)[0].mean(axis=1)
    np.testing.assert_allclose(earmark.load_audio(tmp_path / "a.wav"), expected, atol=1e-6)


def test_a_stereo_copy_loads_equal_to_the_mono_file(tmp_path):
    mono, stereo = write_wav(tmp_path / "m.wav", noise(1)), write_wav(tmp_path / "s.wav", [noise(1)] * 2)
    np.testing.assert_array_equal(earmark.load_audio(mono), earmark.load_audio(stereo))


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.flac", "flac", 44100),
        ("a.mp3", None, 44100),
        ("a.m4a", "aac", 44100),
        ("a.opus", "libopus", 48000),
        ("a.webm", "libopus", 48000),
        ("a.ogg", None, 22050),
    ],
)
def test_formats_keep_level_and_clock_whole_and_in_excerpts(tmp_path, name, codec, rate):
    path, expected = tmp_path / name, sweep(6, RATE)
    encode(path, codec, sweep(6, rate), rate) if codec else soundfile.write(path, sweep(6, rate), rate)
    whole, excerpt = earmark.load_audio(path), earmark.load_audio(path, start=3.25, end=4.25)
    assert abs(len(whole) - len(expected)) < 0.05 * RATE and abs(len(excerpt) - RATE) <= 1
    assert error_against(whole, expected) < 0.1
    assert error_against(excerpt, expected[52000:][:RATE]) < 0.15


def test_a_streamed_webm_has_a_length(tmp_path):
    path = encode(tmp_path / "microphone.webm", "libopus", sweep(3, 48000), 48000, live="1")
    assert recording_seconds(path) == pytest.approx(3, abs=0.05)


def test_only_the_excerpt_of_a_long_recording_is_read(tmp_path):
    class Counting(io.FileIO):
        read_bytes = 0

        def read(self, size=-1):
            self.read_bytes += len(data := super().read(size))
            return data

    path = write_wav(tmp_path / "long.wav", np.tile(noise(1), 3600))
    with Counting(path) as file:
        np.testing.assert_allclose(earmark.load_audio(file, start=3000, end=3001), noise(1), atol=1e-4)
        assert file.read_bytes < path.stat().st_size / 100
    with pytest.raises(earmark.EarmarkError, match="longer than 600 s"):
        earmark.load_audio(path)


@pytest.mark.parametrize("content", [b"", b"not audio" * 50, b"RIFF\0\0\0\0WAVE"])
def test_an_unreadable_file_is_named(tmp_path, content):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(earmark.EarmarkError, match=r"bad\.wav.*empty, damaged"):
        earmark.load_audio(tmp_path / "bad.wav")


def test_a_playlist_cannot_pull_in_another_file(tmp_path):
    write_wav(tmp_path / "other.wav", noise(1))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(earmark.EarmarkError, match="not an audio format"):
        earmark.load_audio(tmp_path / "list.wav")


def test_other_mistakes_are_named(tmp_path):
    soundfile.write(tmp_path / "nan.wav", np.r_[noise(1), np.nan], RATE, "FLOAT")
    good = write_wav(tmp_path / "good.wav", noise(1))
    for path, options, cause in (
        (tmp_path / "nan.wav", {}, "NaN"),
        (tmp_path / "gone.wav", {}, "No such file"),
        (write_wav(tmp_path / "none.wav", noise(0)), {}, "empty"),
        (good, {"start": 5}, "from 5 s on is empty"),
        (good, {"start": 0.5, "end": 0.2}, "end after its start"),
    ):
        with pytest.raises(earmark.EarmarkError, match=cause):
            earmark.load_audio(path, **options)


def test_flac_keeps_the_level():
    quiet = noise(1, level=0.01)
    np.testing.assert_allclose(soundfile.read(io.BytesIO(encode_flac(quiet, RATE)))[0], quiet, atol=2e-5)


def test_the_mel_spectrogram_agrees_with_librosa():
    import librosa

    audio = sweep(2, RATE) + noise(2, level=0.01)
    power = librosa.feature.melspectrogram(y=audio, sr=RATE, n_fft=512, hop_length=160, n_mels=40, htk=True, norm=None)
    np.testing.assert_allclose(
        mel_decibels(audio, RATE, hop=160, bands=40), librosa.power_to_db(power, ref=np.max), atol=0.01
    )
