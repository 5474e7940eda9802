"""Measure the bundled models as shipped, on data that they never trained on. Writes data/models/accuracy.json."""

import json

import numpy as np

from earmark.base.arrays import Waveform, random_stream
from earmark.models.spec import load_model
from earmark.tasks.drums.clips import load_kit, with_hum
from earmark.tasks.drums.synthesizer import synthesize_kit
from training import cough, drums, esc10, fitting, hans, splits

CLIPS = 1000


def accuracy(name: str, examples: list[tuple[Waveform, int]]) -> dict[str, float]:
    model = load_model(name)
    scores = [model(audio[None])[0] for audio, _ in examples]
    predicted = [row.argmax() if len(row) > 1 else int(row[0] > 0) for row in scores]
    return {"accuracy": float(np.equal(predicted, [label for _, label in examples]).mean()), "clips": len(examples)}


def main() -> None:
    rng = random_stream(0, "accuracy")
    kits = [synthesize_kit(rng) for _ in range(CLIPS)]
    real = splits.kit_folders("choose") + splits.kit_folders("report")
    tests = {
        "drums": {"synthesized": drums.examples(kits, CLIPS, rng)}
        | {folder.name: drums.examples([load_kit(folder)], CLIPS, rng) for folder in real},
        "cough": {split: cough.examples(split) for split in ("choose", "report")},
    }
    tests["hans"] = tests["hans-twin"] = {
        name: hans.examples(kits, CLIPS, random_stream(0, "accuracy", "hans"), marks=beeps)
        for name, beeps in (("with beep", True), ("without beep", False))
    }
    tests["hum"] = {
        name: hans.examples(kits, CLIPS, random_stream(0, "accuracy", "hum"), marks=hums, mark=with_hum)
        for name, hums in (("with hum", True), ("without hum", False))
    }
    tests["esc10"] = {split: esc10.examples(splits.ESC10_FOLDS[split]) for split in ("choose", "report")}
    measured = {name: {test: accuracy(name, clips) for test, clips in sets.items()} for name, sets in tests.items()}
    (fitting.MODELS / "accuracy.json").write_text(json.dumps(measured, indent=1) + "\n")
    for name, results in measured.items():
        print(name, {test: round(result["accuracy"], 3) for test, result in results.items()})


if __name__ == "__main__":
    main()
