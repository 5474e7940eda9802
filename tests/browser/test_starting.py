import sys

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.driver import EARMARK, OVERLAY, serving
from tests.helpers import ROOT, run

STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port")


@pytest.mark.parametrize("name", ["explore", "rankings", "grid", "examples", "compare", "audit"])
def test_a_deep_link_as_the_servers_first_visit(visit, tmp_path, name):
    with serving(tmp_path) as server:
        page = visit(server.url(name))
        expect(page).to_have_title(f"{name.title()} · Earmark")
        expect(page.locator(".headline").first).to_be_visible()
        expect(page.get_by_test_id("stPageLink")).to_have_count(6)
        expect(page.locator(".alert:not(.info)")).to_have_count(0)


@pytest.mark.parametrize("command", [(*EARMARK, "app", "--port"), STREAMLIT])
def test_both_ways_of_starting_stay_on_this_machine(visit, tmp_path, command):
    """`visit` fails on any request to another host, such as one for usage statistics."""
    with serving(tmp_path, command=command) as server:
        expect(visit(server.url()).locator(OVERLAY).first).to_be_visible()
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {"127.0.0.1"} <= {s.laddr.ip for s in sockets if s.status == "LISTEN"} <= {"127.0.0.1", "::1"}


def test_a_busy_port_is_named(app):
    done = run("app", "--port", app.port)
    assert done.returncode == 1 and f"Port {app.port} is not available" in done.stderr
