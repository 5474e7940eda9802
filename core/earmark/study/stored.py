"""Reading a finished study."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from earmark.base.arrays import Floats
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder
from earmark.methods.method import Method
from earmark.methods.samplings import parse_cell
from earmark.scoring.assessment import CURVE_PERCENTS, METRICS
from earmark.scoring.metrics import FF_PERCENTS
from earmark.study.folder import SCORES, StudyFolder, read_table
from earmark.study.plan import EVENT_LENGTHS

CLIP_COLUMNS = ["target_name", "predicted_name", "recognised", "auc_random", "auc_loudness"]


def bundled_studies() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted((data_folder() / "studies").glob("*/manifest.json"))}


def load_study(study: str | Path) -> "Study":
    """Open a study's folder or, where no such folder holds one, a bundled study by its name."""
    own = StudyFolder(Path(study)).manifest_path.exists() or isinstance(study, Path)
    return Study(Path(study) if own else bundled_studies().get(str(study), Path(study)))


class Study:
    def __init__(self, path: Path) -> None:
        self.folder = StudyFolder(path)
        self.manifest = self.folder.manifest()
        if not self.manifest.finished:
            raise EarmarkError(f"The study in {path} is not finished. Run it again to resume it.")
        self.methods, self.masks = list(self.manifest.plan.methods), self.manifest.plan.masks
        self.failed = self.manifest.failed
        self.clips = sorted(self.manifest.clips.keys() - self.failed.keys())

    @cached_property
    def systems(self) -> dict[str, Method]:
        """The methods to rank, by name: all but the grid's single cells, unless there is nothing else."""
        pooled = [method for method in self.methods if not parse_cell(method.sampling)]
        beyond_default = any(method.name != "Default" for method in pooled)
        return {method.name: method for method in (pooled if beyond_default else self.methods)}

    @cached_property
    def scores(self) -> pd.DataFrame:
        """scores.parquet: a row for each clip and method."""
        return read_table(self.folder.scores, list(SCORES)).to_pandas()

    @cached_property
    def clip_facts(self) -> pd.DataFrame:
        """A row for each clip: its classes, and the controls' AUCs."""
        return self.details(self.methods[0], CLIP_COLUMNS)

    def details(self, method: Method, columns: Sequence[str], clips: Sequence[str] | None = None) -> pd.DataFrame:
        """Columns of details.parquet for one method, indexed by clip."""
        if replace(method, samples=None) not in {replace(known, samples=None) for known in self.methods}:
            raise EarmarkError(f"The study has no method {method.name!r}. It has {listing(self.systems)}.")
        where = pc.field("sampling") == method.sampling
        where &= (pc.field("mask") == method.mask) & (pc.field("surrogate") == method.surrogate)
        if clips is not None:
            where &= pc.field("clip").isin(list(clips))
        return read_table(self.folder.details, ["clip", *columns], where).to_pandas().set_index("clip")

    def metrics(self, method: Method, mask: str | None = None) -> pd.DataFrame:
        """Clips × METRICS. With `mask`, FF hides with that mask rather than the method's own."""
        table = self.details(method, METRICS)
        if mask not in (None, method.mask):
            table[[f"ff_{percent}" for percent in FF_PERCENTS]] = self.ff_curves(method, mask)[:, FF_PERCENTS]
            table["ff_adapt"] = self.details(method, [f"ff_adapt_{mask}"]).iloc[:, 0]
        return table

    def ff_curves(self, method: Method, mask: str | None = None) -> Floats:
        """(clips, 101): FF at X = 0, 1, … 100."""
        if mask not in (None, *self.masks):
            raise EarmarkError(f"The study has no scores under the mask {mask!r}. It has {listing(self.masks)}.")
        return self._curves(method, f"ff_curve_{mask or method.mask}", len(CURVE_PERCENTS))

    def auc_by_length(self, method: Method) -> Floats:
        """(clips, EVENT_LENGTHS)."""
        return self._curves(method, "auc_by_length", len(EVENT_LENGTHS))

    def _curves(self, method: Method, column: str, length: int) -> Floats:
        curves = [np.full(length, np.nan) if row is None else row for row in self.details(method, [column])[column]]
        return np.array(curves, float).reshape(-1, length)
