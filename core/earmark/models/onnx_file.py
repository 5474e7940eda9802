"""ONNX models that take a waveform. The file's metadata may hold `sample_rate`, `outputs` and `classes`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError, listing
from earmark.base.threads import in_threads
from earmark.models.source import Source

INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}


def open_onnx(path: Path) -> Source:
    session = _session(path)
    inputs = session.get_inputs()
    if len(inputs) != 1:
        names = listing(entry.name for entry in inputs)
        raise EarmarkError(f"{path} takes the inputs {names}, not one waveform. Wrap it in a Python function.")
    name, shape = inputs[0].name, inputs[0].shape
    fixed = [size if isinstance(size, int) and size > 0 else None for size in shape]
    if not fixed or any(size not in (1, None) for size in fixed[1:-1]) or inputs[0].type not in INPUT_TYPES:
        raise EarmarkError(
            f"{path} takes {inputs[0].type} of shape {shape}, not waveforms of shape (batch, samples). "
            "Wrap it in a Python function that computes its features."
        )
    rows, dtype = fixed[0] if len(fixed) > 1 else 1, INPUT_TYPES[inputs[0].type]
    outputs = [entry.name for entry in session.get_outputs()]
    scores = [entry for entry in outputs if len(outputs) == 1 or entry.lower() in ("logits", "scores", "probabilities")]
    if len(scores) != 1:
        raise EarmarkError(f"{path} has the outputs {listing(outputs)}. Wrap it in a Python function that picks one.")

    def run(batch: Waveform) -> Any:
        filled = np.resize(batch, (rows, batch.shape[1])) if rows and rows != len(batch) else batch
        shaped = filled.reshape(len(filled), *[1] * (len(fixed) - 2), -1) if len(fixed) > 1 else filled[0]
        returned = session.run(scores, {name: shaped.astype(dtype, copy=False)})[0]
        return (returned if returned.ndim == 2 else returned.reshape(len(filled), -1))[: len(batch)]

    def run_apart(batch: Waveform) -> Any:
        """Each thread takes whole clips: onnxruntime's rounding would otherwise vary with batch size and threads."""
        size = rows or 1
        return np.concatenate(in_threads(run, [batch[first : first + size] for first in range(0, len(batch), size)]))

    fn = run if session.get_providers()[0].startswith("CUDA") and not rows else run_apart
    said = session.get_modelmeta().custom_metadata_map
    try:
        rate, classes = int(said.get("sample_rate", 0)), json.loads(said.get("classes", "null"))
    except ValueError as error:
        raise EarmarkError(f"{path}: its `sample_rate` must be a number and its `classes` a JSON list.") from error
    about = {"sample_rate": rate or None, "outputs": said.get("outputs"), "classes": classes}
    return Source(fn, about | {"max_samples": fixed[-1], "pad": True}, [path])


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # its errors reach the user as exceptions
    options.enable_mem_pattern = False  # it would keep a plan for every clip length
    providers = [name for name in onnxruntime.get_available_providers() if name.startswith(("CUDA", "CPU"))]
    try:
        return onnxruntime.InferenceSession(path, options, providers=providers)
    except Exception as error:  # onnxruntime's errors share no base class
        raise EarmarkError(f"Cannot load {path} as an ONNX model: {error}") from error
