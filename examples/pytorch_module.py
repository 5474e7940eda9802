"""A PyTorch module: earmark explain clip.wav --model pytorch_module.py:model"""

import numpy as np
import torch
from torch import nn

import earmark


class BassDetector(nn.Module):
    """Stands in for your trained network: it compares the energy below about 80 Hz with a fixed level."""

    def __init__(self) -> None:
        super().__init__()
        self.low_pass = nn.Sequential(nn.Unflatten(1, (1, -1)), nn.AvgPool1d(200, stride=40), nn.Dropout(0.2))

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        level = torch.log(self.low_pass(batch).square().mean(dim=(1, 2)) + 1e-7) + 9
        return torch.stack([-level, level], dim=1)


device = "cuda" if torch.cuda.is_available() else "cpu"
network = BassDetector().to(device).eval().requires_grad_(False)


def logits(batch: np.ndarray | torch.Tensor) -> torch.Tensor:
    """It also takes a tensor, so that an explainer can follow gradients through it."""
    return network(torch.as_tensor(batch, device=device))


model = earmark.Model(logits, sample_rate=16000, outputs="logits", classes=["no bass", "bass"])
