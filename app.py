"""Streamlit's entry. Each page stands alone, since a deep link can run one without this file."""

import runpy
from pathlib import Path

# Shown in place: a redirect would leave an entry in the history that Back could not get past.
runpy.run_path(str(Path(__file__).parent / "pages" / "explore.py"))
