import os

import pytest

pytest.importorskip("playwright", reason="the browser tests need the dev extra")

from playwright.sync_api import expect

from benchmarks.driver import chromium, chromium_path, firefox, serving, settle
from tests.helpers import AWKWARD, write_task

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    in_firefox = os.environ.get("EARMARK_BROWSER") == "firefox"
    if not (in_firefox or chromium_path()):
        pytest.skip("needs Chromium on PATH, or named in EARMARK_CHROMIUM")
    with firefox() if in_firefox else chromium() as started:
        yield started


@pytest.fixture(scope="package")
def own_task(tmp_path_factory):
    return write_task(tmp_path_factory.mktemp("own"), [AWKWARD, "b", "c"], name=AWKWARD)


@pytest.fixture(scope="package")
def app(browser, own_task, tmp_path_factory):
    """One server for the tests that leave nothing behind."""
    with serving(tmp_path_factory.mktemp("home"), "--task", own_task) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a URL in a new session. The test fails if a page shows an exception or reaches beyond this machine."""
    pages, problems = [], []

    def note_request(request):
        if not request.url.startswith(("http://localhost", "file:", "data:", "blob:")):
            problems.append(request.url)

    def opened(url):
        pages.append(page := browser.new_page(viewport={"width": 1440, "height": 1000}))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", note_request)
        page.goto(url)
        if url.startswith("http"):
            settle(page)
        return page

    yield opened
    for page in pages:
        if not page.is_closed():
            problems += page.get_by_test_id("stException").all_inner_texts()
            page.close()
    assert not problems
