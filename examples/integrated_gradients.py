"""Captum's Integrated Gradients on a PyTorch model, ranked beside the default: python integrated_gradients.py"""

from pathlib import Path

import torch
from captum.attr import IntegratedGradients

import earmark


def gradients(model: earmark.Model, audio: object, target: int) -> torch.Tensor:
    def log_odds(batch: torch.Tensor) -> torch.Tensor:
        logits = model.fn(batch)  # type: ignore[arg-type]  # the module itself, which takes tensors
        return logits[:, target] - logits[:, torch.arange(logits.shape[1]) != target].logsumexp(dim=1)

    return IntegratedGradients(log_odds).attribute(torch.as_tensor(audio)[None], n_steps=32)


ig = earmark.Explainer(gradients, name="Integrated Gradients", signed=True)

if __name__ == "__main__":
    study = earmark.run_study(Path(__file__).with_name("bass.toml"), "runs/ig", paper=False, explainers=[ig])
    print(study.scores.groupby("method")[["auc", "ff_20", "queries"]].mean())
