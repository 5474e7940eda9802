"""The folders that `earmark fetch` would make, from the real data and models that benchmarks and tests have."""

import os
from pathlib import Path

from earmark.tasks.fetching.sources import find_source
from earmark.tasks.scenes import write_scenes
from training.splits import recordings


def birdnet_files() -> tuple[Path, Path]:
    if "EARMARK_BIRDNET" not in os.environ:
        raise SystemExit("Set EARMARK_BIRDNET to the folder with BirdNET 2.4's FP32 model and its labels.")
    stem = Path(os.environ["EARMARK_BIRDNET"], "BirdNET_GLOBAL_6K_V2.4").resolve()
    return Path(f"{stem}_Model_FP32.tflite"), Path(f"{stem}_Labels.txt")


def yamnet_file() -> Path:
    return (recordings().parent / "models" / "yamnet.tflite").resolve()


def lay_out_birds(folder: Path) -> None:
    """Also trill_3s, which `earmark fetch` may not offer."""
    graph, names = birdnet_files()
    files = {file.name: file.resolve() for file in (recordings() / "birds").iterdir()}
    for link, file in (files | {"birdnet.tflite": graph, "birdnet-classes.txt": names}).items():
        (folder / link).symlink_to(file)


def lay_out_sounds(folder: Path) -> None:
    write_scenes(recordings() / "esc10", folder)
    (folder / "yamnet.tflite").symlink_to(yamnet_file())


def as_if_fetched(*sources: str) -> None:
    """Into the folder that EARMARK_HOME names, so never among a user's own recordings."""
    if "EARMARK_HOME" not in os.environ:
        raise SystemExit("Set EARMARK_HOME to a scratch folder.")
    for name in sources:
        folder = find_source(name).folder
        if not folder.is_dir():
            folder.mkdir(parents=True)
            {"birds": lay_out_birds, "sounds": lay_out_sounds}[name](folder)
