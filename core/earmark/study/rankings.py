"""How AUC and each FF rank a study's systems."""

from functools import cached_property
from itertools import combinations

import pandas as pd

from earmark.base.arrays import rank_correlation
from earmark.scoring.assessment import CURVE_PERCENTS, FF_METRICS, METRICS, metric_name
from earmark.study.bootstrap import FEWEST_CLIPS, Comparison, compare
from earmark.study.plan import EVENT_LENGTHS
from earmark.study.stored import Study

CONTROLS = {"auc_loudness": "Loudness (control)", "auc_random": "Random (control)"}


class Rankings:
    """With `mask`, every system's FF hides with that one mask."""

    def __init__(self, study: Study, mask: str | None = None) -> None:
        self.study, self.mask = study, mask
        self.by_system = {name: study.metrics(method, mask) for name, method in study.systems.items()}
        self.comparisons = {
            metric: compare(pd.DataFrame({name: table[metric] for name, table in self.by_system.items()}))
            for metric in METRICS
        }
        self.means = pd.DataFrame({metric: found.summary["mean"] for metric, found in self.comparisons.items()})
        self.defined = [metric for metric in METRICS if self.means[metric].notna().any()]

    @cached_property
    def controls(self) -> pd.DataFrame:
        return compare(self.study.clip_facts[list(CONTROLS)].rename(columns=CONTROLS)).summary

    @property
    def ranks(self) -> pd.DataFrame:
        return pd.DataFrame({metric: self.comparisons[metric].summary["rank"] for metric in self.defined})

    def comparison(self, metric: str) -> Comparison:
        """For one of METRICS, or FF at any whole X, such as "ff_37"."""
        if metric in self.comparisons:
            return self.comparisons[metric]
        place = CURVE_PERCENTS.index(int(metric.removeprefix("ff_")))
        return compare(pd.DataFrame({name: curves[place] for name, curves in self._ff_curves.items()}))

    @cached_property
    def _ff_curves(self) -> dict[str, pd.DataFrame]:
        return {
            name: pd.DataFrame(self.study.ff_curves(method, self.mask)) for name, method in self.study.systems.items()
        }

    @cached_property
    def auc_by_length(self) -> pd.DataFrame:
        """Seconds of each event that count × systems."""
        systems = self.study.systems.items()
        return pd.DataFrame(
            {
                name: pd.DataFrame(self.study.auc_by_length(method), columns=EVENT_LENGTHS).mean()
                for name, method in systems
            }
        )

    def best(self, metric: str) -> str | None:
        means = self.comparison(metric).summary["mean"].dropna()
        return None if means.empty else str(means.idxmax())

    def pairs_within_noise(self, metric: str) -> list[tuple[str, str]]:
        found = self.comparison(metric)
        order = found.summary["mean"].dropna().sort_values(ascending=False).index
        return [pair for pair in combinations(order, 2) if found.within_noise(*pair)]

    def table(self) -> pd.DataFrame:
        """Means, best AUC first, with the controls below."""
        table = self.means.sort_values(["auc", "ff_20"], ascending=False)
        table = pd.concat([table, self.controls[["mean"]].dropna().rename(columns={"mean": "auc"})])
        return table.rename_axis("system")

    def bars(self, ff: str) -> dict[str, pd.DataFrame]:
        """Summaries of AUC, with the controls, and of one FF, in one order. Undefined metrics are left out."""
        tables = {"auc": pd.concat([self.comparison("auc").summary, self.controls]), ff: self.comparison(ff).summary}
        order = self.table().index
        return {metric: table.reindex(order) for metric, table in tables.items() if table["mean"].notna().any()}

    def caveats(self) -> list[str]:
        """Counts of the clips that are misclassified, or left out of means."""
        clips, facts = len(self.study.clips), self.study.clip_facts
        undefined = clips - int(self.comparisons["auc"].summary["clips"].min())
        counts = {
            "are misclassified, and stay in the means": int((~facts["recognised"]).sum()),
            "lack an AUC for at least one system, and are left out of its mean": undefined,
        }
        sentences = [f"{count} of {clips} clips {what}." for what, count in counts.items() if count]
        sentences += [f"Intervals need {FEWEST_CLIPS} clips or more."] * (clips < FEWEST_CLIPS)
        return sentences + [f"{len(self.study.failed)} more failed."] * bool(self.study.failed)

    def headline(self, ff: str) -> str:
        by_auc, by_ff, clips = self.best("auc"), self.best(ff), len(self.study.clips)
        opening = f"Over {clips} clip{'' if clips == 1 else 's'}"
        if by_ff is None and by_auc is None:
            return f"{opening}, neither AUC nor {metric_name(ff)} is defined, so there is nothing to rank."
        hiding = f"hiding what {by_ff} points at hurts the model most ({metric_name(ff)})"
        if by_auc is None:
            return f"{opening}, {hiding}. With no usable ground truth, there is no AUC to check that against."
        auc, loudness = self.means["auc"][by_auc], self.controls["mean"][CONTROLS["auc_loudness"]]
        finding = f"{by_auc} {'best ' * (len(self.means) > 1)}finds the labelled events (AUC {auc:.3f})"
        if by_ff is not None and len(self.means) > 1:
            finding += f", {'and' if by_auc == by_ff else 'but'} {hiding}"
        control = f" Plain loudness, which never asks the model, does as well ({loudness:.3f})." * bool(loudness >= auc)
        return f"{opening}, {finding}.{control}"


def agreement_with_auc(table: pd.DataFrame) -> pd.Series:
    """Each FF column's rank correlation with the AUC column, over the rows that have both."""
    pairs = {metric: table[["auc", metric]].dropna().to_numpy().T for metric in FF_METRICS}
    return pd.Series({metric: rank_correlation(*pair) for metric, pair in pairs.items()}, dtype=float)
