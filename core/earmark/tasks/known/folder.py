"""Cases as a folder of clips and labels, and the one model that scores them all."""

import csv
import io
import json
from pathlib import Path

import numpy as np

from earmark.base.arrays import random_stream
from earmark.base.storage import write_atomically
from earmark.models.model import Model
from earmark.reading.audio import load_audio
from earmark.reading.encoding import encode_flac
from earmark.reading.events import Event
from earmark.tasks.known.cases import KINDS, RATE, SECONDS, Case, make_case, make_hard_case
from earmark.tasks.known.hard_rules import HARD_RULES
from earmark.tasks.known.sounds import SOUNDS


def write_cases(folder: Path, seed: int) -> None:
    """One case of each kind on each of our sounds. A case's name is its clip's, its events' label and its class."""
    table, described = io.StringIO(), {}
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["clip", "start", "end", "label"])
    for kind in (*KINDS, *HARD_RULES):
        for variant, (sound, synthesize) in enumerate(SOUNDS.items()):
            rng, name = random_stream(seed, "known", kind, sound), f"{kind} in {sound}".replace(" ", "-")
            if kind in KINDS:
                case = make_case(kind, synthesize(rng), rng)
            else:
                case = make_hard_case(kind, variant, synthesize(rng), rng)
            write_atomically(folder / f"{name}.flac", encode_flac(case.audio, RATE))
            spans = [(event.start, event.end) for event in case.events]
            writer.writerows([f"{name}.flac", *span, name] for span in spans or [(0, SECONDS)])
            described[name] = {"kind": kind, "hearing": case.hearing, "stretches": spans}
    write_atomically(folder / "labels.csv", table.getvalue().encode())
    write_atomically(folder / "cases.json", json.dumps(described).encode())


def read_cases(folder: Path) -> dict[str, Case]:
    cases = {}
    for name, case in json.loads((folder / "cases.json").read_text()).items():
        audio, events = np.asarray(load_audio(folder / f"{name}.flac")), [Event(*span) for span in case["stretches"]]
        cases[name] = Case(case["kind"], case["hearing"], audio, events)
    return cases


def folder_model(folder: Path) -> Model:
    cases = read_cases(folder)

    def log_odds(batch: np.ndarray) -> np.ndarray:
        return np.stack([case.log_odds(batch) for case in cases.values()], axis=1)

    return Model(log_odds, RATE, "log-odds", classes=list(cases), max_samples=SECONDS * RATE, pad=True)
