"""A PyTorch module: earmark explain clip.wav --model pytorch_module.py:model"""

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
model = earmark.Model(
    BassDetector().to(device).eval(), sample_rate=16000, outputs="logits", classes=["no bass", "bass"]
)
