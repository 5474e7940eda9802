"""The columns of a study's tables, and reading and writing them as Parquet. docs/formats.md describes each."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from earmark.base.errors import EarmarkError
from earmark.base.storage import write_atomically
from earmark.scoring.metrics import LABEL_FREE, METRICS, SHARE, STUDY_METRICS

Row = dict[str, Any]
CURVE, CLASS_CURVE = pa.list_(pa.float32()), pa.list_(pa.int32())
ROW_GROUP = 5000

SCORES = {
    "clip": pa.string(),
    **dict.fromkeys(("target", "predicted"), pa.int64()),
    **dict.fromkeys(("mask", "sampling", "surrogate"), pa.string()),
    "samples": pa.int64(),
    **dict.fromkeys(METRICS, pa.float64()),
    "method": pa.string(),
    "queries": pa.int64(),
    **dict.fromkeys((SHARE, *LABEL_FREE), pa.float64()),
}
# These are stored twice: for the ranking as it is and, with a prefix, over whole sounds.
WHOLE = "whole_"
OWN_MASK = "own"  # in place of a mask's name, for the clips where the default had to choose another
RANKING = {
    **dict.fromkeys(STUDY_METRICS, pa.float64()),
    "why_no_auc": pa.string(),
    **dict.fromkeys(("importance", "auc_by_length"), CURVE),
}
RANKING_FOR_A_MASK = {
    "ff_curve": CURVE,
    "ff_adapt": pa.float64(),
    "class_curve": CLASS_CURVE,
    "class_adapt": pa.int32(),
}
CONTROL_RANKING = {
    **dict.fromkeys(STUDY_METRICS, pa.float64()),
    **dict.fromkeys((f"spread_{metric}" for metric in METRICS), pa.float64()),
    "ff_curve": CURVE,
}


def of_whole_sounds(columns: Row) -> Row:
    return {WHOLE + name: value for name, value in columns.items()}


def is_stored_twice(column: str) -> bool:
    return column in RANKING or column in CONTROL_RANKING or column.startswith(tuple(RANKING_FOR_A_MASK))


CONTROLS = pa.schema(
    dict.fromkeys(("clip", "control", "mask"), pa.string()) | CONTROL_RANKING | of_whole_sounds(CONTROL_RANKING)
)


def details_schema(masks: Sequence[str]) -> pa.Schema:
    ranking = RANKING | {
        f"{name}_{mask}": kind for mask in (*masks, OWN_MASK) for name, kind in RANKING_FOR_A_MASK.items()
    }
    columns = {
        **SCORES,
        **dict.fromkeys(("key", "target_name", "predicted_name", "why_no_steadiness", "notes"), pa.string()),
        "recognised": pa.bool_(),
        **dict.fromkeys(("seconds", "log_odds", "auc_random", "auc_loudness"), pa.float64()),
        **dict.fromkeys(("edges", "hertz"), CURVE),
    }
    return pa.schema(columns | ranking | of_whole_sounds(ranking))


def read_table(path: Path, columns: Sequence[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
    """Columns that the file lacks are null, except that a format 1 file's `method` and `key` are made up."""
    try:
        with path.open("rb") as file:
            stored = pq.read_schema(file).names
            wanted = stored if columns is None else [name for name in columns if name in stored]
            from_parts = "mask" in stored and not {"method", "control"} & set(stored)
            if from_parts:
                wanted = list(dict.fromkeys([*wanted, "mask", "sampling", "surrogate"]))
            table = pq.read_table(file, columns=wanted, filters=where, page_checksum_verification=True)
    except (OSError, pa.ArrowException) as error:
        raise EarmarkError(f"{path} is missing or damaged. Delete it and run the study again to restore it.") from error
    if from_parts:
        ids = pc.binary_join_element_wise(table["surrogate"], table["mask"], table["sampling"], "-")
        table = table.append_column("method", ids).append_column("key", ids)
    if columns is None:
        return table
    absent = pa.nulls(len(table), pa.float64())
    return pa.table({name: table[name] if name in table.column_names else absent for name in columns})


def write_table(path: Path, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=ROW_GROUP, write_page_checksum=True)
    write_atomically(path, sink.getvalue())
