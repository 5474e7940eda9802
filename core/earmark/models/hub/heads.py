"""From waveforms to scores, for classifiers, CTC recognisers and CLAP."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from earmark.base.errors import EarmarkError
from earmark.models.hub.features import Features
from earmark.models.hub.keyword import word_log_odds


class Classifier(nn.Module):
    def __init__(self, features: Features, network: Any) -> None:
        super().__init__()
        self.features, self.network = features, network

    def forward(self, batch: Any) -> Tensor:
        return self.scores(self.features(torch.as_tensor(batch, dtype=torch.float32, device=self.network.device)))

    def scores(self, features: dict[str, Tensor]) -> Tensor:
        return self.network(**features).logits


class CtcSpotter(Classifier):
    """For each word, the log-odds that the transcript holds it."""

    def __init__(self, features: Features, network: Any, tokenizer: Any, words: Sequence[str]) -> None:
        super().__init__(features, network)
        vocabulary, boundary = tokenizer.get_vocab(), getattr(tokenizer, "word_delimiter_token", None)
        self.spellings = []
        for word in words:
            forms = [form for form in (word, word.upper(), word.lower()) if set(form) <= vocabulary.keys() - {boundary}]
            if boundary not in vocabulary or not word or not forms:
                raise EarmarkError(f"The model cannot spell {word!r}. Give one word, in the letters of its vocabulary.")
            self.spellings.append([vocabulary[letter] for letter in forms[0]])
        self.blank, self.boundary = tokenizer.pad_token_id, vocabulary[boundary]

    def scores(self, features: dict[str, Tensor]) -> Tensor:
        logits = super().scores(features).detach().cpu().double().numpy()
        columns = [word_log_odds(logits, each, blank=self.blank, boundary=self.boundary) for each in self.spellings]
        return torch.from_numpy(np.stack(columns, axis=1))


class PromptMatcher(Classifier):
    """CLAP's logits for each of the user's texts, which are encoded once."""

    prompts: Tensor

    def __init__(self, features: Features, network: Any, tokenizer: Any, prompts: Sequence[str]) -> None:
        super().__init__(features, network)
        with torch.no_grad():
            tokens = tokenizer(list(prompts), padding=True, return_tensors="pt")
            encoded = _direction(network.get_text_features(tokens["input_ids"], tokens["attention_mask"]))
            self.register_buffer("prompts", encoded * network.logit_scale_a.exp())

    def scores(self, features: dict[str, Tensor]) -> Tensor:
        return _direction(self.network.get_audio_features(**features)) @ self.prompts.T


def _direction(encoded: Any) -> Tensor:
    return nn.functional.normalize(encoded.pooler_output, dim=-1)
