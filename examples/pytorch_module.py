"""A PyTorch module: earmark explain clip.wav --model pytorch_module.py:model"""

import numpy as np
import torch
from torch import nn

import earmark

torch.manual_seed(0)
network = nn.Sequential(
    nn.Unflatten(1, (1, -1)),
    nn.Conv1d(1, 16, kernel_size=400, stride=160),
    nn.ReLU(),
    nn.Dropout(0.2),
    nn.AdaptiveAvgPool1d(1),
    nn.Flatten(),
    nn.Linear(16, 3),
)
# These weights are random. Load yours: network.load_state_dict(torch.load(Path(__file__).with_name("weights.pt")))
device = "cuda" if torch.cuda.is_available() else "cpu"
network.to(device).eval()


@torch.inference_mode()
def logits(batch: np.ndarray) -> torch.Tensor:
    return network(torch.from_numpy(batch).to(device))


model = earmark.Model(logits, sample_rate=16000, outputs="logits", classes=["dog", "cat", "bird"])
