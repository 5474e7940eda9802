"""Opening a Hugging Face model by its id or folder."""

from pathlib import Path
from typing import Any

import torch
import transformers

from earmark.base.errors import EarmarkError
from earmark.models.hub.features import features_like
from earmark.models.hub.heads import Classifier, CtcSpotter, PromptMatcher
from earmark.models.hub.whisper import WhisperSpotter
from earmark.models.opened import OpenedModel

PROBLEM_OUTPUTS = {"single_label_classification": "logits", "multi_label_classification": "log-odds"}
AUDIOSET_CLASSES = 527
CPU_BATCH = 4


def open_hugging_face(name: str, word: str | None, classes: tuple[str, ...] | None) -> OpenedModel:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        family = _family(name, config, word, classes)
        network, loading = family.from_pretrained(name, trust_remote_code=False, output_loading_info=True)
        extractor = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
        reads_text = word or config.model_type == "clap"
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False) if reads_text else None
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        raise EarmarkError(f"Cannot load the Hugging Face model {name!r}: {str(error).splitlines()[0]}") from error
    if any("masked_spec_embed" not in key for key in loading["missing_keys"]):  # that one is for training only
        raise EarmarkError(f"{name} has no trained head for this task, so its scores would be random.")

    features, network = features_like(extractor), network.float().eval()
    module: Classifier
    stated: dict[str, Any]
    if word and config.model_type == "whisper":
        if "," in word:
            raise EarmarkError("Whisper spots one word at a time. Only a CTC recogniser takes several.")
        module, stated = WhisperSpotter(features, network, tokenizer, word), {"outputs": "log-odds", "classes": [word]}
    elif word:
        words = [each.strip() for each in word.split(",")]
        module, stated = CtcSpotter(features, network, tokenizer, words), {"outputs": "log-odds", "classes": words}
    elif config.model_type == "clap":
        module, stated = PromptMatcher(features, network, tokenizer, classes or ()), {"outputs": "logits"}
    else:
        names = [config.id2label[index] for index in range(config.num_labels)]
        module, stated = Classifier(features, network), {"outputs": _outputs(config), "classes": names}
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    stated |= {
        "sample_rate": extractor.sampling_rate,
        "max_samples": features.heard_samples,
        "batch_size": CPU_BATCH if device == "cpu" else None,
    }
    files = sorted(filter(Path.is_file, Path(name).glob("*.*")))  # none for a hub id
    return OpenedModel(module.to(device).eval(), stated, files)


def _family(name: str, config: Any, word: str | None, classes: tuple[str, ...] | None) -> Any:
    kinds = config.architectures or ()
    transcribes = any(kind.endswith("ForCTC") or kind == "WhisperForConditionalGeneration" for kind in kinds)
    if transcribes and not word:
        raise EarmarkError(f"{name} transcribes speech. Say which word to spot with `word` (--word).")
    if word and kinds and not transcribes:
        raise EarmarkError(f"`word` is for CTC speech recognisers and Whisper, and {name} is neither.")
    if word:
        is_whisper = config.model_type == "whisper"
        return transformers.AutoModelForSpeechSeq2Seq if is_whisper else transformers.AutoModelForCTC
    if config.model_type != "clap":
        return transformers.AutoModelForAudioClassification
    if len(set(classes or ())) < 2:
        raise EarmarkError(
            f"{name} chooses among texts. Give two or more with `classes` (--classes), such as 'a bark' and 'rain'."
        )
    return transformers.ClapModel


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
