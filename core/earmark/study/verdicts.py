"""What a study's numbers allow one to say. A winner must beat the controls and the runner-up beyond noise."""

from dataclasses import dataclass

from earmark.study.bootstrap import FEWEST_CLIPS
from earmark.study.rankings import Rankings


@dataclass(frozen=True)
class Verdict:
    best: str  # the system with the highest mean, which need not be a winner
    mean: float
    enough_clips: bool
    leaders: list[str]  # the best, and those within noise of it
    unbeaten: dict[str, float]  # the controls that it does not beat beyond noise, with their means, the highest first

    @property
    def winner(self) -> str | None:
        if self.enough_clips and not self.unbeaten and len(self.leaders) == 1:
            return self.best
        return None


def verdict(rankings: Rankings, metric: str, among: list[str] | None = None) -> Verdict | None:
    """None if no system has the metric."""
    found = rankings.comparison(metric)
    means = found.summary["mean"].dropna().sort_values(ascending=False, kind="stable")
    systems = [name for name in means.index if name in (among or rankings.by_system)]
    if not systems:
        return None
    best = systems[0]
    mask = rankings.mask or rankings.study.systems[best].mask
    controls = [name for name, (_, own) in rankings.controls(metric).items() if metric == "auc" or own == mask]
    return Verdict(
        best,
        means[best],
        enough_clips=found.summary["clips"][best] >= FEWEST_CLIPS,
        leaders=[name for name in systems if not found.beats(best, name)],
        unbeaten={name: means[name] for name in means.index if name in controls and not found.beats(best, name)},
    )
