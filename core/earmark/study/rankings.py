"""How AUC and each FF rank a study's systems, beside the controls."""

from functools import cached_property

import numpy as np
import pandas as pd

from earmark.base.arrays import rank_correlation
from earmark.reading.tiling import TIME
from earmark.scoring.formatting import CONTROL_NAMES, control_title
from earmark.scoring.metrics import ALL_METRICS, FF_METRICS, LOCATING, METRICS, ff_percent
from earmark.study.bootstrap import Comparison, compare
from earmark.study.stored import Study


class Rankings:
    """Tables here have the systems' and controls' names as rows. With `mask`, every FF hides with that one mask."""

    def __init__(self, study: Study, mask: str | None = None) -> None:
        self.study, self.mask = study, mask
        self.metrics = METRICS if study.manifest.over == TIME else ALL_METRICS
        self.by_system = {
            name: study.metrics(method, mask)[list(self.metrics)] for name, method in study.systems.items()
        }
        self.masks = [mask] if mask else sorted({method.mask for method in study.systems.values()})
        self._comparisons: dict[str, Comparison] = {}
        self._summaries: dict[str, pd.DataFrame] = {}
        self.means = pd.DataFrame({name: table.mean() for name, table in self.by_system.items()}, dtype=float).T
        self.defined = [metric for metric in self.metrics if self.means[metric].notna().any()]

    def controls(self, metric: str) -> dict[str, tuple[str, str]]:
        """Each control's kind and mask, by its name. FF depends on the mask, so it has controls for each."""
        if metric in LOCATING or len(self.masks) == 1:
            return {name: (kind, self.masks[0]) for kind, name in CONTROL_NAMES.items()}
        return {
            control_title(name, metric, mask): (kind, mask)
            for kind, name in CONTROL_NAMES.items()
            for mask in self.masks
        }

    def clip_scores(self, metric: str) -> pd.DataFrame:
        """Clips × systems and then controls, for one of METRICS or for FF at any whole X, such as "ff_37"."""
        if metric in ALL_METRICS:
            columns = {name: table[metric] for name, table in self.by_system.items()}
            columns |= {name: self._control_scores[place][metric] for name, place in self.controls(metric).items()}
        else:
            columns = {name: curves[ff_percent(metric)] for name, curves in self._ff_curves.items()}
            for name, place in self.controls(metric).items():
                columns[name] = self._control_curves[place].interpolate(axis=1, limit_area="inside")[ff_percent(metric)]
        return pd.DataFrame(columns, dtype=float)

    def controls_are_estimated(self, metric: str) -> bool:
        """Whether the controls' FF at this X lies on a line between measured ones, as it does in cheap studies."""
        if metric in ALL_METRICS:
            return False
        curves = next(iter(self._control_curves.values()))
        return bool((curves[ff_percent(metric)].isna() & curves.notna().any(axis=1)).any())

    @cached_property
    def _control_scores(self) -> dict[tuple[str, str], pd.DataFrame]:
        return {place: self.study.control_scores(*place) for place in self.controls(FF_METRICS[0]).values()}

    @cached_property
    def _control_curves(self) -> dict[tuple[str, str], pd.DataFrame]:
        return {place: self.study.control_curves(*place) for place in self.controls(FF_METRICS[0]).values()}

    @cached_property
    def _ff_curves(self) -> dict[str, pd.DataFrame]:
        return {name: self.study.ff_curves(method, self.mask) for name, method in self.study.systems.items()}

    def comparison(self, metric: str) -> Comparison:
        if metric not in self._comparisons:
            self._comparisons[metric] = compare(self.clip_scores(metric), rivals=list(self.by_system))
        return self._comparisons[metric]

    def summary(self, metric: str) -> pd.DataFrame:
        """The systems, best AUC first, and then the controls that were measured.

        A random control's interval holds both the choice of clips and the luck of one random order for each.
        """
        if metric not in self._summaries:
            self._summaries[metric] = self._summarised(metric)
        return self._summaries[metric].copy()

    def _summarised(self, metric: str) -> pd.DataFrame:
        summary = self.comparison(metric).summary.copy()
        controls = {name: place for name, place in self.controls(metric).items() if summary["clips"][name]}
        for name, place in controls.items():
            spreads = self._control_scores[place].get(f"spread_{metric}", pd.Series()).dropna()
            if len(spreads):
                luck = 1.96 * np.sqrt((spreads**2).sum()) / len(spreads)
                mean, low, high = summary.loc[name, ["mean", "low", "high"]]
                summary.loc[name, ["low", "high"]] = (
                    mean - np.hypot(mean - low, luck),
                    mean + np.hypot(high - mean, luck),
                )
        return summary.loc[[*self.order, *controls]]

    @cached_property
    def order(self) -> list[str]:
        return list(self.means.sort_values(["auc", "ff_20"], ascending=False).index)

    @property
    def ranks(self) -> pd.DataFrame:
        return self.means[self.defined].round(9).rank(ascending=False, method="min")

    @cached_property
    def auc_by_length(self) -> pd.DataFrame:
        """Seconds of each event that count × systems."""
        systems = self.study.systems.items()
        return pd.DataFrame({name: self.study.auc_by_length(method).mean() for name, method in systems})

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Systems × their mean queries and seconds for a clip."""
        systems = self.study.systems
        costs = self.study.costs.reindex([method.id for method in systems.values()])
        return costs.set_axis(list(systems))

    def best(self, metric: str) -> str | None:
        means = self.comparison(metric).summary["mean"][list(self.by_system)].dropna()
        return None if means.empty else str(means.idxmax())

    def table(self, metrics: tuple[str, ...] | None = None, figure: str = "mean") -> pd.DataFrame:
        """Means, or their "low" or "high" bounds; best AUC first, with the controls below."""
        columns = {metric: self.summary(metric)[figure] for metric in metrics or self.metrics}
        rows = dict.fromkeys(name for column in columns.values() for name in column.index)
        return pd.DataFrame(columns).reindex(list(rows)).rename_axis("system")

    def bars(self, ff: str) -> dict[str, pd.DataFrame]:
        """The summaries of AUC, of the share inside and of one FF. A metric that no system has is left out."""
        metrics = [*(metric for metric in LOCATING if metric in self.metrics), ff]
        return {metric: self.summary(metric) for metric in metrics if self.best(metric)}


def agreement_with_auc(table: pd.DataFrame) -> pd.Series:
    """Each FF column's rank correlation with the AUC column, over the rows that have both."""
    pairs = {metric: table[["auc", metric]].dropna().to_numpy().T for metric in FF_METRICS}
    return pd.Series({metric: rank_correlation(*pair) for metric, pair in pairs.items()}, dtype=float)
