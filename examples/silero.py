"""Silero VAD, from `pip install silero-vad`: earmark explain clip.wav --model silero.py:model"""

import numpy as np
import torch
from silero_vad import load_silero_vad

import earmark

RATE = 16000
vad = load_silero_vad(onnx=True)  # its usual form is TorchScript, which PyTorch no longer loads


def speech_share(batch: np.ndarray) -> torch.Tensor:
    """Silero scores every 32 ms. Their mean is the chance that a random moment of the clip is speech."""
    return vad.audio_forward(torch.from_numpy(batch), RATE).mean(dim=1)


model = earmark.Model(speech_share, sample_rate=RATE, outputs="probabilities", classes=["speech"])
