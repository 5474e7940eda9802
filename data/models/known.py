"""One class for each of the bundled cases, which listens to that case's stretches alone."""

from pathlib import Path

from earmark.tasks.known.folder import folder_model

model = folder_model(Path(__file__).parents[1] / "clips" / "known")
