"""A study's folder.

A run writes only to parts/, one file for each finished job, and gathers those into the tables at its end. Until then
the study that the folder held stays whole, and can be opened.
"""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from earmark.base.errors import EarmarkError, listing
from earmark.study.manifest import Manifest, is_manifest, read_manifest, write_manifest
from earmark.study.plan import Plan
from earmark.study.tables import CONTROLS, SCORES, Row, details_schema, read_table, write_table

Pair = tuple[str, str]  # a clip, with a method's key or the controls' mask


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_path, self.parts = path / "manifest.json", path / "parts"
        self.scores, self.details, self.controls = (path / f"{n}.parquet" for n in ("scores", "details", "controls"))
        self._run_manifest_path, self.control_parts = self.parts / "manifest.json", self.parts / "controls"

    def lock(self) -> FileLock:
        return FileLock(self.path / ".lock", blocking=False)

    def running(self) -> bool:
        try:
            with self.lock():
                return False
        except Timeout:
            return True

    def check_is_ours(self) -> None:
        """Refuse a folder where a run would replace files that Earmark did not write."""
        if self.manifest_path.exists():
            foreign = [] if is_manifest(self.manifest_path) else [self.manifest_path]
        else:
            foreign = [path for path in (self.scores, self.details, self.controls, self.parts) if path.exists()]
        if foreign:
            names = listing(path.name for path in foreign)
            raise EarmarkError(f"{self.path} holds {names}, but no Earmark study. Choose another folder.")

    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            raise EarmarkError(f"{self.path} holds no study: it has no manifest.json.")
        return read_manifest(self.manifest_path)

    def run_manifest(self) -> Manifest | None:
        """Of the run that is under way, or was stopped."""
        return read_manifest(self._run_manifest_path) if self._run_manifest_path.is_file() else None

    def begin(self, manifest: Manifest, *, keep_parts: bool) -> None:
        if not keep_parts:
            shutil.rmtree(self.parts, ignore_errors=True)
        if not self.holds_results():
            write_manifest(self.manifest_path, manifest)
        write_manifest(self._run_manifest_path, manifest)

    def holds_results(self) -> bool:
        return bool(self.result_files(tables=True, parts=True))

    def result_files(self, *, tables: bool, parts: bool, controls: bool = False) -> list[Path]:
        table, folder = (self.controls, self.control_parts) if controls else (self.details, self.parts)
        files = [table] if tables and table.is_file() else []
        return files + sorted(folder.glob("*.parquet") if parts else [])

    def write_part(self, rows: list[Row], controls: list[Row], plan: Plan) -> None:
        for folder, table, column in (
            (self.control_parts, pa.Table.from_pylist(controls, CONTROLS), "mask"),
            (self.parts, pa.Table.from_pylist(rows, details_schema(plan.masks)), "key"),
        ):
            if len(table):
                name = f"{_short_digest(table['clip'][0].as_py())}-{_short_digest(table[column].to_pylist())}"
                write_table(folder / f"{name}.parquet", table)

    def clips_with_parts(self) -> int:
        return len({path.stem.partition("-")[0] for path in self.parts.glob("*.parquet")})

    def finish(self, manifest: Manifest) -> None:
        """Gather the parts. This is safe to kill and to repeat, since they go only once all else is written."""
        old = not manifest.replaces
        details = _joined(self.result_files(tables=old, parts=True), details_schema(manifest.plan.masks), "key")
        controls = _joined(self.result_files(tables=old, parts=True, controls=True), CONTROLS, "mask")
        keys = set(details["key"].unique().to_pylist())
        methods = [method for method in manifest.plan.methods if method.key in keys or not keys]
        places = pc.index_in(details["key"], pa.array([method.key for method in methods]))
        ids = pa.array([method.id for method in methods]).take(places)
        details = details.set_column(details.column_names.index("method"), "method", ids)
        # By sampling first, so that a page reads only the row groups that it shows.
        details = details.sort_by([(key, "ascending") for key in ("sampling", "mask", "surrogate", "key", "clip")])
        if manifest.replaces:
            write_manifest(self.manifest_path, manifest)  # unfinished, while the tables are of two studies
        write_table(self.details, details)
        write_table(self.scores, details.select(list(SCORES)))
        write_table(self.controls, controls.sort_by([(key, "ascending") for key in ("mask", "control", "clip")]))
        plan, scored = Plan(methods=tuple(methods), seed=manifest.plan.seed), details["clip"].unique().to_pylist()
        final = {"plan": plan, "scored": sorted(scored), "finished": True, "replaces": False}
        write_manifest(self.manifest_path, manifest.model_copy(update=final))
        self._run_manifest_path.unlink(missing_ok=True)
        shutil.rmtree(self.parts, ignore_errors=True)


def pairs_in(files: Iterable[Path], column: str) -> set[Pair]:
    return {pair for path in files for pair in _pairs(read_table(path, ["clip", column]), column)}


def _pairs(table: pa.Table, column: str) -> set[Pair]:
    return set(zip(table["clip"].to_pylist(), table[column].to_pylist(), strict=True))


def _joined(files: list[Path], schema: pa.Schema, column: str) -> pa.Table:
    """A part that an interrupted run has gathered already is left out."""
    tables, seen = [schema.empty_table()], set[Pair]()
    for table in map(read_table, files):
        pairs = _pairs(table, column)
        if not pairs & seen:
            tables.append(table)
            seen |= pairs
    return pa.concat_tables(tables, promote_options="permissive")


def _short_digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
