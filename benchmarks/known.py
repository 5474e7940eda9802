"""The yardstick: explainers on models whose evidence is known exactly, over real speech and everyday sounds.

python -m benchmarks.known [--split choose] [--no-paper] [--explainer FILE.py:NAME]...
"""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import earmark
from benchmarks.tables import print_table
from earmark.base.arrays import random_stream
from earmark.explaining.default import built_in_explainer
from earmark.explaining.own_explainer import as_explainer
from earmark.explaining.queries import Queries
from earmark.methods.method import DEFAULT, ONSET_EFFECT, PAPER_SYSTEMS, PEER_METHODS, Method
from earmark.reading.clip import Clip
from earmark.tasks.known.cases import KINDS, Case, make_case, make_hard_case
from earmark.tasks.known.hard_rules import HARD_RULES
from earmark.tasks.known.scores import known_scores
from training.splits import recordings

SPLITS = {"choose": ("4088", 4), "report": ("4406", 5)}  # a speaker, and a fold of ESC-10
SOUNDS_OF_EACH = 3
DIGITS = {"auc": 3, "whole": 3, "share": 2, "peak": 1}


def cases(split: str, kinds: Iterable[str] = KINDS) -> Iterator[Case]:
    speaker, fold = SPLITS[split]
    groups = [sorted(recordings().glob(pattern)) for pattern in (f"speech/{speaker}-*.flac", f"esc10/*/{fold}-*.ogg")]
    for kind in kinds:
        rng = random_stream(0, "known", split, kind)
        for files in groups:
            for variant, index in enumerate(rng.choice(len(files), SOUNDS_OF_EACH, replace=False)):
                sound = np.asarray(earmark.load_audio(files[index]))
                yield make_hard_case(kind, variant, sound, rng) if kind in HARD_RULES else make_case(kind, sound, rng)


def rows_of(case: Case, methods: list[Method], own: list[str]) -> list[dict[str, object]]:
    model, rows = case.model(), []
    queries = Queries(model, Clip.heard_by(model, case.audio))
    for explainer in [*map(built_in_explainer, methods), *map(as_explainer, own)]:
        result, cost = explainer.run_with_cost(queries, 0)
        scores = known_scores(case, result) | {"whole": known_scores(case, result.over_whole_sounds()).get("auc")}
        rows.append({"method": explainer.method.name, "kind": case.kind, **vars(cost), **scores})
    return rows


def summary(table: pd.DataFrame, by: str) -> Iterator[list[object]]:
    for name, rows in table.groupby(by, sort=False):
        signs = f"{rows['right_signs'].sum():.0f} of {rows['signs'].sum():.0f}" if rows["signs"].sum() else "–"
        means = [f"{rows[column].mean():.{digits}f}" for column, digits in DIGITS.items()]
        yield [name, *(mean.replace("nan", "–") for mean in means), signs, f"{rows['queries'].mean():.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--no-paper", action="store_true")
    parser.add_argument("--explainer", action="append", default=[])
    given = parser.parse_args()
    methods = [DEFAULT, ONSET_EFFECT, *PEER_METHODS, *([] if given.no_paper else PAPER_SYSTEMS)]
    every_case = cases(given.split, [*KINDS, *HARD_RULES])
    found = Parallel(-1)(delayed(rows_of)(case, methods, given.explainer) for case in every_case)
    table = pd.DataFrame([row for rows in found for row in rows])
    is_hard = table["kind"].isin(HARD_RULES)
    header = ["AUC", "over whole sounds", "share", "peak", "right signs", "queries"]
    for title, rows in (("Plain rules", table[~is_hard]), ("Hard rules", table[is_hard])):
        print_table(f"{title}: {len(rows) // len(found[0])} cases", ["method", *header], summary(rows, "method"))
    print_table("The default", ["the model wants", *header], summary(table[table["method"] == DEFAULT.name], "kind"))
    means = table[is_hard].groupby(["method", "kind"], sort=False)[["auc", "share"]].mean().dropna()
    cells = means.apply(lambda row: f"{row['auc']:.2f} / {row['share']:.2f}", axis=1).unstack(sort=False)
    print_table("AUC / share, by hard rule", ["method", *cells], cells.itertuples())


if __name__ == "__main__":
    main()
