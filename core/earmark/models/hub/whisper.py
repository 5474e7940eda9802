"""Whisper as a detector of one word.

At each step of Whisper's likeliest transcript, the word has some chance to come next. The score is the log-odds that it
comes at any step. It is an estimate: that one transcript stands for all, and only the likeliest few steps count.
"""

import string
from typing import Any

import torch
from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache

from earmark.base.errors import EarmarkError
from earmark.models.hub.features import Features
from earmark.models.hub.heads import Classifier

CANDIDATES = 3  # pairs of a step and a spelling, chosen by the chance of their first token
TOKENS_A_SECOND, SPARE_TOKENS = 8, 8  # on silence Whisper may repeat itself for ever
ENDS_A_WORD = " " + string.punctuation.replace("'", "") + "…—–“”。、，！？"


class WhisperSpotter(Classifier):
    barred: Tensor
    ends_word: Tensor

    def __init__(self, features: Features, network: Any, tokenizer: Any, word: str) -> None:
        super().__init__(features, network)
        word, self.settings = word.strip(), network.generation_config
        if not word:
            raise EarmarkError("Give a word to spot.")
        forms = dict.fromkeys([word, word.lower(), word.capitalize(), word.upper()])
        self.spellings = [tokenizer.encode(f" {form}", add_special_tokens=False) for form in forms]
        self.end = tokenizer.eos_token_id
        texts = tokenizer.batch_decode([[token] for token in range(self.end)])
        tokens = torch.arange(network.config.vocab_size)
        suppressed = torch.tensor(self.settings.suppress_tokens or [], dtype=torch.long)
        self.register_buffer("barred", (tokens > self.end) | torch.isin(tokens, suppressed))
        ends_word = tokens == self.end
        ends_word[: self.end] = torch.tensor([text.startswith(tuple(ENDS_A_WORD)) for text in texts])
        self.register_buffer("ends_word", ends_word)

    def forward(self, batch: Any) -> Tensor:
        seconds = batch.shape[1] / self.features.extractor.sampling_rate
        room = self.network.config.max_target_positions - 8 - max(map(len, self.spellings))
        self.most_tokens = min(round(TOKENS_A_SECOND * seconds) + SPARE_TOKENS, room)
        return super().forward(batch)

    def scores(self, features: dict[str, Tensor]) -> Tensor:
        heard = self.network.get_encoder()(features["input_features"]).last_hidden_state
        cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        opening = self._opening(heard, cache)
        transcripts, openings = self._transcribe(heard, opening, cache)
        chances = torch.zeros(openings.shape, dtype=torch.float64)
        for clip, likeliest in enumerate(openings.flatten(1).topk(CANDIDATES, dim=1).indices.tolist()):
            for step, spelling in (divmod(index, len(self.spellings)) for index in likeliest):
                if torch.isfinite(openings[clip, step, spelling]):
                    before = transcripts[clip, : opening.shape[1] + step].tolist()
                    chances[clip, step, spelling] = self._chance(heard[clip, None], before, self.spellings[spelling])
        never = torch.log1p(-chances.sum(dim=2).clamp(1e-300, 1 - 1e-12)).sum(dim=1)
        return torch.log(-torch.expm1(never)) - never

    def _next_logits(self, heard: Tensor, new: Tensor, cache: Any) -> Tensor:
        """The cache gains the new tokens. It goes by position, since its keyword differs between versions."""
        states = self.network.get_decoder()(new, None, heard, cache, use_cache=True).last_hidden_state
        return self.network.get_output_embeddings()(states[:, -1])

    def _opening(self, heard: Tensor, cache: Any) -> Tensor:
        """The tokens that ask for a transcript in the language heard. The cache gains only the first."""
        settings = self.settings
        first = torch.full((len(heard), 1), settings.decoder_start_token_id, device=heard.device)
        logits, tokens = self._next_logits(heard, first, cache), [first]
        if getattr(settings, "is_multilingual", False):
            languages = torch.tensor(list(settings.lang_to_id.values()), device=heard.device)
            tokens.append(languages[logits[:, languages].argmax(dim=1, keepdim=True)])
            tokens.append(torch.full_like(first, settings.task_to_id["transcribe"]))
        return torch.cat([*tokens, torch.full_like(first, settings.no_timestamps_token_id)], dim=1)

    def _transcribe(self, heard: Tensor, tokens: Tensor, cache: Any) -> tuple[Tensor, Tensor]:
        """The tokens; and the log-probability of each spelling's first token, as (clips, steps, spellings)."""
        new, ended = tokens[:, 1:], torch.zeros(len(heard), dtype=torch.bool, device=heard.device)
        openings: list[Tensor] = []
        while not ended.all() and len(openings) < self.most_tokens:
            logs = self._log_probabilities(self._next_logits(heard, new, cache))
            firsts = logs[:, [spelling[0] for spelling in self.spellings]]
            openings.append(firsts.masked_fill(ended[:, None], -torch.inf))
            new = logs.argmax(dim=1, keepdim=True)
            tokens, ended = torch.cat([tokens, new], dim=1), ended | (new[:, 0] == self.end)
        padding = (0, 0, 0, CANDIDATES)  # so that even an empty transcript has enough entries
        return tokens, nn.functional.pad(torch.stack(openings, dim=1), padding, value=-torch.inf)

    def _chance(self, heard: Tensor, before: list[int], spelling: list[int]) -> Tensor:
        """That the spelling follows, and that the word ends there."""
        tokens = torch.tensor([before + spelling], device=heard.device)
        states = self.network.get_decoder()(tokens, encoder_hidden_states=heard, use_cache=False).last_hidden_state
        logs = self._log_probabilities(self.network.get_output_embeddings()(states[0, len(before) - 1 :]))
        return (logs[range(len(spelling)), spelling].sum() + logs[-1, self.ends_word].logsumexp(0)).cpu().double().exp()

    def _log_probabilities(self, logits: Tensor) -> Tensor:
        return logits.masked_fill(self.barred, -torch.inf).log_softmax(dim=-1)
