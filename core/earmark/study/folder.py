"""A study's folder. Finished clips go to parts/ one by one, and are gathered into the two tables at the end."""

import hashlib
import shutil
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from earmark.base import limits
from earmark.base.errors import EarmarkError
from earmark.base.storage import read_bytes, write_atomically
from earmark.scoring.assessment import METRICS
from earmark.study.plan import Plan
from earmark.study.worker import Row
from earmark.tasks.task_file import first_problem

SCORES = {
    "clip": pa.string(),
    **dict.fromkeys(("target", "predicted"), pa.int64()),
    **dict.fromkeys(("mask", "sampling", "surrogate"), pa.string()),
    "samples": pa.int64(),
    **dict.fromkeys(METRICS, pa.float64()),
}
CURVE = pa.list_(pa.float32())
ROW_GROUP = 5000


class Manifest(BaseModel):
    format: Literal[1] = 1
    earmark: str
    task: str
    model_digest: str
    model_fingerprint: tuple[float, ...]
    plan: Plan
    clips: dict[str, str]  # name -> digest of its audio, events and class
    failed: dict[str, str] = {}  # name -> reason
    finished: bool = False


def details_schema(plan: Plan) -> pa.Schema:
    return pa.schema(
        {
            **SCORES,
            **dict.fromkeys(("target_name", "predicted_name", "why_no_auc"), pa.string()),
            "recognised": pa.bool_(),
            **dict.fromkeys(("log_odds", "auc_random", "auc_loudness"), pa.float64()),
            **dict.fromkeys(("edges", "importance", "auc_by_length", "insertion"), CURVE),
            **{f"ff_curve_{mask}": CURVE for mask in plan.masks},
            **{f"ff_adapt_{mask}": pa.float64() for mask in plan.masks},
        }
    )


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_path, self.parts = path / "manifest.json", path / "parts"
        self.scores, self.details = path / "scores.parquet", path / "details.parquet"

    def lock(self) -> FileLock:
        return FileLock(self.path / ".lock", blocking=False)

    def running(self) -> bool:
        try:
            with self.lock():
                return False
        except Timeout:
            return True

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            raise EarmarkError(f"{self.path} holds no study: it has no manifest.json.")
        try:
            return Manifest.model_validate_json(read_bytes(self.manifest_path, limits.LABEL_BYTES))
        except ValidationError as error:
            problem = first_problem(error)
            raise EarmarkError(f"{self.manifest_path} is damaged, or from a newer Earmark: {problem}.") from error

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.manifest_path, manifest.model_dump_json(indent=1).encode())

    def write_part(self, clip: str, rows: list[Row], plan: Plan) -> None:
        name = hashlib.sha256(clip.encode()).hexdigest()[:24]
        _write_table(self.parts / f"{name}.parquet", pa.Table.from_pylist(rows, details_schema(plan)))

    def result_files(self) -> list[Path]:
        return [path for path in (self.details, *sorted(self.parts.glob("*.parquet"))) if path.is_file()]

    def finished_clips(self) -> set[str]:
        return {
            clip for path in self.result_files() for clip in read_table(path, ["clip"])["clip"].unique().to_pylist()
        }

    def gather(self, plan: Plan) -> None:
        """Safe to kill and to repeat: parts go only once both tables are whole."""
        tables, seen = [details_schema(plan).empty_table()], set[str]()
        for path in self.result_files():
            table = read_table(path).cast(tables[0].schema)
            if not (clips := set(table["clip"].unique().to_pylist())) & seen:
                tables.append(table)
                seen |= clips
        whole = pa.concat_tables(tables)
        # By sampling first, so that a page reads only the row groups that it shows.
        whole = whole.take(
            pc.sort_indices(whole, [(key, "ascending") for key in ("sampling", "mask", "surrogate", "clip")])
        )
        _write_table(self.details, whole)
        _write_table(self.scores, whole.select(list(SCORES)))
        shutil.rmtree(self.parts, ignore_errors=True)

    def clear(self) -> None:
        """The manifest goes last, so that results are never left without one."""
        for path in (*self.result_files(), self.scores, self.manifest_path):
            path.unlink(missing_ok=True)


def read_table(path: Path, columns: list[str] | None = None, where: pc.Expression | None = None) -> pa.Table:
    try:
        return pq.read_table(path, columns=columns, filters=where, page_checksum_verification=True)
    except (OSError, pa.ArrowException) as error:
        raise EarmarkError(f"{path} is missing or damaged. Delete it and run the study again to restore it.") from error


def _write_table(path: Path, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=ROW_GROUP, write_page_checksum=True)
    write_atomically(path, sink.getvalue())
