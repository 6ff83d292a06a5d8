"""Every run is kept, and can be followed and stopped from elsewhere."""

import json
import sys

import pytest

from byway.core.actors import PERSON
from byway.inbox import lookup
from byway.inbox.monitoring import metrics
from byway.inbox.running import execute, runs
from byway.runtime.desks import open_desk

CONFIRMED = execute.Approval(confirmed=True)


@pytest.fixture
def job(cli, repo):
    def file_job(script):
        repo.write("job.py", script)
        return cli.add(action={"command": f'"{sys.executable}" -u job.py'})["suggestion_id"]

    return file_job


def test_a_failure_outlasts_a_retry_a_rejection_and_done(cli, desk, repo, job):
    name = job("print('first'); exit(3)")
    cli("accept", name, "--yes", expect=1)
    repo.write("job.py", "print('second'); exit(4)")
    cli("execute", name, "--yes", expect=1)
    for step in (["reject"], ["reopen"], ["accept", "--no-run"], ["done", "--notes", "By hand"]):
        cli(*step, name)
    record = cli.show(name)
    kept = [*record["earlier_runs"], record["execution"]]
    assert [(run["result"], run["output"].strip(), run["started_by"]) for run in kept] == [
        ("failed", "first", "user"),
        ("failed", "second", "user"),
    ]
    counted = cli("analytics", "--json").json["executions"]
    assert (counted["succeeded"], counted["failed"]) == (0, 2)
    assert "status 3" in cli("show", name).stdout
    assert [row[-2] for row in metrics.totals(desk).execution[1].values()] == [2]


def test_an_imported_run_needs_real_times(cli, job):
    cli("accept", job("exit(3)"), "--yes", expect=1)
    [record] = cli.exported()
    bad = {"started_at": "soon", "completed_at": "never", "result": "failed"}
    record |= {"suggestion_id": "sug-other", "earlier_runs": [bad]}
    result = cli("import", "-", input=json.dumps(record), expect=None)
    assert result.exit_code and "earlier_runs" in result.stdout + result.stderr


def test_another_process_reads_the_redacted_output_and_stops_the_run(cli, desk, repo, job):
    name = job("import time; print('password=hunter2hunter2'); time.sleep(50)")
    with open_desk(repo.root) as other:

        def watch(_):
            if lookup.find(other, name)["execution"].get("output"):
                runs.stop(other.acting_as(PERSON._replace(name="ada")), name)

        record = execute.accept(desk, name, CONFIRMED, on_output=watch)
    run = record["execution"]
    assert (record["status"], run["result"], run["stopped_by"]) == ("accepted", "cancelled", "ada")
    assert run["output"].strip() == "password=[redacted]"
    assert "has run in part" in cli("reopen", name, expect=1).stderr


def test_ctrl_c_keeps_the_output_and_says_who(cli, desk, job):
    def interrupt(text):
        if "begun" in text:
            raise KeyboardInterrupt

    name = job("import time; print('begun'); time.sleep(50)")
    with pytest.raises(KeyboardInterrupt):
        execute.accept(desk, name, CONFIRMED, on_output=interrupt)
    run = cli.show(name)["execution"]
    assert (run["output"].strip(), run["stopped_by"]) == ("begun", "user")


def test_half_a_secret_is_not_stored_while_the_rest_is_to_come(cli, desk, job):
    name = job("import time; print('up\\nhttps://ada:sw0rdfish', end=''); time.sleep(50)")
    stored = []

    def watch(_):
        if output := lookup.find(desk, name)["execution"].get("output"):
            stored.append(output)
            raise runs.Stopped

    execute.accept(desk, name, CONFIRMED, on_output=watch)
    assert stored[0].split() == ["up"]
