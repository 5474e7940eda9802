"""A model's input features, computed on its own device.

transformers' extractors work clip by clip on the CPU, which would keep any GPU waiting. The four kinds here equal
theirs within rounding. Any other kind is left to its extractor.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import audio_utils

KALDI_WINDOW, KALDI_HOP, KALDI_SIZE, KALDI_EMPHASIS = 400, 160, 512, 0.97


class Features(nn.Module):
    """(batch, samples) -> the network's keyword arguments."""

    def __init__(self, extractor: Any) -> None:
        super().__init__()
        self.extractor = extractor
        self.heard_samples: int | None = getattr(extractor, "n_samples", None)

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        clips = list(batch.detach().cpu().numpy())
        features = self.extractor(clips, sampling_rate=self.extractor.sampling_rate, return_tensors="pt")
        return dict(features.to(batch.device))


class _Wav2Vec2(Features):
    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        if self.extractor.do_normalize:
            variance, mean = torch.var_mean(batch, dim=1, correction=0, keepdim=True)
            batch = (batch - mean) / torch.sqrt(variance + 1e-7)
        return {"input_values": batch}


class _Mels(Features):
    window: Tensor
    filters: Tensor

    def _keep(self, window: Tensor, filters: np.ndarray) -> None:
        self.register_buffer("window", window, persistent=False)
        self.register_buffer("filters", torch.tensor(filters, dtype=torch.float32), persistent=False)

    def _power(self, frames: Tensor, size: int | None = None) -> Tensor:
        """(batch, frames, samples) -> (batch, frames, bands)."""
        spectra = torch.fft.rfft(frames * self.window, size)
        return (spectra.real.square() + spectra.imag.square()) @ self.filters

    def _centred_frames(self, batch: Tensor, samples: int) -> Tensor:
        """Of the clips filled with silence to `samples`."""
        size, filled = len(self.window), nn.functional.pad(batch, (0, samples - batch.shape[1]))
        return nn.functional.pad(filled, (size // 2, size // 2), "reflect").unfold(1, size, self.extractor.hop_length)


class _Whisper(_Mels):
    def __init__(self, extractor: Any) -> None:
        super().__init__(extractor)
        self._keep(torch.hann_window(extractor.n_fft), extractor.mel_filters)

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        frames = self._centred_frames(batch, self.extractor.n_samples)[:, :-1]
        sounding = (batch.shape[1] + len(self.window)) // self.extractor.hop_length + 1  # the rest is silence
        power = self._power(frames[:, :sounding])
        levels = nn.functional.pad(power, (0, 0, 0, frames.shape[1] - power.shape[1])).clamp(min=1e-10).log10()
        levels = torch.maximum(levels, levels.amax(dim=(1, 2), keepdim=True) - 8)
        return {"input_features": (levels.transpose(1, 2) + 4) / 4}


class _Ast(_Mels):
    def __init__(self, extractor: Any) -> None:
        super().__init__(extractor)
        self.heard_samples = KALDI_WINDOW + KALDI_HOP * (extractor.max_length - 1)
        rate, bins = extractor.sampling_rate, KALDI_SIZE // 2 + 1
        filters = audio_utils.mel_filter_bank(
            bins, extractor.num_mel_bins, 20, rate // 2, rate, mel_scale="kaldi", triangularize_in_mel_space=True
        )
        self._keep(torch.hann_window(KALDI_WINDOW, periodic=False), filters)

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        frames = batch.unfold(1, KALDI_WINDOW, KALDI_HOP)
        frames = frames - frames.mean(dim=2, keepdim=True)
        frames = frames - KALDI_EMPHASIS * torch.cat([frames[..., :1], frames[..., :-1]], dim=2)
        levels = self._power(frames, KALDI_SIZE).clamp(min=torch.finfo(torch.float32).eps).log()
        levels = nn.functional.pad(levels, (0, 0, 0, self.extractor.max_length - levels.shape[1]))
        if self.extractor.do_normalize:
            levels = (levels - self.extractor.mean) / (2 * self.extractor.std)
        return {"input_values": levels}


class _Clap(_Mels):
    def __init__(self, extractor: Any) -> None:
        super().__init__(extractor)
        self.heard_samples, self.fuses = extractor.nb_max_samples, extractor.truncation == "fusion"
        filters = extractor.mel_filters if self.fuses else extractor.mel_filters_slaney
        self._keep(torch.hann_window(extractor.fft_window_size), filters)

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        samples = self.extractor.nb_max_samples
        whole_times = max(samples // batch.shape[1], 1)
        repeats = {"repeat": whole_times + 1, "repeatpad": whole_times}.get(self.extractor.padding, 1)
        levels = 10 * self._power(self._centred_frames(batch.repeat(1, repeats), samples)).clamp(min=1e-10).log10()
        # The extractor marks one clip of each batch as long, at random. A clip that comes alone is always that one.
        is_longer = torch.full((len(batch), 1), self.fuses, device=batch.device)
        return {"input_features": levels[:, None].expand(-1, 4 if self.fuses else 1, -1, -1), "is_longer": is_longer}


KINDS = {
    "Wav2Vec2FeatureExtractor": _Wav2Vec2,
    "WhisperFeatureExtractor": _Whisper,
    "ASTFeatureExtractor": _Ast,
    "ClapFeatureExtractor": _Clap,
}


def features_like(extractor: Any) -> Features:
    return KINDS.get(type(extractor).__name__, Features)(extractor)
