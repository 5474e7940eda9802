"""Ten sessions click at random on a local server for five minutes. Fails on an exception or a leaked upload."""

import contextlib
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Error, Page

from benchmarks.driver import chromium, serving, settle
from earmark.reading.encoding import encode_flac
from earmark.tasks.drums.folders import counting_clips

SESSIONS = 10
TARGETS = "button:visible, [data-testid=stPageLink] a, [data-testid=stCheckbox], summary:visible, .event, .overlay"
# Not the browser's own dialogs, no downloads of recordings, and no studies or audits: they would outlive the run.
SKIPPED = ("Upload", "Start", "Record", "Download the recordings")


def upload(page: Page, url: str, file: Path) -> None:
    page.goto(url + "explore?source=own")
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_text(file.name).last.wait_for()
    settle(page)


def click_at_random(page: Page, rng: random.Random) -> bool:
    with contextlib.suppress(Error, IndexError):  # the page may change under the pointer
        target = rng.choice(page.locator(TARGETS).all())
        if not any(word in target.inner_text(timeout=1000) for word in SKIPPED):
            target.click(timeout=1500, force=True, no_wait_after=True)
            return True
    return False


def main(minutes: float) -> None:
    rng, problems, clicks = random.Random(0), set(), 0
    with tempfile.TemporaryDirectory() as name, serving(home := Path(name)) as server, chromium() as browser:
        pages = [browser.new_page(viewport={"width": 1280, "height": 900}) for _ in range(SESSIONS)]
        for index, (audio, _) in enumerate(counting_clips(SESSIONS // 2, 5)):
            for twin in (2 * index, 2 * index + 1):  # the same sound under two names, so that caches are shared
                (file := home / f"private-{twin}.flac").write_bytes(encode_flac(audio, 16000))
                upload(pages[twin], server.url(), file)
        began, memory = time.monotonic(), {}
        while (elapsed := time.monotonic() - began) < 60 * minutes:
            for index, page in enumerate(pages):
                clicks += click_at_random(page, rng)
                problems |= set(page.locator("[data-testid=stException], .alert.error").all_inner_texts())
                leaked = page.get_by_text("private-").filter(has_not_text=f"private-{index}")
                problems |= {f"Session {index} saw {text}" for text in leaked.all_inner_texts()}
            memory[int(elapsed // 30)] = psutil.Process(server.process.pid).memory_info().rss // 2**20
        log = (home / "server.log").read_text()
    print(f"{clicks} clicks. Server memory in MB, every 30 s: {list(memory.values())}")
    if problems or "Traceback" in log:
        sys.exit("\n".join([*problems, log]))
    print("No exception, and no session saw another's upload.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 5)
