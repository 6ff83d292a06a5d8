"""Builds in processes of their own: taking turns, being stopped and being killed."""

import os
import signal

import pytest

from byway import Inbox
from tests.support.adviser import EDIT, shell_agent
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """The agent edits, says which process runs it, and waits until this file exists."""
    gate = tmp_path / "gate"
    script = f"{EDIT}; echo $PPID; until [ -e {gate} ]; do sleep 0.1; done"
    for name, value in shell_agent(script).items():
        monkeypatch.setenv(name, value)
    yield gate
    gate.touch()


@pytest.fixture
def inbox(shop):
    with Inbox(shop.root) as inbox:
        yield inbox
        wait_until(lambda: not inbox.list(status="in-progress"))


def output(inbox, item):
    return wait_until(lambda: inbox.get(item).get("execution", {}).get("output"))


def ended(inbox, item):
    return wait_until(lambda: (now := inbox.get(item))["status"] != "in-progress" and now)


def test_two_go_on_at_a_time_and_the_rest_in_order(cli, inbox, gate):
    first, second, third, fourth = (cli.add(f"Note {n}")["suggestion_id"] for n in range(4))
    for item in (first, second, third, fourth):
        assert cli("do", item, "--background", "--json").json["outcome"] == "started"
    assert output(inbox, first) and output(inbox, second)
    assert "Being built by sh" in cli("show", first).stdout
    assert "Waiting for other builds" in cli("show", third).stdout
    for verb in ("do", "accept", "reject", "reopen", "defer", "done"):
        assert "being built" in cli(verb, first, expect=1).stderr

    cli("do", first, "--stop")
    assert "was stopped" in ended(inbox, first)["earlier_runs"][0]["error"]
    assert output(inbox, third)
    assert inbox.get(fourth)["execution"]["build"]["step"] == "waiting"
    gate.touch()
    assert all("+# rounded" in ended(inbox, n)["action"]["patch"] for n in (second, third, fourth))
    assert "patch" not in inbox.get(first)["action"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_after_a_kill_the_work_is_kept_and_nothing_restarts(cli, do, shop, inbox, gate, note, how):
    cli("accept", note)
    branch = inbox.build(note, background=True).branch
    os.kill(int(output(inbox, note)), how)
    record = ended(inbox, note)
    assert record["status"] == "accepted" and branch in record["earlier_runs"][0]["error"]
    assert "rounded" in shop.git("show", f"{branch}:src/cart.py")
    assert len(shop.git("worktree", "list").splitlines()) == 1
    cli("reopen", note)
    assert do(note, "touch more").json["files"] == ["more", "src/cart.py"]


def test_a_kill_during_the_check_or_with_the_files_gone(cli, do, shop, note):
    for script, check in [('rm -r "$PWD"; kill -9 $PPID', ""), (EDIT, "kill -9 $PPID")]:
        env = os.environ | shell_agent(script) | {"BYWAY_VERIFY": check}
        with cli.start("do", note, env=env) as process:
            assert process.wait(60) == -9
        assert cli.show(note)["status"] == "pending"
        assert len(shop.git("worktree", "list").splitlines()) == 1
    assert do(note, "true").json["files"] == ["src/cart.py"]


def test_revising_a_built_change_sends_it_round_again(cli, do, inbox, note):
    do(note, EDIT)
    again = shell_agent("""case "$0" in *"Also the tax"*) echo '# too' >> src/tax.py;; esac""")
    assert cli("revise", note, "Also the tax", env=again).stdout.startswith("Building")
    record = ended(inbox, note)
    assert record["metadata"]["version"] == 3 and "revision_request" not in record["metadata"]
    assert "+# rounded" in record["action"]["patch"] and "+# too" in record["action"]["patch"]

    cli("revise", note, "Something else", env=shell_agent("true"))
    assert "revision_request" in ended(inbox, note)["metadata"]
    assert "changed nothing" in cli("show", note).stdout


def test_a_team_store_holds_a_build_too(team_url, cli, inbox, gate, note):
    inbox.build(note, background=True)
    assert output(inbox, note)
    gate.touch()
    assert "+# rounded" in ended(inbox, note)["action"]["patch"]


def test_review_goes_on_while_it_builds_and_comes_back_to_it(cli, shop, inbox, gate, note):
    other = cli.add("Another note")["suggestion_id"]
    order = [record["suggestion_id"] for record in inbox.list()]
    said = cli("review", input="d\na\nl\nc\nq\n").stdout
    assert "It is with the next agent" in said and "1 being built" in said
    assert set(order) == {note, other} and inbox.get(order[0])["status"] == "pending"
    gate.touch()
    ended(inbox, order[1])
    cli("reject", order[0])
    cli("review", input="a\n")
    assert "rounded" in shop.read("src/cart.py")


def test_review_follows_a_build_to_its_end(cli, shop, inbox, gate, note, monkeypatch):
    cli("do", note, "--background")
    printed, followed = output(inbox, note), []
    monkeypatch.setattr(
        "byway.cli.review_loop.show_output", lambda text: (followed.append(text), gate.touch())
    )
    cli("review", input="f\na\n")
    assert "".join(followed) == printed and "rounded" in shop.read("src/cart.py")
