"""Earmark shows when in a clip an audio classifier found its evidence, and whether to believe it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.audio import load_audio
    from earmark.errors import EarmarkError, UndefinedMetric
    from earmark.events import Event
    from earmark.explanation import Explanation, explain
    from earmark.export.overlays import export_overlay, export_stars
    from earmark.export.studies import export_grid, export_rankings
    from earmark.labels.files import load_events
    from earmark.metrics import auc, deletion_curve, faithfulness, insertion_curve
    from earmark.model import Model
    from earmark.models.spec import load_model
    from earmark.study.runner import run_study
    from earmark.study.stored import load_study
    from earmark.task import load_task

__all__ = [
    "EarmarkError",
    "Event",
    "Explanation",
    "Model",
    "UndefinedMetric",
    "auc",
    "deletion_curve",
    "explain",
    "export_grid",
    "export_overlay",
    "export_rankings",
    "export_stars",
    "faithfulness",
    "insertion_curve",
    "load_audio",
    "load_events",
    "load_model",
    "load_study",
    "load_task",
    "run_study",
]

# Imported on first use, so that `earmark --help` loads no NumPy and an explanation loads no pandas.
_HOMES = {
    "audio": ["load_audio"],
    "errors": ["EarmarkError", "UndefinedMetric"],
    "events": ["Event"],
    "explanation": ["Explanation", "explain"],
    "export.overlays": ["export_overlay", "export_stars"],
    "export.studies": ["export_grid", "export_rankings"],
    "labels.files": ["load_events"],
    "metrics": ["auc", "deletion_curve", "faithfulness", "insertion_curve"],
    "model": ["Model"],
    "models.spec": ["load_model"],
    "study.runner": ["run_study"],
    "study.stored": ["load_study"],
    "task": ["load_task"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"earmark.{module}"), name)
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
