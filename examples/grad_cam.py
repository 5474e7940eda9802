"""Captum's Grad-CAM on a log-mel network. Its map says at which frequencies its rows lie.

earmark explain clip.wav --model grad_cam.py:model --explainer grad_cam.py:grad_cam --over time-frequency
"""

import torch
from captum.attr import LayerGradCam
from librosa import mel_frequencies
from librosa.filters import mel
from torch import nn

import earmark

RATE, FFT, HOP, BANDS = 16000, 512, 160, 64
HERTZ = mel_frequencies(BANDS + 2, fmax=RATE / 2)[1:-1]  # the middle of each band


class LogMelNetwork(nn.Module):
    """Stands in for your trained network: one filter finds level lines in the spectrogram, and one upright lines."""

    bands: torch.Tensor
    window: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("bands", torch.from_numpy(mel(sr=RATE, n_fft=FFT, n_mels=BANDS)))
        self.register_buffer("window", torch.hann_window(FFT))
        level_line = torch.tensor([-1.0, 0, 0, 0, 2, 0, 0, 0, -1])[:, None].expand(9, 9) / 18
        convolution = nn.Conv2d(1, 2, 9, padding="same", padding_mode="replicate")
        convolution.load_state_dict(
            {"weight": torch.stack([level_line, level_line.T])[:, None], "bias": torch.full((2,), -2.0)}
        )
        self.features = nn.Sequential(convolution, nn.ReLU())

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        power = torch.stft(batch, FFT, HOP, window=self.window, return_complex=True).abs() ** 2
        log_mel = torch.log(self.bands @ power + 1e-4)
        return self.features(log_mel[:, None]).sum(dim=(2, 3)) / 50 - 2


model = earmark.Model(LogMelNetwork().eval(), sample_rate=RATE, outputs="log-odds", classes=["whistle", "click"])


def class_map(model: earmark.Model, audio: object, target: int) -> tuple[torch.Tensor, object]:
    explainer = LayerGradCam(model.fn, model.fn.features)  # type: ignore[attr-defined]  # `fn` is the network itself
    return explainer.attribute(torch.as_tensor(audio)[None], target, relu_attributions=True), HERTZ


grad_cam = earmark.Explainer(class_map, name="Grad-CAM", signed=False)
