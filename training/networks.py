"""The bundled networks: a fixed filter bank on the waveform, a stack of convolutions, and a pooling head."""

import numpy as np
import torch
from torch import Tensor, nn

from earmark.base.arrays import Floats
from earmark.tasks.drums.synthesizer import SAMPLE_RATE

HOP = 256
LOW_HERTZ, LOW_FRAMES, LOW_RANK = np.geomspace(32, 400, 18), 4, 20
HIGH_HERTZ = np.geomspace(450, 7400, 30)
BANDS = len(LOW_HERTZ) + len(HIGH_HERTZ)


def _tuned_pairs(hertz: Floats, window: Floats) -> Floats:
    phase = 2 * np.pi * hertz[:, None] * np.arange(len(window)) / SAMPLE_RATE
    return np.concatenate([np.cos(phase), np.sin(phase)]) * window / window.sum()


class FilterBank(nn.Module):
    """Log energy in 48 bands, every 16 ms.

    Telling a kick from a tom takes long windows at low pitches. Those filters span few dimensions of a frame, so one
    small matrix product serves all bands, at about a tenth of the arithmetic of a full Fourier basis.
    """

    projection: Tensor
    low_filters: Tensor

    def __init__(self) -> None:
        super().__init__()
        low = _tuned_pairs(LOW_HERTZ, np.hanning(LOW_FRAMES * HOP)).reshape(-1, LOW_FRAMES, HOP)
        basis = np.linalg.svd(low.reshape(-1, HOP))[2][:LOW_RANK]
        high = _tuned_pairs(HIGH_HERTZ, np.sqrt(np.hanning(HOP)))
        self.register_buffer("projection", torch.tensor(np.concatenate([basis, high]).T, dtype=torch.float32))
        self.register_buffer("low_filters", torch.tensor((low @ basis.T).transpose(0, 2, 1), dtype=torch.float32))

    def forward(self, audio: Tensor) -> Tensor:
        padded = nn.functional.pad(audio, (0, HOP - audio.shape[1] % HOP))
        projected = (padded.reshape(audio.shape[0], -1, HOP) @ self.projection).transpose(1, 2)
        low = nn.functional.conv1d(nn.functional.pad(projected[:, :LOW_RANK], (2, 1)), self.low_filters)
        squares = [(pairs * pairs).chunk(2, dim=1) for pairs in (low, projected[:, LOW_RANK:])]
        return torch.log(torch.cat([cosine + sine for cosine, sine in squares], dim=1) * 1e8 + 1) / 8


def _frame_scores(outputs: int, dropout: float = 0.0) -> nn.Sequential:
    """Scores every 64 ms, each from about half a second of sound."""
    layers: list[nn.Module] = [FilterBank()]
    for inputs, kernel, stride, dilation in ((BANDS, 5, 2, 1), (64, 3, 2, 1), (64, 3, 1, 1), (64, 3, 1, 2)):
        convolution = nn.Conv1d(inputs, 64, kernel, stride, dilation * (kernel // 2), dilation, bias=False)
        layers += [convolution, nn.BatchNorm1d(64), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Conv1d(64, outputs, 1))


class Counter(nn.Module):
    """Adds up soft detections; a count's logit falls with its squared distance from that sum."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.frames = _frame_scores(1)
        self.classes = classes
        self.log_sharpness = nn.Parameter(torch.tensor(-0.5))

    def forward(self, audio: Tensor) -> Tensor:
        total = torch.sigmoid(self.frames(audio) - 3.5).sum(dim=2)
        return -self.log_sharpness.exp() * (total - torch.arange(self.classes)) ** 2


class Detector(nn.Module):
    """Each class's logit is a soft maximum of its scores over time."""

    def __init__(self, classes: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.frames = _frame_scores(classes, dropout)

    def forward(self, audio: Tensor) -> Tensor:
        return torch.logsumexp(self.frames(audio), dim=2) - 4
