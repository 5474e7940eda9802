"""Check the trust figures: does the 90 % band cover 90 % of seeds, and do shuffled scores give a chance AUC?"""

from dataclasses import replace

import numpy as np

import earmark
from benchmarks.tables import print_table
from earmark.methods.surrogates import fit_surrogate

SEEDS, TOP = 20, 0.1  # the second is a share of the peak
CASES = [
    ("drums", "search", None, 20),
    ("cough", "search", None, 10),
    ("drums", "effect", None, 10),
    ("drums", "lr", 1000, 5),
    ("drums", "shap", 1000, 5),
]
CASES += [("drums", "rf", 500, 4), ("drums", "tree-shap", 500, 4)]


def check(name: str, surrogate: str, samples: int | None, clips: int) -> list[object]:
    task, rng = earmark.load_task(name), np.random.default_rng(0)
    model, covered, covered_at_top, chance = task.model.load(), [], [], []
    for recording in map(task.recording, task.clips[:clips]):
        audio, target = recording.clip(model).audio, recording.true_class
        results = [
            earmark.explain(model, audio, target=target, surrogate=surrogate, samples=samples, seed=seed)
            for seed in range(SEEDS)
        ]
        for index, result in enumerate(results):
            others = np.mean([other.importance for other in results[:index] + results[index + 1 :]], axis=0)
            holds = (result.trust.low <= others) & (others <= result.trust.high)
            covered.append(holds.mean())
            covered_at_top.append(holds[np.abs(others) >= TOP * np.abs(others).max()].mean())
            if result.method.is_default:  # its queries depend on the scores, so these cannot be shuffled afterwards
                continue
            assert result.evidence
            shuffled = fit_surrogate(
                surrogate, replace(result.evidence, scores=rng.permutation(result.evidence.scores))
            )
            chance.append(earmark.auc(replace(result, importance=shuffled.importance), recording.truth("") or []))
    shuffled_auc = f"{np.mean(chance):.2f} ± {1.96 * np.std(chance) / np.sqrt(len(chance)):.2f}" if chance else "–"
    method = results[0].method
    return [
        name,
        method.name,
        samples or "usual",
        clips,
        f"{np.mean(covered):.0%}",
        f"{np.mean(covered_at_top):.0%}",
        shuffled_auc,
    ]


if __name__ == "__main__":
    header = ["task", "method", "samples", "clips", "band covers", "above a tenth of the peak", "AUC, scores shuffled"]
    print_table(f"Over {SEEDS} seeds", header, (check(*case) for case in CASES))
