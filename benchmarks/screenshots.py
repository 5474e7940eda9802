"""Retake the screenshots in docs/images."""

import tempfile
from pathlib import Path
from typing import Literal

from PIL import Image

from benchmarks.driver import chromium, serving, settle

IMAGES = Path(__file__).parents[1] / "docs/images"
SHOTS: dict[str, tuple[str, Literal["light", "dark"]]] = {
    "explore": ("explore", "light"),
    "what-if": ("explore?hide=2.6169-3.4023", "dark"),
    "rankings": ("rankings", "light"),
    "examples": ("examples", "light"),
    "compare": ("compare", "dark"),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as server, chromium() as browser:
        for name, (path, scheme) in SHOTS.items():
            page = browser.new_page(viewport={"width": 1440, "height": 860}, color_scheme=scheme)
            page.goto(server.url(path))
            settle(page)
            page.wait_for_timeout(1500)
            page.screenshot(path=(file := IMAGES / f"{name}.png"))
            Image.open(file).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(file, optimize=True)
