"""Which real recordings are for training, for choosing between designs, and for reporting."""

import os
from pathlib import Path

KITS = {"train": ("gogodze", "stargate", "tr808"), "choose": ("sonicpi", "audiophob"), "report": ("muldjord",)}
ESC10_FOLDS = {"train": "123", "choose": "4", "report": "5"}
COUGH_CHOOSE = 40  # recordings of each class


def recordings() -> Path:
    if "EARMARK_REAL_DATA" not in os.environ:
        raise SystemExit("Set EARMARK_REAL_DATA to the folder that holds recordings/; see docs/results.md.")
    return Path(os.environ["EARMARK_REAL_DATA"]) / "recordings"


def kit_folders(split: str) -> list[Path]:
    return [recordings() / "drums" / kit for kit in KITS[split]]


def cough_files(split: str, kind: str) -> list[Path]:
    """`kind` is "cough" or "other". File names are random ids, so their order is a fair split."""
    files = sorted((recordings() / "cough" / ("test" if split == "report" else "train") / kind).glob("*.flac"))
    return {"train": files[:-COUGH_CHOOSE], "choose": files[-COUGH_CHOOSE:], "report": files}[split]


def esc10_classes() -> list[str]:
    return sorted(folder.name for folder in (recordings() / "esc10").iterdir() if folder.is_dir())


def esc10_files(folds: str) -> list[Path]:
    """A name's first digit is its fold."""
    return sorted((recordings() / "esc10").glob(f"*/[{folds}]-*.ogg"))
