"""Drums figures from Bolaños, Pepino, Meza and Ferrer (Interspeech 2025, arXiv 2506.04391) and its companion site.

They are for the authors' model and clips. FF is read off their bar charts, to about ±0.5.
"""

import pandas as pd

from earmark.methods.samplings import CELL_NAMES
from earmark.scoring.metrics import METRICS

MEANS = pd.DataFrame.from_dict(
    {
        "RF-noise": [0.89, 8.9, 15.7, 22.9, 33.7, 43.7, 41.3],
        "RF-zeros": [0.78, 5.0, 12.1, 23.0, 33.0, 44.6, 41.1],
        "LR-noise": [0.82, 9.3, 15.4, 22.0, 28.9, 35.3, 38.4],
        "LR-zeros": [0.79, 6.4, 19.6, 23.9, 31.7, 39.3, 38.2],
        "SHAP-noise": [0.78, 13.7, 17.5, 24.9, 26.4, 32.4, 32.5],
        "SHAP-zeros": [0.73, 9.6, 19.1, 22.5, 28.0, 32.9, 33.6],
    },
    orient="index",
    columns=METRICS,
)
_CELLS = {
    "RF-noise": [0.77, 0.78, 0.77, 0.81, 0.80, 0.79, 0.81, 0.82, 0.81],
    "RF-zeros": [0.64, 0.72, 0.73, 0.69, 0.73, 0.75, 0.70, 0.75, 0.77],
    "LR-noise": [0.60, 0.71, 0.71, 0.64, 0.77, 0.78, 0.70, 0.81, 0.81],
    "LR-zeros": [0.58, 0.62, 0.64, 0.64, 0.69, 0.69, 0.70, 0.76, 0.75],
}
# Within a cell, SHAP's AUC equals LR's.
GRID = pd.DataFrame([_CELLS[name.replace("SHAP", "LR")] for name in MEANS.index], MEANS.index, CELL_NAMES).assign(
    pooled=MEANS["auc"]
)
