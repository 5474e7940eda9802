"""ONNX models that take a waveform. The file's metadata may hold `sample_rate`, `outputs` and `classes`."""

import json
import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from earmark.base.errors import EarmarkError
from earmark.models.graphs import Graph, check_one_input
from earmark.models.opened import OpenedModel
from earmark.models.outputs import output_among

INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}
# In protobuf's wire format: the key "location" of a tensor's external data, and the length of its value.
EXTERNAL_DATA = re.compile(rb"\x0a\x08location\x12([\x80-\xff]?[\x00-\x7f])")


def open_onnx(path: Path, output_name: str | None) -> OpenedModel:
    session = _session(path)
    graph = _OnnxGraph(session, path, output_name)
    said = session.get_modelmeta().custom_metadata_map
    try:
        rate, classes = int(said.get("sample_rate", 0)), json.loads(said.get("classes", "null"))
    except ValueError as error:
        raise EarmarkError(f"{path}: its `sample_rate` must be a number and its `classes` a JSON list.") from error
    stated = {"sample_rate": rate or None, "outputs": said.get("outputs"), "classes": classes}
    on_gpu = session.get_providers()[0].startswith("CUDA")
    fn = graph.run if on_gpu and graph.rows is None else graph.run_apart
    return OpenedModel(fn, stated | {"max_samples": graph.samples, "pad": True}, [path, *_external_data(path)])


class _OnnxGraph(Graph):
    def __init__(self, session: Any, path: Path, output_name: str | None) -> None:
        inputs = session.get_inputs()
        check_one_input(path, [entry.name for entry in inputs])
        super().__init__(path, inputs[0].shape, inputs[0].type, INPUT_TYPES.get(inputs[0].type))
        self._session, self._input = session, inputs[0].name
        self._output = output_among([entry.name for entry in session.get_outputs()], output_name, str(path))

    def compute(self, shaped: np.ndarray) -> np.ndarray:
        return np.asarray(self._session.run([self._output], {self._input: shaped})[0])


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
