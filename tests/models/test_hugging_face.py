import os

import numpy as np
import pytest
from scipy.special import logit, softmax

import earmark
from tests.helpers import RATE, noise

torch = pytest.importorskip("torch", reason="needs the hf extra")
transformers = pytest.importorskip("transformers", reason="needs the hf extra")
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
CONVOLUTIONS = {
    "conv_dim": (8, 8),
    "conv_stride": (16, 16),
    "conv_kernel": (16, 16),
    "num_conv_pos_embedding_groups": 2,
}
BATCH = np.stack([noise(1, seed) for seed in range(2)])


def saved(folder, network, extractor):
    network.eval().save_pretrained(folder)
    extractor.save_pretrained(folder)
    with torch.no_grad():
        outputs = network(**extractor(list(BATCH), sampling_rate=RATE, return_tensors="pt"))
    return f"hf:{folder}", outputs[0].double().numpy()


def ast(folder, names, **config):
    config = transformers.ASTConfig(**SMALL, max_length=100, num_mel_bins=32, id2label=dict(enumerate(names)), **config)
    extractor = transformers.ASTFeatureExtractor(max_length=100, num_mel_bins=32)
    return saved(folder, transformers.ASTForAudioClassification(config), extractor)


def test_wav2vec2_is_single_label_with_its_own_names(tmp_path):
    config = transformers.Wav2Vec2Config(**SMALL, **CONVOLUTIONS, id2label={0: "yes", 1: "no", 2: "up"})
    network = transformers.Wav2Vec2ForSequenceClassification(config)
    spec, logits = saved(tmp_path, network, transformers.Wav2Vec2FeatureExtractor())
    model = earmark.load_model(spec)
    np.testing.assert_allclose(model(BATCH), logit(softmax(logits, axis=1)), atol=1e-4)
    assert earmark.explain(model, noise(1), target="up", samples=20).target == 2


def test_audiosets_ast_is_multi_label_and_hears_a_fixed_length(tmp_path):
    spec, logits = ast(tmp_path, ["Speech", *map(str, range(526))])
    model = earmark.load_model(spec)
    np.testing.assert_allclose(model(BATCH), logits, atol=1e-4)
    assert model.max_samples == 400 + 99 * 160


def test_another_ast_must_say_which_head_it_has(tmp_path):
    unsaid, _ = ast(tmp_path / "unsaid", "ab")
    with pytest.raises(earmark.EarmarkError, match="multi-label"):
        earmark.load_model(unsaid)
    assert earmark.load_model(unsaid, outputs="logits").outputs == "logits"
    assert (
        earmark.load_model(ast(tmp_path / "said", "ab", problem_type="multi_label_classification")[0]).outputs
        == "log-odds"
    )


def test_a_model_without_a_trained_head_is_refused(tmp_path):
    network = transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**SMALL, **CONVOLUTIONS))
    with pytest.raises(earmark.EarmarkError, match="no trained head"):
        earmark.load_model(saved(tmp_path, network, transformers.Wav2Vec2FeatureExtractor())[0])


@pytest.mark.skipif("EARMARK_TEST_HUB" not in os.environ, reason="set EARMARK_TEST_HUB to download wav2vec2 (360 MB)")
def test_the_keyword_task_hears_the_word_and_only_there(real_data):
    task = earmark.load_task("keyword")
    model, recording = task.model.load(), task.recording(task.clips[0])
    clip, word = recording.clip(model), recording.truth("little")[0]
    without = clip.audio.copy()
    without[round((word.start - clip.start) * RATE) : round((word.end - clip.start) * RATE)] = 0
    present, absent = model(np.stack([clip.audio, without]))[:, 0]
    assert present > 2 and absent < -10
    with pytest.raises(earmark.EarmarkError, match="--word"):
        earmark.load_model(task.model.name)


def test_a_stated_head_wins_over_the_guess_and_a_downloads_leftovers_are_no_matter(tmp_path):
    spec, _ = ast(tmp_path, ["Speech", *map(str, range(526))], problem_type="single_label_classification")
    for leftover in (".cache", ".git", "runs.old"):
        (tmp_path / leftover).mkdir()
    assert earmark.load_model(spec).outputs == "logits"
