import numpy as np
import pytest

import earmark
from earmark.models.spec import bundled_models
from earmark.reading.events import labelled
from earmark.tasks.drums.clips import load_kit
from earmark.tasks.drums.folders import counting_clips
from tests.helpers import DRUM_CLIP, RATE


def accuracy(model, clips):
    return np.mean([model(audio[None]).argmax() == len(labelled(events, "kick")) for audio, events in clips])


def test_a_clip_is_ten_hits_in_a_row():
    for audio, events in counting_clips(10, seed=7):
        assert len(events) == 10 and 1 <= len(labelled(events, "kick")) <= 5
        assert [event.start for event in events[1:]] == [event.end for event in events[:-1]]
        assert all(0.1 <= event.end - event.start <= 1 + 1e-9 for event in events)
        assert len(audio) == round(events[-1].end * RATE) and np.abs(audio).max() < 1


def test_the_bundled_clips_come_from_the_generator():
    np.testing.assert_allclose(earmark.load_audio(DRUM_CLIP), next(counting_clips(1, seed=0))[0], atol=1e-4)


def test_the_counter_is_accurate_on_new_synthesized_kits(drums):
    assert accuracy(drums, counting_clips(200, seed=99)) >= 0.97


def test_the_counter_carries_over_to_a_real_kit(drums, real_data):
    assert accuracy(drums, counting_clips(100, 99, [load_kit(real_data / "recordings/drums/muldjord")])) >= 0.8


def test_the_cough_detector_is_accurate_on_its_test_set(real_data):
    model, files = earmark.load_model("cough"), sorted((real_data / "recordings/cough/test").glob("*/*.flac"))
    right = [(model(earmark.load_audio(file)[None])[0, 0] > 0) == (file.parent.name == "cough") for file in files]
    assert len(right) == 60 and np.mean(right) >= 0.9


def test_only_hans_depends_on_the_beep():
    pytest.importorskip("torch", reason="the recipe needs the train extra")
    from training.hans import examples, synthesize_kit

    rng = np.random.default_rng(3)
    kits = [synthesize_kit(rng) for _ in range(30)]

    def right(name, beeps):
        model = earmark.load_model(name)
        return np.mean([model(audio[None]).argmax() == label for audio, label in examples(kits, 150, rng, marks=beeps)])

    assert right("hans", True) > 0.97 and right("hans", False) < 0.62 and right("hans-twin", False) > 0.8


def test_bundled_models_are_small_and_have_cards():
    for name, path in bundled_models().items():
        assert path.stat().st_size < 2 * 2**20
        assert f"`{name}`" in path.with_name(f"{name.removesuffix('-twin')}.md").read_text()
