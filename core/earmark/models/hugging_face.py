"""Hugging Face audio classifiers, and CTC speech recognisers as keyword spotters. Needs the `hf` extra."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from earmark.base.arrays import Floats, Waveform
from earmark.base.errors import EarmarkError
from earmark.models.keyword import word_log_odds
from earmark.models.opened import OpenedModel

PROBLEM_OUTPUTS = {"single_label_classification": "logits", "multi_label_classification": "log-odds"}
AUDIOSET_CLASSES = 527
AST_WINDOW, AST_HOP = 400, 160


def open_hugging_face(name: str, word: str | None) -> OpenedModel:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise EarmarkError("Hugging Face models need the `hf` extra: in the checkout, pip install '.[hf]'") from error

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if not word and any(kind.endswith("ForCTC") for kind in config.architectures or ()):
            raise EarmarkError(f"{name} transcribes speech. Say which word to spot with `word` (--word).")
        family = transformers.AutoModelForCTC if word else transformers.AutoModelForAudioClassification
        network, loading = family.from_pretrained(name, trust_remote_code=False, output_loading_info=True)
        extractor = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False) if word else None
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        raise EarmarkError(f"Cannot load the Hugging Face model {name!r}: {str(error).splitlines()[0]}") from error
    if any("masked_spec_embed" not in key for key in loading["missing_keys"]):  # that one is for training only
        raise EarmarkError(f"{name} has no trained head for this task, so its scores would be random.")

    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    network.float().to(device).eval()

    def logits(batch: Waveform) -> Floats:
        features = extractor(list(batch), sampling_rate=extractor.sampling_rate, return_tensors="pt")
        with torch.inference_mode():
            return network(**features.to(device)).logits.cpu().double().numpy()

    stated = {
        "sample_rate": extractor.sampling_rate,
        "max_samples": _heard_samples(config, extractor),
        "batch_size": 4 if device == "cpu" else None,
    }
    files = sorted(filter(Path.is_file, Path(name).glob("*.*")))  # none for a hub id
    if word:
        return OpenedModel(
            _spotter(logits, tokenizer, word), stated | {"outputs": "log-odds", "classes": [word]}, files
        )
    classes = [config.id2label[index] for index in range(config.num_labels)]
    return OpenedModel(logits, stated | {"outputs": _outputs(config), "classes": classes}, files)


def _outputs(config: Any) -> str | None:
    """None where the config leaves it open: the user must then say."""
    if config.problem_type == "regression":
        raise EarmarkError("This is a regression model. Earmark explains classifiers.")
    if config.problem_type:
        return PROBLEM_OUTPUTS[config.problem_type]
    if config.num_labels == 1 or (config.num_labels == AUDIOSET_CLASSES and "Speech" in config.id2label.values()):
        return "log-odds"
    # transformers trains its speech heads with a softmax only; AST's head may be of either kind.
    return None if config.model_type == "audio-spectrogram-transformer" else "logits"


def _heard_samples(config: Any, extractor: Any) -> int | None:
    if config.model_type == "audio-spectrogram-transformer":
        return int(AST_WINDOW + AST_HOP * (extractor.max_length - 1))
    return getattr(extractor, "n_samples", None)  # Whisper's 30 s


def _spotter(logits: Callable[[Waveform], Floats], tokenizer: Any, word: str) -> Callable[[Waveform], Floats]:
    vocabulary = tokenizer.get_vocab()
    boundary = getattr(tokenizer, "word_delimiter_token", None)
    spellings = [form for form in (word, word.upper(), word.lower()) if set(form) <= vocabulary.keys() - {boundary}]
    if boundary not in vocabulary or not spellings:
        raise EarmarkError(f"The model cannot spell {word!r}. Give one word, in the letters of its vocabulary.")
    letters = [vocabulary[letter] for letter in spellings[0]]
    blank = tokenizer.pad_token_id
    return lambda batch: word_log_odds(logits(batch), letters, blank=blank, boundary=vocabulary[boundary])
