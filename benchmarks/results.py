"""Print the tables of docs/results.md that come from the bundled studies and models."""

import json
from collections.abc import Iterable, Iterator

import earmark
from benchmarks.tables import print_table
from earmark.base.folders import data_folder
from earmark.methods.method import ONSET_EFFECT, PAPER_SYSTEMS
from earmark.scoring.formatting import CONTROL_NAMES, metric_name
from earmark.scoring.metrics import FF_METRICS
from earmark.study.destinations import HIGHER, LOWER, destinations
from earmark.study.findings import findings
from earmark.study.rankings import Rankings

SIX = [method.name for method in PAPER_SYSTEMS]


def _interval(figures: Iterable[float], digits: int = 3) -> str:
    mean, low, high = figures
    return f"{mean:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def _auc_rows(studies: dict[str, Rankings]) -> Iterator[list[str]]:
    tables = [rankings.bars("ff_20")["auc"] for rankings in studies.values()]
    for system in ("Default", ONSET_EFFECT.name, *SIX, *CONTROL_NAMES.values()):
        cells = (
            _interval(table.loc[system, ["mean", "low", "high"]]) if system in table.index else "" for table in tables
        )
        yield [system, *cells]


def _against_best(name: str, rankings: Rankings) -> list[str]:
    """Both errors and both FFs are resampled with the same clips."""
    auc, best = rankings.comparison("auc"), rankings.means["auc"][SIX].idxmax()
    error = (1 - auc.summary["mean"], 1 - auc.resampled)
    mask = rankings.study.systems[best].mask
    adaptive = Rankings(rankings.study, mask).comparison("ff_adapt")
    ratios = [
        _interval([means["Default"] / means[best], *(draws["Default"] / draws[best]).quantile([0.025, 0.975])], 2)
        for means, draws in (error, (adaptive.summary["mean"], adaptive.resampled))
    ]
    return [name, best, _interval(auc.difference("Default", best)), *ratios]


def _destination_rows(rankings: Rankings, ff: str) -> Iterator[list[str]]:
    study, shares = rankings.study, destinations(rankings, ff)
    for name in ("Default", ONSET_EFFECT.name, *SIX):
        more, drops = (
            study.classes_after(study.systems[name], ff) > study.clip_facts["target"],
            rankings.by_system[name][ff],
        )
        means = (f"{drops[clips].mean():.1f}" for clips in (more, ~more))
        yield [name, f"{shares[HIGHER][name]:.0%}", f"{shares[LOWER][name]:.0%}", *means]


def main() -> None:
    accuracy = json.loads((data_folder() / "models/accuracy.json").read_text())
    rows = (
        [model, test, r["clips"], f"{r['accuracy']:.1%}"]
        for model, tests in accuracy.items()
        for test, r in tests.items()
    )
    print_table("Accuracy", ["model", "test", "clips", "accuracy"], rows)
    names = ("drums", "real-drums", "cough", "keyword", "hans", "hans-twin", "known")
    studies = {name: Rankings(earmark.load_study(name)) for name in names}
    print_table(
        "Mean AUC", ["system", *(f"{n} ({len(r.study.clips)})" for n, r in studies.items())], _auc_rows(studies)
    )
    header = ["task", "best of the six", "AUC gain", "ratio of 1 − AUC", "ratio of FF-adapt"]
    print_table("The default against the best", header, (_against_best(name, studies[name]) for name in names[:3]))
    for name in ("drums", "cough"):
        means = Rankings(studies[name].study, "zeros").table(FF_METRICS).map("{:.1f}".format)
        print_table(f"Mean FF on {name}, with zeros", ["system", *map(metric_name, FF_METRICS)], means.itertuples())
    asked = [f"{rankings.costs['queries']['Default']:.0f}" for rankings in studies.values()]
    print_table("The default's mean queries", list(studies), [asked])
    header = ["system", "more kicks after top-10", "fewer", "FF-top10 where more", "where not"]
    print_table("Where the probability goes on Drums", header, _destination_rows(studies["drums"], "ff_10"))
    lengths = (
        studies["drums"].auc_by_length.loc[[0.15, 0.3, 0.45], ["Default", ONSET_EFFECT.name, *SIX]].map("{:.2f}".format)
    )
    print_table("AUC when only each kick's start counts", ["seconds", *lengths], lengths.itertuples())
    pairs = zip(findings(studies["drums"]), findings(studies["real-drums"]), strict=True)
    rows = ([a.claim, a.published, f"**{a.verdict}.** {a.ours}", f"**{b.verdict}.** {b.ours}"] for a, b in pairs)
    print_table("Findings", ["finding", "published", "drums", "real-drums"], rows)


if __name__ == "__main__":
    main()
