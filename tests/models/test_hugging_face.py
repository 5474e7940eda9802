import os

import numpy as np
import pytest
from scipy.special import logit, softmax

import earmark
from tests.helpers import DRUM_CLIP, RATE, noise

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


def with_and_without_little(task, model):
    recording = task.recording(next(name for name in task.clips if name.endswith("little")))
    clip = recording.clip(model)
    word, without = next(event for event in recording.truth("little") if clip.start <= event.start), clip.audio.copy()
    without[round((word.start - clip.start) * RATE) : round((word.end - clip.start) * RATE)] = 0
    return clip, without


@pytest.mark.skipif("EARMARK_TEST_HUB" not in os.environ, reason="set EARMARK_TEST_HUB to download wav2vec2 (360 MB)")
def test_the_keyword_task_hears_the_word_and_only_there(real_data):
    task = earmark.load_task("keyword")
    clip, without = with_and_without_little(task, model := task.model.load())
    present, absent = model(np.stack([clip.audio, without]))
    assert model.classes[0] == "little" and present[0] > 2 and absent[0] < -10
    alone = earmark.load_model(task.model.name, word=model.classes[2])
    assert alone(clip.audio[None])[0, 0] == pytest.approx(present[2], abs=0.01)
    with pytest.raises(earmark.EarmarkError, match="--word"):
        earmark.load_model(task.model.name)


def test_a_stated_head_wins_over_the_guess_and_a_downloads_leftovers_are_no_matter(tmp_path):
    spec, _ = ast(tmp_path, ["Speech", *map(str, range(526))], problem_type="single_label_classification")
    for leftover in (".cache", ".git", "runs.old"):
        (tmp_path / leftover).mkdir()
    assert earmark.load_model(spec).outputs == "logits"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("Wav2Vec2", {}),
        ("Wav2Vec2", {"do_normalize": False}),
        ("Whisper", {}),
        ("Whisper", {"chunk_length": 1}),
        ("AST", {}),
        ("Clap", {}),
        ("Clap", {"truncation": "rand_trunc", "padding": "repeat"}),
        ("SeamlessM4T", {}),
    ],
)
def test_features_on_the_device_equal_the_extractors(kind, options):
    from earmark.models.hub.features import KINDS, features_like

    extractor = getattr(transformers, f"{kind}FeatureExtractor")(**options)
    batch = np.stack([earmark.load_audio(DRUM_CLIP)[:RATE], noise(1) * (np.arange(RATE) < 9000)])
    ours = features_like(extractor)(torch.from_numpy(batch))
    for row, clip in enumerate(batch):
        for name, expected in extractor(clip, sampling_rate=extractor.sampling_rate, return_tensors="pt").items():
            np.testing.assert_allclose(
                ours[name][row].float(), expected[0].float(), atol=5e-3 * float(expected.float().abs().max())
            )
    if type(extractor).__name__ in KINDS:  # the meta device refuses to mix with the CPU, just as a GPU does
        on_device = features_like(extractor).to("meta")(torch.empty(batch.shape, device="meta"))
        assert {value.device.type for value in on_device.values()} == {"meta"}


def test_clap_chooses_among_the_users_texts(tmp_path):
    """Real classes, with random weights."""
    words = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"abcdefghijklmnopqrstuvwxyzĠ"]
    tokenizer = transformers.RobertaTokenizer(vocab={word: index for index, word in enumerate(words)}, merges=[])
    audio = {
        "patch_embeds_hidden_size": 8,
        "hidden_size": 64,
        "depths": [1, 1, 1, 1],
        "num_attention_heads": [1, 1, 1, 1],
    }
    config = transformers.ClapConfig(
        text_config={**SMALL, "vocab_size": len(words)}, audio_config=audio, projection_dim=8
    )
    network, extractor = (
        transformers.ClapModel(config).eval(),
        transformers.ClapFeatureExtractor(truncation="rand_trunc"),
    )
    for part in (network, extractor, tokenizer):
        part.save_pretrained(tmp_path)
    prompts = ["a dog barks", "rain", "a bell"]
    with torch.no_grad():
        given = {
            **tokenizer(prompts, padding=True, return_tensors="pt"),
            **extractor(list(BATCH), sampling_rate=48000, return_tensors="pt"),
        }
        expected = network(**given).logits_per_audio
    model = earmark.load_model(f"hf:{tmp_path}", classes=prompts)
    np.testing.assert_allclose(model.raw_scores(BATCH), expected, atol=1e-3)
    assert (model.classes, model.window_seconds) == (tuple(prompts), 10)
    with pytest.raises(earmark.EarmarkError, match="Give two or more with `classes`"):
        earmark.load_model(f"hf:{tmp_path}")


@pytest.mark.skipif("EARMARK_TEST_HUB" not in os.environ, reason="set EARMARK_TEST_HUB to download Whisper (150 MB)")
def test_whisper_hears_the_word_and_only_there(real_data):
    task, model = earmark.load_task("keyword"), earmark.load_model("hf:openai/whisper-tiny", word="little")
    clip, without = with_and_without_little(task, model)
    present, absent, silent = model(np.stack([clip.audio, without, 0 * without]))[:, 0]
    assert present > 1 and max(absent, silent) < -3
    assert model(clip.audio[None])[0, 0] == pytest.approx(present, abs=0.01)
    assert earmark.load_model("hf:openai/whisper-tiny", word="lit")(clip.audio[None])[0, 0] < -3
    with pytest.raises(earmark.EarmarkError, match="--word"):
        earmark.load_model("hf:openai/whisper-tiny")
