"""Run or resume the bundled studies, or only those that you name: python -m benchmarks.studies [NAME]...

To replace one, delete its folder first. All of them take two to three hours on two cores.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import earmark
from benchmarks.fetched import as_if_fetched
from earmark.base.folders import data_folder
from earmark.cli.folders import drum_clips
from earmark.methods.peers import PEERS
from training.splits import kit_folders

Run = dict[str, Any]  # keywords of `run_study`
GRID: Run = {"explainers": list(PEERS)}
SIX: Run = GRID | {"samplings": ["pooled"]}
LEAN: Run = GRID | {"paper": False}
ONSET_EFFECT: Run = GRID | {"masks": ["zeros"], "samplings": ["onsets"], "surrogates": ["effect"]}
# A method gets an FF under each mask that the study has by then, so Onset-effect comes after the six.
STUDIES = {
    "drums": [GRID, ONSET_EFFECT],
    "sounds": [SIX | {"samples": 1000}, ONSET_EFFECT],  # a query is ten of YAMNet's windows
    "birds": [ONSET_EFFECT],
    "speech": [ONSET_EFFECT],
    "keyword": [LEAN],
    "known": [SIX, ONSET_EFFECT],
    "real-drums": [SIX, ONSET_EFFECT],
    "cough": [SIX, ONSET_EFFECT],
    "hans": [SIX, ONSET_EFFECT],
    "hans-twin": [SIX, ONSET_EFFECT],
    "sounds-grid": [{"default": False, "samples": 500}],
}


def task_for(study: str, scratch: Path) -> str | Path:
    if study == "real-drums":
        drum_clips(scratch / study, kit_folders("report"))
        return scratch / study / "task.toml"
    if study == "sounds-grid":  # the whole grid is nine samplings, so it gets two scenes of each class
        lines = (data_folder() / "tasks" / "sounds.toml").read_text("utf-8").splitlines()
        kept = [line for line in lines if not line.startswith(("clips", "explainers"))]
        (scratch / "sounds.toml").write_text("\n".join(['clips = "report/*/*-0[12].flac"', *kept]), "utf-8")
        return scratch / "sounds.toml"
    return study


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_HOME"] = scratch
        as_if_fetched("birds", "sounds")
        for name in sys.argv[1:] or STUDIES:
            task = task_for(name, Path(scratch))
            for run in STUDIES[name]:
                study = earmark.run_study(task, data_folder() / "studies" / name, **run)
            print(f"{name}: {len(study.clips)} clips, {len(study.methods)} methods, failed: {study.failed}", flush=True)


if __name__ == "__main__":
    main()
