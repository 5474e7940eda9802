"""Retake the screenshots in docs/images. The first needs BirdNET and the real data."""

import re
import tempfile
from pathlib import Path
from typing import Literal

from PIL import Image

from benchmarks.driver import chromium, serving, settle
from benchmarks.real_models import birds_task

IMAGES = Path(__file__).parents[1] / "docs/images"
REDSTART = "Setophaga ruticilla_American Redstart"
SHOTS: dict[str, tuple[str, Literal["light", "dark"]]] = {
    "explore": (f"explore?task=birds&clip=dawn_60s&start=43.5&target={REDSTART}&over=time-frequency", "light"),
    "what-if": ("explore?task=drums&hide=2.6169-3.4023", "dark"),
    "rankings": ("rankings?task=drums", "light"),
    "examples": ("examples?task=drums", "light"),
    "compare": ("compare", "dark"),
    "tiles": ("explore?task=voices", "light"),
    "audit": ("audit", "light"),
}


def unlabelled_birds(folder: Path) -> Path:
    """The recording in the picture has no labels, which a task with labels would warn of."""
    path = birds_task("birds", folder).path
    path.write_text(re.sub(r"(?m)^labels = .*$", "", path.read_text("utf-8")), "utf-8")
    return path


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        serving(Path(home), "--task", unlabelled_birds(Path(home))) as server,
        chromium() as browser,
    ):
        for name, (path, scheme) in SHOTS.items():
            page = browser.new_page(viewport={"width": 1440, "height": 860}, color_scheme=scheme)
            page.goto(server.url(path))
            settle(page)
            page.wait_for_timeout(1500)
            page.screenshot(path=(file := IMAGES / f"{name}.png"))
            Image.open(file).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(file, optimize=True)
