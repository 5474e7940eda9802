"""Starting the app and driving it in Chromium. The browser tests use this too."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.ports import free_port, wait_for_port

EARMARK = (sys.executable, "-m", "earmark")
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
OVERLAY = ".player .overlay rect"


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]

    def url(self, path: str = "") -> str:
        return f"http://localhost:{self.port}/{path}"


def chromium_path() -> str | None:
    names = (os.environ.get("EARMARK_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET_FLAGS + FAKE_MICROPHONE)


@contextmanager
def firefox() -> Iterator[Browser]:
    """The system's own, driven through WebDriver BiDi."""
    microphone: dict[str, str | float | bool] = {
        "media.navigator.streams.fake": True,
        "media.navigator.permission.disabled": True,
    }
    with sync_playwright() as playwright:
        path = shutil.which("firefox") or shutil.which("firefox-esr")
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=microphone)


@contextmanager
def serving(home: Path, *options: object, command: Sequence[str] = (*EARMARK, "app", "--port")) -> Iterator[Server]:
    """`home` holds the stars and the server's log. `command` is followed by the port."""
    port = free_port()
    home.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"EARMARK_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    with (home / "server.log").open("ab") as log:
        process = subprocess.Popen(
            [*command, str(port), *map(str, options)], cwd=home, env=environment, stdout=log, stderr=log
        )
    try:
        wait_for_port(port, process)
        yield Server(port, process)
    finally:
        process.kill()
        process.wait()


def settle(page: Page) -> None:
    """Wait until the page has stopped running for a moment, with no job in progress."""
    page.wait_for_function(
        """() => {
            const idle = document.querySelector('[data-test-script-state="notRunning"] .brand')
                && !document.querySelector('[data-testid="stSkeleton"], .waiting');
            window.idleSince = idle ? window.idleSince || performance.now() : 0;
            const settled = idle && performance.now() - window.idleSince > 400;
            if (settled) window.idleSince = 0;
            return settled || document.querySelector('[data-testid="stException"]');
        }""",
        timeout=60_000,
    )
