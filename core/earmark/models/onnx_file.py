"""ONNX models that take a waveform. The file's metadata may hold `sample_rate`, `outputs` and `classes`."""

import json
import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from earmark.base.arrays import Waveform
from earmark.base.errors import EarmarkError, listing
from earmark.base.threads import in_threads
from earmark.models.opened import OpenedModel
from earmark.models.outputs import output_among

INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}
# In protobuf's wire format: the key "location" of a tensor's external data, and the length of its value.
EXTERNAL_DATA = re.compile(rb"\x0a\x08location\x12([\x80-\xff]?[\x00-\x7f])")


def open_onnx(path: Path, output_name: str | None) -> OpenedModel:
    session = _session(path)
    network = _Network(session, path, output_name)
    said = session.get_modelmeta().custom_metadata_map
    try:
        rate, classes = int(said.get("sample_rate", 0)), json.loads(said.get("classes", "null"))
    except ValueError as error:
        raise EarmarkError(f"{path}: its `sample_rate` must be a number and its `classes` a JSON list.") from error
    stated = {"sample_rate": rate or None, "outputs": said.get("outputs"), "classes": classes}
    on_gpu = session.get_providers()[0].startswith("CUDA")
    fn = network.run if on_gpu and network.rows is None else network.run_apart
    return OpenedModel(fn, stated | {"max_samples": network.samples, "pad": True}, [path, *_external_data(path)])


class _Network:
    """Feeds waveforms in the shape that the graph declares: (samples), or (batch, samples) with any axes of size 1."""

    def __init__(self, session: Any, path: Path, output_name: str | None) -> None:
        inputs = session.get_inputs()
        if len(inputs) != 1:
            names = listing(entry.name for entry in inputs)
            raise EarmarkError(f"{path} takes the inputs {names}, not one waveform. Wrap it in a Python function.")
        self.session, self.input = session, inputs[0]
        sizes = [size if isinstance(size, int) and size > 0 else None for size in self.input.shape]
        self.batched = len(sizes) > 1
        self.rows = sizes[0] if self.batched else 1
        of_clip = sizes[1:] if self.batched else sizes
        long_axes = [axis for axis, size in enumerate(of_clip) if size != 1]
        if not long_axes or any(of_clip[axis] for axis in long_axes[:-1]) or self.input.type not in INPUT_TYPES:
            raise self._not_waveforms(path)
        self.samples = of_clip[long_axes[-1]]
        self.clip_shape = [-1 if axis == long_axes[-1] else 1 for axis in range(len(of_clip))]
        if len(long_axes) > 1 and self.samples and self.samples <= 512:  # channels or bands, not samples
            raise self._not_waveforms(path)
        self.output = output_among([entry.name for entry in session.get_outputs()], output_name, str(path))

    def _not_waveforms(self, path: Path) -> EarmarkError:
        return EarmarkError(
            f"{path} takes {self.input.type} of shape {self.input.shape}, not waveforms of shape (batch, samples). "
            "Wrap it in a Python function that computes its features."
        )

    def run(self, batch: Waveform) -> np.ndarray:
        filled = batch if self.rows in (None, len(batch)) else np.resize(batch, (self.rows or 1, batch.shape[1]))
        shaped = filled.reshape(len(filled), *self.clip_shape) if self.batched else filled[0]
        feed = {self.input.name: shaped.astype(INPUT_TYPES[self.input.type], copy=False)}
        returned = np.asarray(self.session.run([self.output], feed)[0])
        if len(filled) == 1 and (not self.batched or returned.shape[:1] != (1,)):
            return returned[None]  # its first axis is the frames or the classes, not the batch
        return returned[: len(batch)]

    def run_apart(self, batch: Waveform) -> np.ndarray:
        """Each thread takes whole clips: onnxruntime's rounding would otherwise vary with batch size and threads."""
        size = self.rows or 1
        parts = [batch[first : first + size] for first in range(0, len(batch), size)]
        return np.concatenate(in_threads(self.run, parts))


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


def _external_data(path: Path) -> list[Path]:
    """The files beside the graph that hold its weights."""
    names = set()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as graph:
        for match in list(EXTERNAL_DATA.finditer(graph)):
            length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(match[1]))
            names.add(graph[match.end() : match.end() + length].decode(errors="replace"))
    return [path.parent / name for name in sorted(names) if (path.parent / name).is_file()]
