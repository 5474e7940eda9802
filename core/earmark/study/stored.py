"""Reading a finished study. It needs neither the model, the audio nor any explainer's code."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from earmark.base.arrays import Floats
from earmark.base.errors import EarmarkError, listing
from earmark.base.folders import data_folder, studies_folder
from earmark.methods.method import Method
from earmark.scoring.metrics import CURVE_PERCENTS, FF_ADAPT, FF_PERCENTS, STUDY_METRICS, ff_percent
from earmark.study.folder import StudyFolder
from earmark.study.plan import EVENT_LENGTHS
from earmark.study.tables import CONTROL_RANKING, OWN_MASK, SCORES, WHOLE, is_stored_twice, read_table

CLIP_COLUMNS = ["target", "target_name", "predicted_name", "recognised", "notes", "auc_random", "auc_loudness"]
NO_WHOLE_SOUNDS = "An earlier Earmark made some of this study, without scores over whole sounds. Run it anew for those."


def bundled_studies() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted((data_folder() / "studies").glob("*/manifest.json"))}


def load_study(study: str | Path) -> Study:
    """Open a finished study.

    Parameters
    ----------
    study : str or Path
        The study's folder or, where no such folder holds one, the name of a bundled study or of one that was
        started in the app.

    Returns
    -------
    Study
        Its ``scores`` are a DataFrame with a row for each clip and method, and its ``costs`` one with each method's
        mean queries and seconds for a clip. ``clips`` names the clips with results, and ``failed`` maps each clip
        where anything failed to the reason. ``over_whole_sounds()`` gives the same study with that step for all.

    Examples
    --------
    >>> study = earmark.load_study("drums")
    >>> len(study.clips), round(study.scores.groupby("method")["auc"].mean()["rf-noise-pooled"].item(), 2)
    (50, 0.85)
    """
    if isinstance(study, Path) or StudyFolder(Path(study)).manifest_path.exists():
        return Study(Path(study))
    if (studies_folder() / study).is_dir() and not Path(study).is_absolute():
        return Study(studies_folder() / study)
    return Study(bundled_studies().get(study, Path(study)))


def opened_study(study: Study | str | Path) -> Study:
    return study if isinstance(study, Study) else load_study(study)


class Study:
    def __init__(self, path: Path, *, whole_sounds: bool = False) -> None:
        self.folder, self.whole_sounds = StudyFolder(path), whole_sounds
        self.manifest = self.folder.manifest()
        if not self.manifest.finished:
            raise EarmarkError(f"The study in {path} is not finished. Run it again to resume it.")
        self.methods = self.manifest.plan.systems if whole_sounds else list(self.manifest.plan.methods)
        self.clips, self.failed = self.manifest.scored, self.manifest.failed

    @cached_property
    def systems(self) -> dict[str, Method]:
        """The methods to rank, by name."""
        return {method.name: method for method in self.manifest.plan.systems}

    @property
    def _of_systems(self) -> pc.Expression:
        return pc.field("key").isin([method.key for method in self.systems.values()])

    @cached_property
    def has_whole_sounds(self) -> bool:
        """Whether every system was also scored over whole sounds, on every clip. Before format 3, none was."""
        if self.manifest.format < 3:
            return False
        return not read_table(self.folder.details, [f"{WHOLE}why_no_auc"], self._of_systems).column(0).null_count

    def over_whole_sounds(self) -> Study:
        """The study as it is when all its systems and controls are averaged over whole sounds."""
        if not self.has_whole_sounds:
            raise EarmarkError(NO_WHOLE_SOUNDS)
        return Study(self.folder.path, whole_sounds=True)

    @cached_property
    def masks(self) -> list[str]:
        """Those that every system's FF was measured with. A method lacks any mask that was added after it."""
        masks = self.manifest.plan.masks
        if self.manifest.format == 1 or len(masks) == 1:
            return masks
        columns = ["key", *(f"ff_curve_{mask}" for mask in masks)]
        where = self._of_systems & pc.field("clip").isin(self.clips[:20])
        measured = read_table(self.folder.details, columns, where).to_pandas().groupby("key").count() > 0
        ranked = measured[measured.any(axis=1)]
        return [mask for mask in masks if ranked[f"ff_curve_{mask}"].all()]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """scores.parquet: a row for each clip and method."""
        if not self.whole_sounds:
            return read_table(self.folder.scores, list(SCORES)).to_pandas()
        return self._read(self.folder.details, list(SCORES), self._of_systems)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Each method's mean `queries` and `seconds` for a clip, by its id. Format 1 has neither."""
        table = read_table(self.folder.details, ["method", "queries", "seconds"]).to_pandas()
        return table.groupby("method").mean().astype(float)

    @cached_property
    def clip_facts(self) -> pd.DataFrame:
        """A row for each clip: its classes, and notes on its audio."""
        facts = self.details(self.methods[0], CLIP_COLUMNS)
        for method in self.methods[1:]:
            lacking = sorted(set(self.clips) - set(facts.index))
            if not lacking:
                break
            facts = pd.concat([facts, self.details(method, CLIP_COLUMNS, lacking)])
        return facts.sort_index()

    def details(self, method: Method, columns: Sequence[str], clips: Sequence[str] | None = None) -> pd.DataFrame:
        """Columns of details.parquet for one method, indexed by clip."""
        if method.key not in {known.key for known in self.methods}:
            raise EarmarkError(f"The study has no method {method.name!r}. It has {listing(self.systems)}.")
        if method.explainer:
            where = pc.field("key") == method.key
        else:
            where = pc.field("sampling") == method.sampling
            where &= (pc.field("mask") == method.mask) & (pc.field("surrogate") == method.surrogate)
        if clips is not None:
            where &= pc.field("clip").isin(list(clips))
        return self._read(self.folder.details, ["clip", *columns], where).set_index("clip")

    def _read(self, path: Path, columns: list[str], where: pc.Expression) -> pd.DataFrame:
        stored = [WHOLE + name if self.whole_sounds and is_stored_twice(name) else name for name in columns]
        return read_table(path, stored, where).rename_columns(columns).to_pandas()

    def metrics(self, method: Method, mask: str | None = None) -> pd.DataFrame:
        """Clips × STUDY_METRICS. With `mask`, FF hides with that mask rather than the method's own."""
        table = self.details(method, STUDY_METRICS)
        if mask and (mask != method.mask or method.is_default):
            table[[f"ff_{percent}" for percent in FF_PERCENTS]] = self.ff_curves(method, mask)[list(FF_PERCENTS)]
            table[FF_ADAPT] = self.details(method, [f"ff_adapt_{mask}"]).iloc[:, 0]
        return table

    def ff_curves(self, method: Method, mask: str | None = None) -> pd.DataFrame:
        """Clips × X, for X = 0, 1, … 100."""
        if mask not in (None, *self.masks):
            raise EarmarkError(f"The study has no scores under the mask {mask!r}. It has {listing(self.masks)}.")
        return _unpacked(self._under_mask(method, "ff_curve", mask), CURVE_PERCENTS)

    def classes_after(self, method: Method, ff: str, mask: str | None = None) -> pd.Series:
        """For each clip, the class that the model gives once this FF's segments are hidden. NaN in format 1."""
        if ff == FF_ADAPT:
            return self._under_mask(method, "class_adapt", mask).astype(float)
        return _unpacked(self._under_mask(method, "class_curve", mask), CURVE_PERCENTS)[ff_percent(ff)]

    def _under_mask(self, method: Method, column: str, mask: str | None) -> pd.Series:
        """Without `mask`, under the one that the method hid each clip with."""
        if mask or not method.is_default:
            return self.details(method, [f"{column}_{mask or method.mask}"]).iloc[:, 0]
        table = self.details(method, ["mask", f"{column}_{method.mask}", f"{column}_{OWN_MASK}"])
        return table.iloc[:, 1].astype(object).where(table["mask"] == method.mask, table.iloc[:, 2])

    def auc_by_length(self, method: Method) -> pd.DataFrame:
        """Clips × EVENT_LENGTHS."""
        return _unpacked(self.details(method, ["auc_by_length"]).iloc[:, 0], EVENT_LENGTHS)

    def control_scores(self, control: str, mask: str) -> pd.DataFrame:
        """Clips × METRICS, and their spreads. Format 1 has only AUC, and for the random control only one draw."""
        columns = [name for name in CONTROL_RANKING if name != "ff_curve"]
        if self.manifest.format == 1:
            aucs = self.clip_facts[[f"auc_{control}"]].set_axis(["auc"], axis=1)
            return aucs.reindex(columns=columns).astype(float)
        return self._control_rows(control, mask, columns)

    def control_curves(self, control: str, mask: str) -> pd.DataFrame:
        """Clips × X. NaN where it was not measured."""
        if self.manifest.format == 1:
            return pd.DataFrame(np.nan, self.clips, CURVE_PERCENTS)
        return _unpacked(self._control_rows(control, mask, ["ff_curve"])["ff_curve"], CURVE_PERCENTS)

    def _control_rows(self, control: str, mask: str, columns: list[str]) -> pd.DataFrame:
        where = (pc.field("control") == control) & (pc.field("mask") == mask)
        return self._read(self.folder.controls, ["clip", *columns], where).set_index("clip").reindex(self.clips)


def _unpacked(curves: pd.Series, places: Sequence[float]) -> pd.DataFrame:
    """A column of lists as a table, with NaN for a missing list."""
    missing: Floats = np.full(len(places), np.nan)
    rows = [curve if isinstance(curve, np.ndarray) else missing for curve in curves]
    return pd.DataFrame(np.array(rows, float).reshape(-1, len(places)), curves.index, list(places))
