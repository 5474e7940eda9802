"""Print the tables of docs/results.md that come from the bundled studies and models."""

import json
from collections.abc import Iterable, Iterator

import pandas as pd

from benchmarks.tables import print_table
from earmark.base.folders import data_folder
from earmark.methods.method import DEFAULT, ONSET_EFFECT, PAPER_SYSTEMS, PEER_METHODS
from earmark.scoring.formatting import CONTROL_NAMES, format_metric, metric_name
from earmark.scoring.metrics import FF_METRICS, LABEL_FREE, PROOF_SIZE, STEADINESS
from earmark.study.destinations import HIGHER, LOWER, destinations
from earmark.study.findings import findings
from earmark.study.rankings import Rankings, rankings_of

SIX = [method.name for method in PAPER_SYSTEMS]
RIVALS = [method.name for method in (ONSET_EFFECT, *PEER_METHODS)]
EVERY_ROW = [DEFAULT.name, *RIVALS, *SIX, *CONTROL_NAMES.values()]
OTHERS_MODELS = ("sounds", "birds", "speech", "keyword")
OUR_MODELS = ("drums", "real-drums", "cough", "known", "hans", "hans-twin")


def _interval(figures: Iterable[float], digits: int = 3) -> str:
    mean, low, high = figures
    return f"{mean:z.{digits}f} ({low:z.{digits}f} to {high:z.{digits}f})"


def _both_aucs(name: str) -> pd.DataFrame:
    """As the methods are, and over whole sounds. A study of format 2 has only the first."""
    steps = (False, True) if rankings_of(name).study.has_whole_sounds else (False,)
    versions = {whole: rankings_of(name, whole_sounds=whole).summary("auc")["mean"] for whole in steps}
    return pd.DataFrame(versions).map(lambda mean: format_metric("auc", mean))


def _print_measures(name: str) -> None:
    rankings, aucs = rankings_of(name, DEFAULT.mask), _both_aucs(name)
    metrics = ("ff_20", *LABEL_FREE)
    table, queries = rankings.table(metrics), rankings.costs["queries"]
    rows = (
        [
            system,
            *aucs.loc[system],
            *(format_metric(metric, table.loc[system, metric]) for metric in metrics),
            f"{queries.get(system, 0):.0f}",
        ]
        for system in EVERY_ROW
        if system in table.index
    )
    counts = rankings.by_system[DEFAULT.name].count()
    title = (
        f"{name}: {len(rankings.study.clips)} clips, {rankings.study.clip_facts['recognised'].sum()} recognised, "
        f"{counts['auc']} with an AUC, {counts[PROOF_SIZE]} with a proof size"
    )
    print_table(title, [name, "AUC", "over whole sounds", *map(metric_name, metrics), "queries"], rows)


def _difference_rows(name: str, rivals: Iterable[str]) -> Iterator[list[str]]:
    plain, whole = (rankings_of(name, DEFAULT.mask, whole_sounds=flag) for flag in (False, True))
    best_of_six = whole.means["auc"].reindex(SIX).dropna().nlargest(1).index
    for rival in (each for each in (*rivals, *best_of_six) if each in plain.by_system):
        as_it_is, alike = (
            each.difference(DEFAULT.name, rival)[["difference", "low", "high"]] for each in (plain, whole)
        )
        figures = [as_it_is.loc["auc"], alike.loc["auc"], as_it_is.loc[PROOF_SIZE], as_it_is.loc[STEADINESS]]
        yield [name, rival, *(_interval(each, 2) for each in figures)]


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
    studies = {name: rankings_of(name) for name in (*OTHERS_MODELS, *OUR_MODELS)}
    for name in OTHERS_MODELS:
        _print_measures(name)
    header = ["task", "the default minus", "AUC", "over whole sounds", "proof size", "steadiness"]
    for names, rivals in ((OTHERS_MODELS, RIVALS[:2]), (OUR_MODELS[:3], RIVALS[1:2])):
        print_table("Paired differences", header, (row for name in names for row in _difference_rows(name, rivals)))
    aucs = {
        f"{name} ({len(studies[name].study.clips)})": _both_aucs(name).agg(" / ".join, axis=1) for name in OUR_MODELS
    }
    table = pd.DataFrame(aucs).reindex(EVERY_ROW).fillna("")
    print_table("Mean AUC: as it is / over whole sounds", ["method", *aucs], table.itertuples())
    for name in ("drums", "cough"):
        means = Rankings(studies[name].study, "zeros").table(FF_METRICS).map("{:.1f}".format)
        print_table(f"Mean FF on {name}, with zeros", ["system", *map(metric_name, FF_METRICS)], means.itertuples())
    asked = [f"{studies[name].costs['queries']['Default']:.0f}" for name in OUR_MODELS]
    print_table("The default's mean queries", OUR_MODELS, [asked])
    header = ["system", "more kicks after top-10", "fewer", "FF-top10 where more", "where not"]
    print_table("Where the probability goes on Drums", header, _destination_rows(studies["drums"], "ff_10"))
    lengths = (
        studies["drums"].auc_by_length.loc[[0.15, 0.3, 0.45], ["Default", ONSET_EFFECT.name, *SIX]].map("{:.2f}".format)
    )
    print_table("AUC when only each kick's start counts", ["seconds", *lengths], lengths.itertuples())
    tested = {name: findings(studies[name]) for name in ("sounds", "drums", "real-drums")}
    tested["sounds"][1] = findings(rankings_of("sounds-grid"))[1]  # only that study has the single cells
    rows = (
        [each[0].claim, each[0].published, *(f"**{found.verdict}.** {found.ours}" for found in each)]
        for each in zip(*tested.values(), strict=True)
    )
    print_table("Findings", ["finding", "published", *tested], rows)


if __name__ == "__main__":
    main()
