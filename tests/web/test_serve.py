"""`byway serve` as a process."""

import contextlib
import re
import signal
import sys

import httpx
import pytest

from byway.web import server


@contextlib.contextmanager
def started(cli, *arguments):
    with cli.start(*arguments) as process:
        try:
            printed = ""
            for line in process.stdout:
                printed += line
                if "API token" in line:
                    break
            link = re.search(r"http://\S+", printed)
            assert link, printed + process.stderr.read()
            with httpx.Client(base_url=link[0].partition("/login")[0], timeout=60) as client:
                landing = client.get(link[0]).headers["location"]
                client.headers["Byway-Key"] = landing.partition("#key=")[2]
                yield process, client, printed
        finally:
            process.kill()


def test_a_port_that_was_asked_for_and_is_taken_is_an_error(cli):
    with server.listen(server.LOOPBACK, 0) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], expect=1)
    assert "Cannot listen" in result.stderr and "--port" in result.stderr


def test_a_short_fixed_token_is_refused(cli):
    assert "web.token" in cli("serve", env={"BYWAY_WEB_TOKEN": "short"}, expect=2).stderr


@pytest.mark.slow
def test_it_listens_on_loopback_and_passes_over_a_busy_default_port(cli, monkeypatch):
    with server.listen(server.LOOPBACK, 0) as taken:
        monkeypatch.setenv("BYWAY_WEB_PORT", str(taken.getsockname()[1]))
        with started(cli, "serve", "--no-browser") as (_, client, printed):
            assert client.base_url.host == "127.0.0.1"
            assert "Nothing waits for you" in client.get("/").text
            bearer = {"Authorization": f"Bearer {printed.split()[-1]}"}
            assert client.get("/api/suggestions", headers=bearer).json()["total"] == 0


def accept_and_leave(client, identifier):
    headers = {"Accept": "application/x-ndjson", "Origin": str(client.base_url)}
    path = f"/api/suggestions/{identifier}/accept"
    with client.stream("POST", path, json={"confirm": True}, headers=headers) as reply:
        assert "begun" in next(reply.iter_lines())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_stopping_waits_for_a_command_whose_page_was_closed(cli):
    identifier = cli.add(action={"command": "echo begun; sleep 2"})["suggestion_id"]
    with started(cli, "serve", "--port", "0", "--no-browser") as (process, client, _):
        accept_and_leave(client, identifier)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
    assert cli.show(identifier)["status"] == "completed"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_second_interrupt_stops_the_command(cli):
    identifier = cli.add(action={"command": "echo begun; sleep 100"})["suggestion_id"]
    with started(cli, "serve", "--port", "0", "--no-browser") as (process, client, _):
        accept_and_leave(client, identifier)
        process.send_signal(signal.SIGINT)
        assert "Another Ctrl-C" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert cli.show(identifier)["status"] == "accepted"


@pytest.mark.slow
def test_the_demo_serves_real_findings(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with started(cli, "demo", "--serve", "--no-browser") as (_, client, _):
        found = client.get("/api/suggestions").json()["items"]
        assert "MISSING_PATH" in [item["metadata"].get("kind") for item in found]
        assert 'class="node' in client.get("/graph").text
