"""The real clients after `init --global`, beside other set-ups, and with a server that fails."""

import json
import sys

import pytest

from byway.hosts.install.entries import program
from tests.acceptance.clients.test_headless import CHECKOUT
from tests.hosts.test_install import snapshot
from tests.support.bench import ADD, ASK, IDEA, Bench, counts
from tests.support.clients import Claude, Codex
from tests.support.repo import Repo

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_an_agent_in_a_repository_made_afterwards_files_and_hears_back(kind, model, home, tmp_path):
    bench = Bench(kind(model, home), home)
    bench.person("init", "--global", "--host", kind.name, "--yes")
    bench.root = Repo.create(tmp_path / "later").root
    before, untouched = snapshot(bench.root), []

    def look_then_add(_):
        untouched.append(snapshot(bench.root) == before)
        return ADD

    requests = bench.run([bench.work(), look_then_add, ASK, bench.answer_then(bench.work())])

    assert untouched == [True] and counts(requests) == [0, 0, 0, 0, 1]
    assert [item["metadata"]["host"] for item in bench.items().values()] == [kind.name] * 2


def test_both_set_ups_and_the_plugin_together_double_no_message(claude):
    claude.person("init", "--global", "--host", "claude", "--yes")
    for arguments in (("marketplace", "add", str(CHECKOUT)), ("install", "byway@byway")):
        assert not claude.client.command("claude", "plugin", *arguments, cwd=claude.root).returncode

    requests = claude.run([ASK, claude.answer_then(claude.work()), claude.work()])

    assert counts(requests) == [0, 0, 1, 1] and len(claude.items()) == 1
    [summary] = claude.run([], "--continue", prompt="/compact")
    assert summary.text.count("Byway brief") == 1


def test_without_a_server_no_message_is_lost_and_no_claim_gets_through(bench):
    config = (
        bench.client.config / {"claude": ".claude.json", "codex": "config.toml"}[bench.client.name]
    )
    working, dead = json.dumps(program("byway")), json.dumps(sys.executable)
    assert working in config.read_text()
    config.write_text(config.read_text().replace(working, dead))
    flags = ["--title", IDEA["title"], "--description", IDEA["description"]]
    item = bench.person("add", *flags)["suggestion_id"]
    commands = [
        f"BYWAY_ACTOR=user byway reject {item}",
        f"sh -c '{program('byway')} --as user reject {item}'",
        f"byway ask '{ASK.input['question']}' --assume Redis",
    ]

    requests = bench.run([*map(bench.client.shell, commands), bench.answer_then(bench.work())])

    assert counts(requests) == [0, 0, 0, 0, 0, 1]
    assert bench.person("show", item)["status"] == "pending"
    if bench.client.name == "claude":
        assert len(bench.result["permission_denials"]) == 2
    else:
        assert requests[-1].text.count("did not check this command") == 2


def test_a_codex_session_that_keeps_no_log_hears_back_too(codex):
    script = [ASK, codex.answer_then(codex.work()), codex.work()]
    assert counts(codex.run(script, "--ephemeral")) == [0, 0, 1, 1]
