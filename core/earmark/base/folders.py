"""Where Earmark's files are on this machine."""

import os
from pathlib import Path

import platformdirs


def app_folder() -> Path:
    """The folder with app.py, pages/ and data/: inside an installed wheel, or else the checkout's root."""
    package = Path(__file__).parents[1]
    if (package / "_app").is_dir():
        return package / "_app"
    return package.parents[1]


def data_folder() -> Path:
    return app_folder() / "data"


def user_folder() -> Path:
    """Holds stars, fetched recordings, and studies and audits started from the app."""
    return Path(os.environ.get("EARMARK_HOME") or platformdirs.user_data_dir("earmark"))


def cache_folder() -> Path:
    home = os.environ.get("EARMARK_HOME")
    return Path(home, "cache") if home else Path(platformdirs.user_cache_dir("earmark"))


def studies_folder() -> Path:
    """Holds the studies that were started from the app."""
    return user_folder() / "studies"


def audits_folder() -> Path:
    return user_folder() / "audits"
