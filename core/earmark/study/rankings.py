"""How AUC and each FF rank a study's systems, beside the controls."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.base.arrays import rank_correlation
from earmark.base.errors import EarmarkError, listing
from earmark.reading.tiling import TIME
from earmark.scoring.formatting import CONTROL_NAMES, control_title
from earmark.scoring.metrics import (
    FF_METRICS,
    LABEL_FREE,
    LOCATING,
    SHARE,
    STUDY_METRICS,
    better_sign,
    ff_percent,
    is_ff,
)
from earmark.study.bootstrap import Comparison, compare
from earmark.study.stored import Study, opened_study

DIFFERENCE_COLUMNS = ["first", "second", "difference", "low", "high", "clips"]


class Rankings:
    """Tables here have the systems' and controls' names as rows. With `mask`, every FF hides with that one mask."""

    def __init__(self, study: Study, mask: str | None = None) -> None:
        self.study, self.mask = study, mask
        tables = {name: study.metrics(method, mask) for name, method in study.systems.items()}
        lacking = [metric for metric in LABEL_FREE if not any(table[metric].count() for table in tables.values())]
        if study.manifest.over == TIME:
            lacking.append(SHARE)
        self.metrics = tuple(metric for metric in STUDY_METRICS if metric not in lacking)
        self.by_system = {name: table[list(self.metrics)] for name, table in tables.items()}
        self.masks = [mask] if mask else sorted({method.mask for method in study.systems.values()})
        self._comparisons: dict[str, Comparison] = {}
        self._summaries: dict[str, pd.DataFrame] = {}
        self.means = pd.DataFrame({name: table.mean() for name, table in self.by_system.items()}, dtype=float).T
        self.defined = [metric for metric in self.metrics if self.means[metric].notna().any()]

    def controls(self, metric: str) -> dict[str, tuple[str, str]]:
        """Each control's kind and mask, by its name. FF depends on the mask, so it has controls for each."""
        if not is_ff(metric) or len(self.masks) == 1:
            return {name: (kind, self.masks[0]) for kind, name in CONTROL_NAMES.items()}
        return {
            control_title(name, metric, mask): (kind, mask)
            for kind, name in CONTROL_NAMES.items()
            for mask in self.masks
        }

    def clip_scores(self, metric: str) -> pd.DataFrame:
        """Clips × systems and then controls, for one of STUDY_METRICS or for FF at any whole X, such as "ff_37"."""
        if metric in STUDY_METRICS:
            columns = {name: table[metric] for name, table in self.by_system.items()}
            columns |= {name: self._control_scores[place][metric] for name, place in self.controls(metric).items()}
        else:
            columns = {name: curves[ff_percent(metric)] for name, curves in self._ff_curves.items()}
            for name, place in self.controls(metric).items():
                columns[name] = self._control_curves[place].interpolate(axis=1, limit_area="inside")[ff_percent(metric)]
        return pd.DataFrame(columns, dtype=float)

    def controls_are_estimated(self, metric: str) -> bool:
        """Whether the controls' FF at this X lies on a line between measured ones, as it does in cheap studies."""
        if metric in STUDY_METRICS:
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
            self._comparisons[metric] = compare(self.clip_scores(metric), list(self.by_system), better_sign(metric))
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
        signs = [better_sign(metric) for metric in self.defined]
        return (self.means[self.defined] * signs).round(9).rank(ascending=False, method="min")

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
        return None if means.empty else str((better_sign(metric) * means).idxmax())

    def table(self, metrics: tuple[str, ...] | None = None, figure: str = "mean") -> pd.DataFrame:
        """Means, or their "low" or "high" bounds; best AUC first, with the controls below."""
        columns = {metric: self.summary(metric)[figure] for metric in metrics or self.metrics}
        rows = dict.fromkeys(name for column in columns.values() for name in column.index)
        return pd.DataFrame(columns).reindex(list(rows)).rename_axis("system")

    @property
    def label_free(self) -> list[str]:
        """Those of the three measures that any system has."""
        return [metric for metric in LABEL_FREE if metric in self.metrics]

    def bars(self, ff: str) -> dict[str, pd.DataFrame]:
        """The summaries of AUC, of the share inside and of one FF. A metric that no system has is left out."""
        metrics = [*(metric for metric in LOCATING if metric in self.metrics), ff]
        return {metric: self.summary(metric) for metric in metrics if self.best(metric)}

    def difference(self, first: str, second: str, ff: str | None = None) -> pd.DataFrame:
        """Metrics × the two means, their difference and its 95 % interval, over the clips where both have a score.

        Either may be a control, whose FF then hides with the other's mask. `ff` adds an FF at an unusual X.
        """
        names = [self.name_of(name) for name in (first, second)]
        if names[0] == names[1]:
            raise EarmarkError(f"Both are {names[0]!r}. Choose two different methods.")
        rows = {}
        for metric in dict.fromkeys([*self.metrics, *filter(None, [ff])]):
            columns = [self._column(name, other, metric) for name, other in zip(names, names[::-1], strict=True)]
            pairs = self.clip_scores(metric)[columns].dropna()
            if len(pairs):
                rows[metric] = [*pairs.mean(), *compare(pairs).difference(*columns), len(pairs)]
        return pd.DataFrame.from_dict(rows, orient="index", columns=DIFFERENCE_COLUMNS).rename_axis("metric")

    def name_of(self, wanted: str) -> str:
        """A system's or a control's, given that or its id."""
        names = {method.id: name for name, method in self.study.systems.items()} | CONTROL_NAMES
        if wanted in names.values():
            return wanted
        if wanted not in names:
            raise EarmarkError(f"The study ranks no method {wanted!r}. It has {listing(names.values(), most=20)}.")
        return names[wanted]

    def _column(self, name: str, other: str, metric: str) -> str:
        """Its name among the `clip_scores`."""
        if name in self.by_system or len(self.masks) == 1:
            return name
        mask = self.study.systems[other].mask if other in self.by_system else self.masks[0]
        return control_title(name, metric, mask)


def paired_difference(
    study: Study | str | Path, first: str, second: str, *, mask: str | None = None, whole_sounds: bool = False
) -> pd.DataFrame:
    """Compare two of a study's methods clip by clip, on every metric.

    Parameters
    ----------
    study : Study, str or Path
        A study, its folder, or a bundled study's name.
    first, second : str
        Methods, by name or id; or the controls, "loudness" and "random".
    mask : str, optional
        Score both methods' FF under this one mask, rather than each under its own.
    whole_sounds : bool
        Average both over whole sounds first.

    Returns
    -------
    DataFrame
        A row for each metric that both have. ``first`` and ``second`` are the means over the ``clips`` where both are
        defined, and ``difference`` is the first minus the second. Its 95 % bootstrap interval runs from ``low`` to
        ``high``, which are NaN for fewer than five clips. For ``proof_size``, lower is better.

    Examples
    --------
    >>> as_they_are = earmark.paired_difference("drums", "Onset-effect", "RF-noise")
    >>> alike = earmark.paired_difference("drums", "Onset-effect", "RF-noise", whole_sounds=True)
    >>> bool(as_they_are["difference"]["auc"] > 0.1 > abs(alike["difference"]["auc"]))
    True
    """
    return rankings_of(study, mask, whole_sounds=whole_sounds).difference(first, second)


def rankings_of(study: Study | str | Path, mask: str | None = None, *, whole_sounds: bool = False) -> Rankings:
    opened = opened_study(study)
    return Rankings(opened.over_whole_sounds() if whole_sounds else opened, mask)


def agreement_with_auc(table: pd.DataFrame) -> pd.Series:
    """Each FF column's rank correlation with the AUC column, over the rows that have both."""
    pairs = {metric: table[["auc", metric]].dropna().to_numpy().T for metric in FF_METRICS}
    return pd.Series({metric: rank_correlation(*pair) for metric, pair in pairs.items()}, dtype=float)
