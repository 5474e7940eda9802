"""Where Earmark's files are on this machine, and how many cores it may use."""

import os
from pathlib import Path

import platformdirs


def app_folder() -> Path:
    """The folder with app.py, pages/ and data/: inside an installed wheel, or else the checkout's root."""
    packaged = Path(__file__).parent / "_app"
    return packaged if packaged.is_dir() else Path(__file__).parents[2]


def data_folder() -> Path:
    return app_folder() / "data"


def user_folder() -> Path:
    """Holds stars, and studies started from the app."""
    return Path(os.environ.get("EARMARK_HOME") or platformdirs.user_data_dir("earmark"))


def thread_count() -> int:
    """joblib and Dask give each worker its share of the cores through OMP_NUM_THREADS."""
    import joblib

    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() and int(share) else joblib.cpu_count()
