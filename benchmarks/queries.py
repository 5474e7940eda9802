"""AUC over whole sounds against the number of queries: the default, the paper's six, shap and Captum, on Drums."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure

import earmark
from benchmarks import peers
from benchmarks.tables import print_table
from earmark.explaining.default import built_in_explainer
from earmark.explaining.queries import Queries
from earmark.figures.colours import method_colours
from earmark.figures.printing import printed
from earmark.methods.method import DEFAULT, PAPER_SYSTEMS, Method
from earmark.methods.whole_sounds import averaged_over

BUDGETS, CLIPS = (30, 100, 300, 1000), 25
METHODS = (DEFAULT, Method.built_in("shap-partition"), *PAPER_SYSTEMS)
PICTURE = Path(__file__).parents[1] / "docs/images/queries.png"


def clip_aucs(name: str) -> pd.DataFrame:
    task = earmark.load_task("drums")
    model, recording = task.model.load(), task.recording(name)
    clip, target, kicks = recording.clip(model), int(recording.true_class or 0), recording.truth("") or []
    queries, found = Queries(model, clip), {}

    def score(batch: np.ndarray) -> np.ndarray:
        return model(batch)[:, target]

    for budget in BUDGETS:
        importances = {}
        for method in METHODS:
            try:
                sized = replace(method, samples=budget)
                importances[method.name] = built_in_explainer(sized).run(queries, target).importance
            except earmark.EarmarkError:  # too few samples: the cell stays empty
                continue
        for mask in ("noise", "zeros"):
            importances[f"shap, {mask}"] = peers.with_shap(score, clip, peers.numpy_masking(clip, mask), budget)
            importances[f"Captum, {mask}"] = peers.with_captum(score, clip, mask, budget)
        found[budget] = {
            system: earmark.auc(averaged_over(queries.layout.sounds, values), kicks, duration=clip.seconds)
            for system, values in importances.items()
        }
    return pd.DataFrame(found)


def draw(means: pd.DataFrame, inches: float) -> Figure:
    figure = Figure(figsize=(inches, 2.8), layout="constrained")
    axes, colours = figure.subplots(), method_colours({method.name: method for method in METHODS})
    for system, row in means.iterrows():
        peer, style = "," in system, "--" if "noise" in system else ":"
        colour = ("black" if "shap" in system else "gray") if peer else colours[system]
        axes.plot(row, marker="o", markersize=3, lw=1, label=system, color=colour, ls=style if peer else "-")
    axes.set(xscale="log", xlabel="Model queries", ylabel="Mean AUC over whole sounds")
    axes.set_xticks(BUDGETS, map(str, BUDGETS))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def main() -> None:
    tables = Parallel(-1)(delayed(clip_aucs)(name) for name in earmark.load_task("drums").clips[:CLIPS])
    order = [method.name for method in METHODS] + sorted(n for n in tables[0].index if "," in n)
    means = sum(table.reindex(order) for table in tables) / len(tables)
    assert isinstance(means, pd.DataFrame)
    shown = means.map(lambda value: "–" if np.isnan(value) else f"{value:.2f}")
    print_table(f"Mean AUC on the first {CLIPS} clips", ["queries", *map(str, BUDGETS)], shown.itertuples())
    PICTURE.write_bytes(printed(lambda inches: [draw(means, inches)], "two", "png", dpi=150))


if __name__ == "__main__":
    main()
