"""Following and stopping a command that the server runs."""

import asyncio
import json
import sys
import threading

import pytest

from byway.web import routing

STREAM = {"Accept": "application/x-ndjson"}


@pytest.fixture
def endless(cli, repo):
    repo.write("wait.py", "import time\nprint('begun', flush=True)\ntime.sleep(50)")
    item = cli.add(action={"command": f'"{sys.executable}" wait.py'})
    return f"/api/suggestions/{item['suggestion_id']}"


def test_a_stopped_command_leaves_its_item_accepted(served, endless):
    assert "running nothing" in served.api.post(f"{endless}/stop").text
    body = {"confirm": True}
    with served.api.stream("POST", f"{endless}/accept", json=body, headers=STREAM) as reply:
        lines = reply.iter_lines()
        assert "begun" in next(lines)
        assert served.api.post(f"{endless}/execute", json=body).status_code == 409
        assert served.api.post(f"{endless}/stop", headers={"Byway-Actor": "qa"}).status_code == 403
        assert served.api.post(f"{endless}/stop").is_success
        record = json.loads(list(lines)[-1])["result"]
    assert (record["status"], record["execution"]["result"]) == ("accepted", "cancelled")
    assert served.api.post(f"{endless}/stop").status_code == 409


def test_stopping_an_edits_check_takes_the_edit_back(served, cli, repo, endless):
    check = json.dumps(f'"{sys.executable}" wait.py')
    repo.write(".git/byway/config.toml", f"verify = {check}\n")
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
    path = f"/api/suggestions/{cli.add('Rename it', action=edit)['suggestion_id']}"
    with served.api.stream("POST", f"{path}/accept", headers=STREAM) as reply:
        lines = reply.iter_lines()
        assert "begun" in next(lines) and repo.read("README.md") == "# Example\n"
        served.api.post(f"{path}/stop").raise_for_status()
        assert json.loads(list(lines)[-1])["result"]["status"] == "accepted"
    assert repo.read("README.md") == "# Sample\n"


def test_output_that_nobody_reads_does_not_pile_up():
    finished = threading.Event()

    def work(report):
        for _ in range(10 * routing.MOST_UNREAD):
            report({"output": "y\n"})
        finished.set()
        return "done"

    async def read_late():
        lines = routing.stream(work)
        first = await anext(lines)
        await asyncio.to_thread(finished.wait)
        return [json.loads(line) for line in [first, *[line async for line in lines]]]

    events = asyncio.run(read_late())
    assert len(events) < 2 * routing.MOST_UNREAD
    assert "output left out" in events[-2]["output"]
    assert events[-1] == {"result": "done"}
