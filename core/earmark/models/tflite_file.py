"""TensorFlow Lite models that take a waveform, such as BirdNET and YAMNet. Needs the `tflite` extra."""

import queue
from pathlib import Path
from typing import Any

import numpy as np

from earmark.base.errors import EarmarkError, missing_extra
from earmark.models.graphs import Graph, check_one_input
from earmark.models.opened import OpenedModel
from earmark.models.outputs import output_among


def open_tflite(path: Path, output_name: str | None, class_count: int | None) -> OpenedModel:
    graph = _TfliteGraph(path, output_name, class_count)
    from earmark.models.tflite_metadata import read_metadata  # only now, since it needs the extra too

    rate, classes = read_metadata(path, graph.output_place)
    stated = {"sample_rate": rate, "classes": classes, "max_samples": graph.samples, "pad": True}
    return OpenedModel(graph.run_apart, stated, [path])


class _TfliteGraph(Graph):
    """An interpreter serves one thread at a time, so there are as many as have ever run at once."""

    def __init__(self, path: Path, output_name: str | None, class_count: int | None) -> None:
        self._path, first = path, _interpreter(path)
        inputs, outputs = first.get_input_details(), {entry["name"]: entry for entry in first.get_output_details()}
        check_one_input(path, [entry["name"] for entry in inputs])
        self._input, dtype = inputs[0]["index"], inputs[0]["dtype"]
        is_float = np.issubdtype(dtype, np.floating)
        super().__init__(path, inputs[0]["shape_signature"].tolist(), dtype.__name__, dtype if is_float else None)
        # The converter calls all outputs "Identity", so only their width can tell scores from an embedding.
        fitting = [name for name, entry in outputs.items() if class_count in entry["shape_signature"][-1:]]
        if output_name is None and len(fitting) == 1:
            output_name = fitting[0]
        output_name = output_among(list(outputs), output_name, str(path))
        self._output, self.output_place = outputs[output_name], list(outputs).index(output_name)
        self._idle: queue.SimpleQueue[tuple[Any, tuple[int, ...] | None]] = queue.SimpleQueue()
        self._idle.put((first, None))  # each with the shape that it is set up for

    def compute(self, shaped: np.ndarray) -> np.ndarray:
        try:
            interpreter, shape = self._idle.get_nowait()
        except queue.Empty:
            interpreter, shape = _interpreter(self._path), None
        if shape != shaped.shape:
            interpreter.resize_tensor_input(self._input, shaped.shape)
            interpreter.allocate_tensors()
        interpreter.set_tensor(self._input, shaped)
        interpreter.invoke()
        returned = interpreter.get_tensor(self._output["index"])
        self._idle.put((interpreter, shaped.shape))
        scale, zero = self._output["quantization"]
        return scale * (returned.astype(float) - zero) if scale else returned


def _interpreter(path: Path) -> Any:
    try:
        from ai_edge_litert.interpreter import Interpreter
    except ImportError as error:
        raise missing_extra("A .tflite model", "tflite") from error
    try:
        return Interpreter(str(path), num_threads=1)
    except (ValueError, RuntimeError) as error:
        raise EarmarkError(f"Cannot load {path} as a TFLite model: {error}") from error
