"""shap's KernelExplainer and Captum's KernelShap and Occlusion, each used as its documentation shows."""

import warnings
from collections.abc import Callable

import numpy as np
import shap
import torch
from captum.attr import KernelShap, Occlusion
from numpy.lib.stride_tricks import sliding_window_view

from earmark.base.arrays import Flags, Floats, Waveform
from earmark.explaining.queries import usual_batch_size
from earmark.reading.clip import Clip

Score = Callable[[Waveform], np.ndarray]  # (batch, samples) -> (batch,)
OCCLUSION_WINDOW = (2, 3)  # rows and segments
Masking = Callable[[Flags], Waveform]


def numpy_masking(clip: Clip, mask: str) -> Masking:
    """shap has no audio mask. This is a careful user's: vectorised, with noise sliced from one pool."""
    rng, rows, level, mean = np.random.default_rng(0), clip.rows(), clip.audio.std(), clip.audio.mean()
    pool = sliding_window_view(rng.standard_normal(2**17, dtype=np.float32), clip.segment_samples)

    def masked(patterns: Flags) -> Waveform:
        batch, hidden = np.repeat(rows[None], len(patterns), axis=0), int((~patterns).sum())
        if mask == "zeros":
            batch[~patterns] = 0
        else:
            noise = pool[rng.integers(len(pool), size=hidden)]
            noise *= level * rng.uniform(0.1, 1, (hidden, 1)).astype(np.float32)
            noise += mean
            batch[~patterns] = noise
        return batch.reshape(len(patterns), -1)[:, : len(clip.audio)]

    return masked


def with_shap(score: Score, clip: Clip, masking: Masking, samples: int) -> Floats:
    def value(coalitions: Floats) -> Floats:
        firsts = range(0, len(coalitions), size := usual_batch_size(clip))
        return np.concatenate([np.array(score(masking(coalitions[first : first + size] > 0))) for first in firsts])

    np.random.seed(0)  # shap draws from NumPy's global state
    explainer = shap.KernelExplainer(value, np.zeros((1, clip.segments)))
    with warnings.catch_warnings(action="ignore"):
        return explainer.shap_values(np.ones(clip.segments), nsamples=samples, l1_reg=False, silent=True)


def with_captum(score: Score, clip: Clip, mask: str, samples: int) -> Floats:
    """Captum takes one fixed baseline, so its noise is drawn once, not for each query."""
    torch.manual_seed(0)
    baseline = numpy_masking(clip, mask)(np.zeros((1, clip.segments), bool))
    with warnings.catch_warnings(action="ignore"):
        found = KernelShap(lambda batch: torch.tensor(score(batch.numpy()))).attribute(
            torch.from_numpy(clip.audio[None]),
            baselines=torch.from_numpy(baseline),
            feature_mask=(torch.arange(len(clip.audio)) // clip.segment_samples)[None],
            n_samples=samples,
            perturbations_per_eval=usual_batch_size(clip),
            return_input_shape=False,
        )
    return found[0].double().numpy()


def on_patterns(peer: str, value: Callable[[Flags], Floats], shape: tuple[int, ...], samples: int) -> Floats:
    """A peer's importances, when it is lent Earmark's masker and model: `value` scores (queries, features) patterns."""
    features, ones = int(np.prod(shape)), torch.ones(1, *shape)
    np.random.seed(0)
    torch.manual_seed(0)

    def forward(kept: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(value(kept.flatten(1).numpy() > 0.5))

    with warnings.catch_warnings(action="ignore"):
        if peer == "shap":
            explainer = shap.KernelExplainer(lambda kept: value(kept > 0.5), np.zeros((1, features)))
            found = explainer.shap_values(np.ones(features), nsamples=samples, l1_reg=False, silent=True)
        elif peer == "Captum KernelShap":
            found = KernelShap(forward).attribute(ones, n_samples=samples, perturbations_per_eval=32)
        else:
            found = Occlusion(forward).attribute(ones, OCCLUSION_WINDOW[-len(shape) :], perturbations_per_eval=32)
    return np.asarray(found, float).reshape(shape)
