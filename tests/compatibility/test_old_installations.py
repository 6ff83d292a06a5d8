"""`installation.json` holds a person's files before and after one release's `byway init`."""

import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from byway.hosts.codex.install import own_hooks
from tests.support.hook_driver import Agent
from tests.support.mcp_driver import McpClient

RECORDS = sorted(Path(__file__).parent.glob("*/installation.json"))
BOTH = ("--host", "claude", "--host", "codex", "--yes")
HOOK_FILES = ("project/.claude/settings.local.json", "home/.codex/hooks.json")


class Installation:
    """The recorded files, moved from `/sample` to this test's folders."""

    def __init__(self, record, home, root):
        self.places = {"home": home, "project": root, "bin": Path(sys.executable).parent}
        files = json.loads(record.read_bytes())
        self._write(files["before"])
        self.original = self.snapshot()
        self._write(files["after"])
        (root / ".git/byway").mkdir()

    def path(self, name):
        place, _, rest = name.partition("/")
        return self.places[place] / rest

    def _write(self, files):
        for name, text in files.items():
            for place, folder in self.places.items():
                text = text.replace(f"/sample/{place}", folder.as_posix())
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(text.encode())

    def snapshot(self):
        paths = (path for place in ("home", "project") for path in self.places[place].rglob("*"))
        return {path: path.read_bytes() if path.is_file() else None for path in paths}


@pytest.fixture(params=RECORDS, ids=lambda path: path.parent.name)
def old(request, home, repo):
    return Installation(request.param, home, repo.root)


def test_there_is_a_recorded_installation():
    assert RECORDS


@pytest.mark.slow
def test_its_server_hooks_and_status_line_still_close_the_loop(old, cli, repo):
    def run(command, payload):
        words, data = shlex.split(command), json.dumps(payload)
        done = subprocess.run(words, input=data, capture_output=True, text=True, check=True)
        return done.stdout

    server = tomllib.loads(old.path("home/.codex/config.toml").read_text())["mcp_servers"]["byway"]
    claudes = json.loads(old.path("home/.claude.json").read_bytes())["projects"]
    command = [server["command"], *server["args"]]
    same = claudes[repo.root.as_posix()]["mcpServers"]["byway"]
    assert [same["command"], *same["args"]] == command
    with McpClient(repo.root, command=command) as client:
        asked = [
            client.call("ask", {"sessionId": host}, question=f"Which cache for {host}?")
            for host in ("claude", "codex")
        ]
    settings = [json.loads(old.path(name).read_bytes()) for name in HOOK_FILES]
    assert "2 pending" in run(settings[0]["statusLine"]["command"], {"cwd": str(repo.root)})

    for host, question, table in zip(("claude", "codex"), asked, settings, strict=True):
        cli("answer", question["suggestion_id"], "Memcached")
        hook = table["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
        assert "Memcached" in run(hook, Agent(cli, host, host=host).payload("PostToolUse"))


def test_doctor_asks_only_for_codexs_trust(old, cli):
    old.path("home/.codex/sessions").mkdir()
    checks = cli("doctor", "--json", expect=1).json["checks"]
    assert [check["name"] for check in checks if not check["ok"]] == ["Codex hook trust"]


def test_init_changes_only_the_two_hooks_that_codex_can_run_faster(old, cli):
    def digests():
        return {hook.key: hook.digest for hook in own_hooks(old.path("home/.codex"), {})}

    before = digests()
    assert "would make the hooks faster" in cli("doctor", expect=None).stdout
    assert all(one["change"] != "keep" for one in cli("init", *BOTH, "--json").json["changes"])
    changed = [key.split(":")[-3] for key, digest in digests().items() if before[key] != digest]
    assert changed == ["pre_tool_use", "post_tool_use"]
    assert cli("init", *BOTH, "--json").json["changes"] == []


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstall_removes_it_whole(old, cli, upgraded):
    if upgraded:
        cli("init", *BOTH)
    cli("uninstall", "--yes")
    assert old.snapshot() == old.original
