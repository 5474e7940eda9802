"""A sample's time never depends on the excerpt, the container's guesses or damage elsewhere in the file."""

import copy
import io
import pickle
import struct
import warnings

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.reading.audio import recording_seconds
from earmark.reading.waveform import loaded_audio
from tests.helpers import DRUM_CLIP, DRUM_LABELS, RATE, noise, write_wav

FORMATS = {
    "a.wav": "pcm_s16le",
    "adpcm.wav": "adpcm_ima_wav",
    "a.flac": "flac",
    "a.mp3": "libmp3lame",
    "a.aac": "aac",
    "a.m4a": "aac",
    "a.opus": "libopus",
    "a.webm": "libopus",
}


def with_tone(seconds, at):
    audio = noise(seconds, level=0.01)
    audio[round(at * RATE) :][: RATE // 2] += 0.5 * np.sin(np.arange(RATE // 2) * 2 * np.pi * 1000 / RATE)
    return audio


def tone_time(audio):
    return audio.start + np.argmax(np.abs(audio) > 0.25) / RATE


def encode(path, audio, *, dropped=(0, 0), quality=None, **options):
    """Packets from within the `dropped` seconds are left out."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(FORMATS[path.name], rate=RATE, layout="mono", options=quality or {})
        frame = av.AudioFrame.from_ndarray(audio[None].astype(np.float32), format="fltp", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        packets = [*stream.encode(frame), *stream.encode(None)]
        container.mux([p for p in packets if not (p.pts and dropped[0] <= p.pts * p.time_base < dropped[1])])
    return path


def damage(path, share=0.3):
    data = bytearray(path.read_bytes())
    first, count = int(len(data) * share), len(data) // 50
    data[first : first + count] = np.random.default_rng(0).bytes(count)
    path.write_bytes(data)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("start", [4.0, 41.37])  # the second takes each format's shortcut
def test_an_excerpt_is_a_slice_of_the_whole(tmp_path, name, start):
    path = encode(tmp_path / name, with_tone(45, start + 2))
    whole, excerpt = earmark.load_audio(path), earmark.load_audio(path, start=start, end=start + 3)
    assert tone_time(excerpt) == pytest.approx(tone_time(whole), abs=1 / RATE) and not whole.notes
    encoders_delay = {"a.aac": 0.07, "a.mp3": 0.04}.get(name, 0.003)  # which these files need not state
    assert tone_time(whole) == pytest.approx(start + 2, abs=encoders_delay)
    assert recording_seconds(path) == pytest.approx(len(whole) / RATE, abs=0.002)


@pytest.mark.parametrize("name", ["a.webm", "a.opus"])
def test_a_dropout_stays_open_and_is_said(tmp_path, name):
    path = encode(tmp_path / name, with_tone(9, 6), dropped=(2, 4))
    if name == "a.opus":  # Ogg tells times by the page, so lose whole pages
        damage(encode(path, with_tone(9, 6)))
    with pytest.warns(UserWarning, match=r"missing or damaged at [12]\.\d\d to [234]\.\d\d s"):
        whole = earmark.load_audio(path)
    assert tone_time(whole) == pytest.approx(6, abs=0.003) and len(whole) == pytest.approx(9 * RATE, abs=50)
    assert tone_time(earmark.load_audio(path, start=5)) == pytest.approx(tone_time(whole), abs=1 / RATE)


@pytest.mark.parametrize("name", ["a.flac", "a.m4a", "vorbis.ogg"])
def test_damage_moves_nothing_and_reaches_the_explanation(tmp_path, name, drums):
    path = tmp_path / name
    encode(path, with_tone(20, 16)) if name in FORMATS else soundfile.write(path, with_tone(20, 16), RATE)
    damage(path)
    with pytest.warns(UserWarning, match="missing or damaged"):
        audio = earmark.load_audio(path)
    assert tone_time(audio[10 * RATE :]) == pytest.approx(16, abs=0.003)
    assert "Silence stands in" in earmark.explain(drums, audio, samples=10).notes[-1]


@pytest.mark.parametrize("name", ["a.mp3", "a.aac"])
def test_a_format_without_time_stamps_admits_that_damage_may_move_later_sound(tmp_path, name):
    damage(path := encode(tmp_path / name, with_tone(45, 42)))
    with warnings.catch_warnings(action="ignore"):
        whole, excerpt = earmark.load_audio(path), earmark.load_audio(path, start=39)
    assert tone_time(whole[30 * RATE :]) == pytest.approx(tone_time(excerpt), abs=1 / RATE)
    assert "may come early" in whole.notes[-1]


def test_an_estimated_length_is_not_trusted(tmp_path):
    quiet_then_loud = np.r_[np.zeros(10 * RATE), noise(100, level=0.3)]
    path = encode(tmp_path / "a.aac", quiet_then_loud)
    with av.open(path) as container:
        assert container.duration / av.time_base > 600
    assert recording_seconds(path) == pytest.approx(110, abs=0.15)
    assert len(earmark.load_audio(path)) / RATE == pytest.approx(110, abs=0.15)


@pytest.mark.parametrize("name", ["a.mp3", "a.opus"])
def test_joined_and_padded_files_are_read_whole(tmp_path, name):
    first, second = (encode(tmp_path / name, audio).read_bytes() for audio in (noise(4, level=0.01), with_tone(40, 36)))
    (tmp_path / name).write_bytes(first + second + bytes(2000))
    whole = earmark.load_audio(tmp_path / name)
    assert len(whole) / RATE == pytest.approx(44, abs=0.25) and not whole.notes
    assert tone_time(earmark.load_audio(tmp_path / name, start=38)) == pytest.approx(tone_time(whole), abs=0.01)


def test_a_cut_off_file_has_its_true_length(tmp_path):
    path = encode(tmp_path / "a.flac", noise(80))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(UserWarning, match="cut off or damaged after (39|40)"):
        assert recording_seconds(path) == len(earmark.load_audio(path)) / RATE


def test_tags_need_not_be_utf8(tmp_path):
    plain = write_wav(tmp_path / "a.wav", noise(1)).read_bytes()
    tag = b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + b"caf\xe9\0\0"
    tagged = b"RIFF" + struct.pack("<I", len(plain) + len(tag) - 8) + plain[8:36] + tag + plain[36:]
    np.testing.assert_allclose(earmark.load_audio(io.BytesIO(tagged)), noise(1), atol=1e-4)


@pytest.mark.parametrize("shared_noise", [0, 0.1])
def test_channels_that_cancel_are_asked_about(tmp_path, shared_noise):
    tone, room = with_tone(4, 1), np.r_[np.zeros(2 * RATE), noise(2, 5, shared_noise)]
    path = write_wav(tmp_path / "a.wav", [room + tone, room - tone])
    with pytest.raises(earmark.EarmarkError, match="cancel each other.*--channel"):
        earmark.load_audio(path)
    np.testing.assert_allclose(earmark.load_audio(path, channel=1), room - tone, atol=1e-4)
    np.testing.assert_allclose(earmark.load_audio(path, channel="mean"), room, atol=1e-4)
    with pytest.raises(earmark.EarmarkError, match="2 channel"):
        earmark.load_audio(path, channel=2)


def test_floats_scaled_like_integers_are_refused_but_headroom_is_not(tmp_path, drums):
    soundfile.write(tmp_path / "a.wav", noise(1) * 32767, RATE, "FLOAT")
    with pytest.raises(earmark.EarmarkError, match="32768"):
        earmark.load_audio(tmp_path / "a.wav")
    with pytest.raises(earmark.EarmarkError, match="32768"):
        earmark.explain(drums, noise(1) * 32767)
    soundfile.write(tmp_path / "a.wav", noise(1) * 10, RATE, "FLOAT")
    assert earmark.load_audio(tmp_path / "a.wav").max() > 3


STEPS = [
    lambda a: a[3:],
    lambda a: a[:-1],
    lambda a: a[..., 2:],
    lambda a: a[None][:, 5:][0],
    lambda a: a[::2],
    lambda a: np.split(a, [4])[1],
    lambda a: a.copy(),
    np.copy,
    copy.deepcopy,
    lambda a: a * 1,
    lambda a: a.astype(float),
    lambda a: pickle.loads(pickle.dumps(a, 4)),
    lambda a: pickle.loads(pickle.dumps(a, 5)),
]


@given(st.lists(st.sampled_from(STEPS), max_size=5))
def test_any_slice_copy_or_pickle_knows_its_rate_and_start(steps):
    audio = loaded_audio((2 + np.arange(4096) / 8192).astype(np.float32), 8192, 2.0)  # each sample holds its own time
    for step in steps:
        audio = step(audio)
    assert isinstance(audio, np.ndarray) and (audio.start, audio.sample_rate) == (audio[0], 1 / (audio[1] - audio[0]))


def test_a_sliced_excerpt_keeps_its_auc_and_its_rate(drums):
    excerpt, kicks = (
        earmark.load_audio(DRUM_CLIP, start=2),
        earmark.load_events(DRUM_LABELS, clip=DRUM_CLIP, label="kick"),
    )
    assert earmark.auc(earmark.explain(drums, excerpt[1600:-1]).over_whole_sounds(), kicks) > 0.95
    with pytest.raises(earmark.EarmarkError, match="loaded at 8000 Hz"):
        earmark.explain(drums, earmark.load_audio(DRUM_CLIP, sample_rate=8000)[:-1])


def test_real_vorbis_files_with_false_stamps_have_no_gaps_and_equal_libsndfile(real_data):
    for path in sorted((real_data / "recordings/esc10").glob("*/*.ogg")):
        expected, rate = soundfile.read(path, dtype="float32")
        audio = earmark.load_audio(path, sample_rate=rate)
        assert not audio.notes and recording_seconds(path) == pytest.approx(len(expected) / rate, abs=0.1)
        np.testing.assert_allclose(audio[: len(expected)], expected[: len(audio)], atol=1e-4)
