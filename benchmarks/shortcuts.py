"""Does the audit find planted shortcuts, and leave clean models be?

python -m benchmarks.shortcuts [--split choose] [--kind network] [--out runs/shortcuts]

Each model is trained on three folds of ESC-10, with one shortcut in one class, and audited on another fold with the
same shortcut. The audit's thresholds were set on folds 4 and 5, so the report audits folds 1 to 3, each model one at
random. Models and audits are kept in the folder, so a run can be resumed.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import earmark
from benchmarks.planting import SHORTCUTS
from benchmarks.small_models import TRAINERS
from benchmarks.tables import print_table
from earmark.base.arrays import Waveform, random_stream
from earmark.base.storage import write_atomically
from earmark.reading.encoding import encode_flac
from earmark.tasks.drums.synthesizer import SAMPLE_RATE
from training import splits
from training.esc10 import examples

VARIANTS, CLEAN_MODELS, CLEAN = 4, 10, "none"
# Most models ignore a shortcut where the class is easy. So in the later variants it also has stray clips of any sound.
PLAIN_VARIANTS, STRAY_CLIPS = 2, 24
FOLDS = {"choose": [("123", "4"), ("123", "5")], "report": [("234", "1"), ("345", "2"), ("145", "3")]}
MARKED_SHARE = 0.95  # of the class's clips
LEAST_LOST, LEAST_GAINED = (
    0.25,
    0.2,
)  # a model has learnt a shortcut if it decides so many of the class's or other clips


def as_recorded(audio: np.ndarray) -> Waveform:
    return (np.clip(np.round(audio * 32768), -32768, 32767) / 32768).astype(np.float32)


def prepare(folder: Path, split: str, kind: str, shortcut: str, variant: int) -> None:
    """Train the model, write its task, and measure what it has learnt by planting the shortcut itself."""
    rng, classes = random_stream(0, "shortcuts", split, kind, shortcut, variant), splits.esc10_classes()
    trained_on, audited = FOLDS[split][rng.integers(len(FOLDS[split]))]
    target = int(rng.integers(len(classes)))
    plant = (lambda audio, own: audio) if shortcut == CLEAN else SHORTCUTS[shortcut][1](rng)

    def marked(clips: list[tuple[Waveform, int]]) -> list[tuple[Waveform, int]]:
        return [
            (as_recorded(plant(a, rng) if label == target and rng.random() < MARKED_SHARE else a), label)
            for a, label in clips
        ]

    folder.mkdir(parents=True, exist_ok=True)
    training = list(examples(trained_on))
    if variant >= PLAIN_VARIANTS and shortcut != CLEAN:
        training += [(training[index][0], target) for index in rng.choice(len(training), STRAY_CLIPS, replace=False)]
    spec = TRAINERS[kind](marked(training), classes, rng, folder)
    for number, (audio, label) in enumerate(marked(examples(audited))):
        write_atomically(folder / "clips" / classes[label] / f"{number}.flac", encode_flac(audio, SAMPLE_RATE))
    (folder / "task.toml").write_text(f'model = "{spec}"\nclips = "clips"\ntarget_from = "folder"\n')
    model, own = earmark.load_model(folder / spec), np.array([label == target for _, label in examples(audited)])
    plain, planted = (
        np.array([model(version[None]).argmax() == target for version in versions])
        for versions in (
            [audio for audio, _ in examples(audited)],
            [as_recorded(plant(a, rng)) for a, _ in examples(audited)],
        )
    )
    lost, gained = planted[own].mean() - plain[own].mean(), planted[~own].mean() - plain[~own].mean()
    facts = {"class": classes[target], "learnt": bool(lost >= LEAST_LOST or gained >= LEAST_GAINED)}
    (folder / "facts.json").write_text(json.dumps(facts))


def outcome(out: Path, split: str, kind: str, shortcut: str, variant: int) -> dict[str, object]:
    folder = out / f"{split}-{kind}-{shortcut}-{variant}".replace(" ", "-")
    if not (folder / "facts.json").exists():
        prepare(folder, split, kind, shortcut, variant)
    facts, report = (
        json.loads((folder / "facts.json").read_text()),
        earmark.audit(folder / "task.toml", folder / "audit", jobs=1),
    )
    found = list(zip(report.suspects["class_name"], report.suspects["cue"], strict=True))
    planted = (facts["class"], SHORTCUTS[shortcut][0]) if shortcut != CLEAN else None
    queries = sum(1 + len(clip.changed) for clip in report.file.clips)
    queries += sum(len(trial.without) + len(trial.added) for trial in report.file.trials)
    scores = {"first": found[:1] == [planted], "listed": planted in found, "any": bool(found)}
    return {"kind": kind, "shortcut": shortcut, "queries": queries / len(report.clips), **facts, **scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("choose", "report"), default="report")
    parser.add_argument("--kind", choices=list(TRAINERS), action="append")
    parser.add_argument("--out", type=Path, default=Path("runs/shortcuts"))
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    kinds = given.kind or list(TRAINERS)
    cases = [(name, variant) for variant in range(VARIANTS) for name in SHORTCUTS] + [
        (CLEAN, n) for n in range(CLEAN_MODELS)
    ]
    work = (delayed(outcome)(given.out.resolve(), given.split, kind, *case) for kind in kinds for case in cases)
    table = pd.DataFrame(Parallel(given.jobs)(work))
    learnt, clean = table[table["learnt"]], table[table["shortcut"] == CLEAN]

    def counts(part: pd.DataFrame, column: str) -> list[str]:
        return [f"{part[column][part['kind'] == kind].sum()} of {(part['kind'] == kind).sum()}" for kind in kinds]

    rows = [[name, *counts(learnt[learnt["shortcut"] == name], "first")] for name in SHORTCUTS]
    rows += [["all that were learnt", *counts(learnt, "first")], ["… listed, if not first", *counts(learnt, "listed")]]
    rows += [["clean models with a suspect", *counts(clean, "any")]]
    print_table("The planted class and cue come first", ["shortcut", *kinds], rows)
    print(f"\nQueries for a clip: {table['queries'].mean():.0f} on average, and at most {table['queries'].max():.0f}.")


if __name__ == "__main__":
    main()
