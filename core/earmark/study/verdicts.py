"""What a study's numbers allow one to say. A winner must beat the controls and the runner-up beyond noise."""

from dataclasses import dataclass

from earmark.scoring.metrics import is_ff
from earmark.study.bootstrap import FEWEST_CLIPS, Comparison
from earmark.study.rankings import Rankings


@dataclass(frozen=True)
class Verdict:
    best: str  # the system with the best mean, which need not be a winner
    mean: float
    clips: int  # on which it has a score
    leaders: list[str]  # the best, and those within noise of it
    unbeaten: dict[str, float]  # the controls that it does not beat beyond noise, with their means, the highest first

    @property
    def enough_clips(self) -> bool:
        return self.clips >= FEWEST_CLIPS

    @property
    def winner(self) -> str | None:
        if self.enough_clips and not self.unbeaten and len(self.leaders) == 1:
            return self.best
        return None


def verdict(rankings: Rankings, metric: str, among: list[str] | None = None) -> Verdict | None:
    """Among all the systems, unless some are named. None if none of them has the metric."""
    masks = {name: rankings.mask or rankings.study.systems[name].mask for name in among or rankings.by_system}
    controls = {name: mask for name, (_, mask) in rankings.controls(metric).items()}
    return judge(rankings.comparison(metric), masks, controls, metric)


def judge(found: Comparison, rivals: dict[str, str], controls: dict[str, str], metric: str) -> Verdict | None:
    """`rivals` and `controls` map columns to their masks. An FF has to beat only the controls under its own mask."""
    means = found.summary["mean"].dropna().sort_values(ascending=found.sign < 0, kind="stable")
    ranking = [name for name in means.index if name in rivals]
    if not ranking:
        return None
    best = ranking[0]
    to_beat = [
        name for name in means.index if name in controls and (not is_ff(metric) or controls[name] == rivals[best])
    ]
    return Verdict(
        best,
        means[best],
        clips=int(found.summary["clips"][best]),
        leaders=[name for name in ranking if not found.beats(best, name)],
        unbeaten={name: means[name] for name in to_beat if not found.beats(best, name)},
    )
