"""Waits in Chromium, from the action to the drawn picture."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.driver import EARMARK, chromium, serving, settle
from benchmarks.large_study import write_large_study
from benchmarks.real_models import birds_task
from benchmarks.tables import print_table

# Players draw inside shadow roots.
PLAYERS = "[...document.querySelectorAll('[data-testid=stBidiComponentIsolated]')].flatMap(n => n.shadowRoot ?? [])"
CHART = "document.querySelector('.st-key-bars_ff .bars .point')"
GRID = "document.querySelector('.st-key-grid_shap .bars .point')"
EXAMPLES = f"{PLAYERS}.filter(root => root.querySelector('.overlay rect')).length === 6"


def showing(*words: str) -> str:
    holds = " && ".join(f"root.querySelector('.player')?.textContent.includes({word!r})" for word in words)
    return f"{PLAYERS}.some(root => {holds} && root.querySelector('.overlay rect'))"


def waited(page: Page, action: Callable[[], object], drawn: str, began: float | None = None) -> float:
    began = began or time.perf_counter()
    action()
    page.wait_for_function(f"() => {drawn}", timeout=120_000)
    page.evaluate("() => new Promise(requestAnimationFrame)")
    took = time.perf_counter() - began
    settle(page)
    page.wait_for_timeout(600)  # a visitor's glance
    return took


def clicked(page: Page, name: str, drawn: str, nth: int = 0) -> float:
    box = page.get_by_text(name, exact=True).nth(nth).bounding_box()
    assert box
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    return waited(page, page.mouse.up, drawn)


def _start(browser: Browser, home: Path, program: tuple[str, ...]) -> float:
    page, began = browser.new_page(), time.perf_counter()
    with serving(home, command=(*program, "app", "--port")) as server, page:
        return waited(page, lambda: page.goto(server.url(), wait_until="commit"), showing("drums-001"), began)


def _installed(folder: Path) -> tuple[str, ...]:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", Path(__file__).parents[1]], check=True, capture_output=True)
    return (str(folder / "bin/earmark"),)


def _clicks(page: Page) -> Iterator[tuple[str, list[float], str]]:
    yield "another clip, default method", [clicked(page, "Next", showing(f"drums-00{n}")) for n in range(2, 7)], "0.7 s"
    yield "a result already computed", [clicked(page, "Previous", showing(f"drums-00{n}")) for n in (5, 4, 3)], "0.4 s"
    page.get_by_role("button", name="Hide", exact=True).click()
    hidden = [f"{PLAYERS}[0].querySelectorAll('.hidden-span').length === {count}" for count in (1, 0) * 3]
    outcome = "document.body.innerText.includes('What-if: ')"
    yield (
        "a what-if",
        [clicked(page, "kick", f"{drawn} && {'!' * (n % 2)}{outcome}") for n, drawn in enumerate(hidden)],
        "0.4 s",
    )
    pages = {
        "Rankings": CHART,
        "Grid": GRID,
        "Examples": EXAMPLES,
        "Compare": showing("beep"),
        "Audit": "document.body.innerText.includes('No suspect was found')",
        "Explore": showing("drums-003", "Default"),
    }
    first, *later = ({name: clicked(page, name, drawn) for name, drawn in pages.items()} for _ in range(4))
    for name in pages:
        yield f"to {name} (first visit {first[name]:.2f} s)", [visit[name] for visit in later], "0.4 s"
    forests = [clicked(page, "RF-noise", showing("RF-noise"))]
    forests += [clicked(page, "Next", showing(f"drums-00{n}", "RF-noise")) for n in (4, 5, 6)]
    yield f"RF-noise at 3000 on a new clip (the first {forests[0]:.2f} s)", forests[1:], "2.5 s"


def _with_frequency(page: Page) -> tuple[str, list[float], str]:
    tiled = f"{PLAYERS}.some(root => root.querySelector('.by-pitch'))"
    clicked(page, "Default", showing("Default"))
    times = [clicked(page, "Frequency too", tiled)]
    times += [clicked(page, "Next", f"{showing(f'drums-0{n:02}')} && {tiled}") for n in range(7, 12)]
    return f"another clip, with frequency (the first {times[0]:.2f} s)", times[1:], "1 s"


def _with_birdnet(browser: Browser, home: Path) -> Iterator[tuple[str, list[float], str]]:
    """A step to the next detection is the same work as a click on it."""
    (home / "birds").mkdir()
    with serving(home, "--task", birds_task("birds", home / "birds").path) as server:
        page, drafts, finals = browser.new_page(viewport={"width": 1440, "height": 1100}), [], []
        waited(page, lambda: page.goto(server.url("explore?clip=dawn_60s&start=12")), showing("12 s to"))
        for start in (15, 16.5, 18, 19.5, 21):
            box = page.get_by_text("Next detection").bounding_box()
            assert box
            page.mouse.click(box["x"] + 20, box["y"] + 10)
            began = time.perf_counter()
            page.wait_for_function(f"() => {showing(f', {start:g} s to')}")
            drafts.append(time.perf_counter() - began)
            finals.append(waited(page, lambda: None, "!document.body.innerText.includes('A first draft')", began))
    yield "BirdNET: a detection to its first draft", drafts, "1 s"
    yield "BirdNET: a detection to its final picture", finals, "4 s"


def _rows(browser: Browser, home: Path) -> Iterator[tuple[str, list[float], str]]:
    yield (
        "command to first overlay, first start after `pip install`",
        [_start(browser, home, _installed(home / "venv"))],
        "8 s",
    )
    yield "command to first overlay, later starts", [_start(browser, home, EARMARK) for _ in range(3)], "4 s"
    write_large_study(home / "large", 5000)
    with serving(home, "--study", home / "large") as server:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        waited(page, lambda: page.goto(server.url("explore?study=drums")), showing("drums-001"))
        page.wait_for_timeout(2000)
        yield from _clicks(page)
        yield _with_frequency(page)
        waited(page, lambda: page.goto(server.url("explore?study=large")), showing("drums-001"))
        for name, drawn in (("Rankings", CHART), ("Examples", EXAMPLES)):
            yield f"to {name}, first visit to a study of 5,000 clips", [clicked(page, name, drawn)], "1.5 s"
    yield from _with_birdnet(browser, home)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        rows = ((path, f"{statistics.median(times):.2f} s", aim) for path, times, aim in _rows(browser, Path(home)))
        print_table("In the browser", ["path", "measured", "aim"], rows)
