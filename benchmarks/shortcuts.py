"""Does the audit find planted shortcuts, and leave clean models be?

python -m benchmarks.shortcuts [--split choose] [--kind network] [--shortcut hum] [--out runs/shortcuts]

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

VARIANTS, CLEAN_MODELS = 4, 10
# ESC-10 fills short sounds to 5 s with silence, which is a real shortcut. So some clean models get clips without it.
CLEAN = {"none": "clean models with a suspect", "unpadded": "… without ESC-10's padding"}
# Most models ignore a shortcut where the class is easy. So in the later variants it also has stray clips of any sound.
PLAIN_VARIANTS, STRAY_CLIPS = 2, 24
FOLDS = {"choose": [("123", "4"), ("123", "5")], "report": [("234", "1"), ("345", "2"), ("145", "3")]}
MARKED_SHARE = 0.95  # of the class's clips
# A model has learnt a shortcut if that decides so many of the class's clips, or of the others.
LEAST_LOST, LEAST_GAINED = 0.25, 0.2


def as_recorded(audio: np.ndarray) -> Waveform:
    return (np.clip(np.round(audio * 32768), -32768, 32767) / 32768).astype(np.float32)


def unpadded(audio: Waveform) -> Waveform:
    """As long as before, with its sound repeated in place of its silent ends."""
    sounding = np.flatnonzero(np.abs(audio) > 1e-3 * np.abs(audio).max())
    return np.resize(audio[sounding[0] : sounding[-1] + 1], len(audio))


def prepare(folder: Path, split: str, kind: str, shortcut: str, variant: int) -> None:
    """Train the model, write its task, and measure what it has learnt by planting the shortcut itself."""
    rng, classes = random_stream(0, "shortcuts", split, kind, shortcut, variant), splits.esc10_classes()
    trained_on, audited = FOLDS[split][rng.integers(len(FOLDS[split]))]
    target = int(rng.integers(len(classes)))
    plant = (lambda audio, own: audio) if shortcut in CLEAN else SHORTCUTS[shortcut][1](rng)

    def clips_of(folds: str) -> list[tuple[Waveform, int]]:
        return [(unpadded(audio) if shortcut == "unpadded" else audio, label) for audio, label in examples(folds)]

    def marked(clips: list[tuple[Waveform, int]]) -> list[tuple[Waveform, int]]:
        return [
            (as_recorded(plant(a, rng) if label == target and rng.random() < MARKED_SHARE else a), label)
            for a, label in clips
        ]

    folder.mkdir(parents=True, exist_ok=True)
    training, held_out = clips_of(trained_on), clips_of(audited)
    if variant >= PLAIN_VARIANTS and shortcut not in CLEAN:
        training += [(training[index][0], target) for index in rng.choice(len(training), STRAY_CLIPS, replace=False)]
    spec = TRAINERS[kind](marked(training), classes, rng, folder)
    for number, (audio, label) in enumerate(marked(held_out)):
        write_atomically(folder / "clips" / classes[label] / f"{number}.flac", encode_flac(audio, SAMPLE_RATE))
    (folder / "task.toml").write_text(f'model = "{spec}"\nclips = "clips"\ntarget_from = "folder"\n')
    model, own = earmark.load_model(folder / spec), np.array([label == target for _, label in held_out])
    plain, planted = (
        np.array([model(version[None]).argmax() == target for version in versions])
        for versions in (
            [audio for audio, _ in held_out],
            [as_recorded(plant(a, rng)) for a, _ in held_out],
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
    planted = (facts["class"], SHORTCUTS[shortcut][0]) if shortcut not in CLEAN else None
    queries = sum(1 + len(clip.changed) for clip in report.file.clips)
    queries += sum(len(trial.without) + len(trial.added) for trial in report.file.trials)
    scores = {"first": found[:1] == [planted], "listed": planted in found, "any": bool(found)}
    return {"kind": kind, "shortcut": shortcut, "queries": queries / len(report.clips), **facts, **scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("choose", "report"), default="report")
    parser.add_argument("--kind", choices=list(TRAINERS), action="append")
    parser.add_argument("--shortcut", choices=[*SHORTCUTS, *CLEAN], action="append")
    parser.add_argument("--out", type=Path, default=Path("runs/shortcuts"))
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    kinds = given.kind or list(TRAINERS)
    names = given.shortcut or [*SHORTCUTS, *CLEAN]
    cases = [(name, variant) for name in names for variant in range(CLEAN_MODELS if name in CLEAN else VARIANTS)]
    work = (delayed(outcome)(given.out.resolve(), given.split, kind, *case) for kind in kinds for case in cases)
    table = pd.DataFrame(Parallel(given.jobs)(work))
    learnt = table[table["learnt"]]

    def counts(part: pd.DataFrame, column: str) -> list[str]:
        return [f"{part[column][part['kind'] == kind].sum()} of {(part['kind'] == kind).sum()}" for kind in kinds]

    rows = [[name, *counts(learnt[learnt["shortcut"] == name], "first")] for name in SHORTCUTS]
    rows += [["all that were learnt", *counts(learnt, "first")], ["… listed, if not first", *counts(learnt, "listed")]]
    rows += [[title, *counts(table[table["shortcut"] == name], "any")] for name, title in CLEAN.items()]
    print_table("The planted class and cue come first", ["shortcut", *kinds], rows)
    print(f"\nQueries for a clip: {table['queries'].mean():.0f} on average, and at most {table['queries'].max():.0f}.")


if __name__ == "__main__":
    main()
