"""The rate and the class names that a TFLite file may carry.

TensorFlow's metadata_schema.fbs describes them. LiteRT has no reader for it, so the few fields that we need are read
with the flatbuffers library.
"""

import struct
import zipfile
from pathlib import Path

from ai_edge_litert.schema_py_generated import Model as Graph
from flatbuffers import number_types
from flatbuffers.table import Table

from earmark.base.errors import EarmarkError

# Each field's place in its table.
SUBGRAPHS = 3  # of ModelMetadata
INPUTS, OUTPUTS = 2, 3  # of SubGraphMetadata
CONTENT, FILES = 3, 6  # of TensorMetadata
CONTENT_KIND, CONTENT_PROPERTIES = 0, 1  # of Content
SAMPLE_RATE = 0  # of AudioProperties
FILE_NAME, FILE_KIND = 0, 2  # of AssociatedFile

AUDIO_PROPERTIES, TENSOR_AXIS_LABELS = 4, 2  # the values of those two kinds


def read_metadata(path: Path, output: int) -> tuple[int | None, list[str] | None]:
    """The input's rate, and the class names of the output with that index; each None if the file does not say."""
    try:
        metadata = _metadata(path.read_bytes())
        subgraphs = _children(metadata, SUBGRAPHS) if metadata else []
        if not subgraphs:
            return None, None
        inputs, outputs = _children(subgraphs[0], INPUTS), _children(subgraphs[0], OUTPUTS)
        rate = _sample_rate(inputs[0]) if inputs else None
        return rate, _class_names(path, outputs[output]) if output < len(outputs) else None
    except (struct.error, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise EarmarkError(f"{path} has damaged metadata: {error}") from error


def _metadata(content: bytes) -> Table | None:
    graph = Graph.GetRootAs(content)
    for entry in map(graph.Metadata, range(graph.MetadataLength())):
        if entry.Name() == b"TFLITE_METADATA":
            buffer = graph.Buffers(entry.Buffer()).DataAsNumpy().tobytes()
            return Table(buffer, struct.unpack_from("<I", buffer)[0])
    return None


def _sample_rate(tensor: Table) -> int | None:
    content = _child(tensor, CONTENT)
    if content is None or content.GetSlot(_slot(CONTENT_KIND), 0, number_types.Uint8Flags) != AUDIO_PROPERTIES:
        return None
    audio = _child(content, CONTENT_PROPERTIES)
    return None if audio is None else audio.GetSlot(_slot(SAMPLE_RATE), 0, number_types.Uint32Flags) or None


def _class_names(path: Path, tensor: Table) -> list[str] | None:
    """They lie in a zip archive at the file's end. Of several lists, the first is the one to use."""
    for file in _children(tensor, FILES):
        if file.GetSlot(_slot(FILE_KIND), 0, number_types.Int8Flags) == TENSOR_AXIS_LABELS:
            name = file.String(file.Pos + file.Offset(_slot(FILE_NAME))).decode()
            return zipfile.Path(path, name).read_text("utf-8-sig").strip().splitlines()
    return None


def _slot(field: int) -> int:
    return 4 + 2 * field


def _child(table: Table, field: int) -> Table | None:
    offset = table.Offset(_slot(field))
    return Table(table.Bytes, table.Indirect(table.Pos + offset)) if offset else None


def _children(table: Table, field: int) -> list[Table]:
    offset = table.Offset(_slot(field))
    count = table.VectorLen(offset) if offset else 0
    return [Table(table.Bytes, table.Indirect(table.Vector(offset) + 4 * index)) for index in range(count)]
