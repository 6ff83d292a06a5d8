"""What `doctor` and the empty inbox know of the hosts, and which files `init` refuses."""

import json
import os

import pytest

from byway.hosts import checks
from byway.hosts.codex.install import own_hooks
from byway.hosts.table import is_connected
from byway.project.project import Project
from tests.hosts.test_install import put


def check(cli, name):
    return next(one for one in checks.check(Project.find(cli.root)) if one.name == name)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_project_is_connected_from_init_to_uninstall(cli, repo, tmp_path, host):
    project = Project.find(repo.worktree(tmp_path / "linked").root)
    repo.write(".claude/settings.local.json", "{}")
    assert not is_connected(project)
    cli("init", "--host", host, "--yes")
    assert is_connected(project)
    cli("uninstall", "--yes")
    assert not is_connected(project)


def test_the_plugin_connects_and_doctor_notices_it_beside_init(cli, repo, home):
    put(home / ".claude/settings.json", {"enabledPlugins": {"byway@byway": True}})
    put(home / ".codex/hooks.json", b"[" * 100_000)
    assert is_connected(Project.find(repo.root))
    assert check(cli, "Claude Code").detail == "set up by the plugin"
    cli("init", "--host", "claude", "--yes")
    assert "twice" in check(cli, "Claude Code").remedy


def test_codexs_trust_is_read_from_its_files(cli, repo, home):
    cli("init", "--host", "codex", "--yes")
    config = home / ".codex/config.toml"
    trusted = config.read_text() + "".join(
        f'[hooks.state.{json.dumps(hook.key)}]\ntrusted_hash = "{hook.digest}"\n'
        for hook in own_hooks(config.parent, {})
    )
    for text, detail in [
        (config.read_text(), "skips 9 of 9"),
        (trusted, "all 9 hooks are trusted"),
        (trusted + "enabled = false\n", "skips 1 of 9"),
        (trusted.replace("sha256:", "sha256:0", 2), "skips 2 of 9"),
        (trusted + "[features]\nhooks = false\n", "switched off"),
    ]:
        config.write_text(text)
        assert detail in check(cli, "Codex hook trust").detail


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude.json", b'{\n  // mine\n  "a": 1\n}', "line 2, column 3"),
        (".claude.json", b'{"a": 1,}', "no comments or trailing commas"),
        (".claude.json", b'{"a":' * 100_000, "nested too deeply"),
        (".codex/config.toml", b"a = " + b"[" * 100_000, "nested too deeply"),
    ],
    ids=["comment", "comma", "deep-json", "deep-toml"],
)
def test_a_refusal_names_the_fault(cli, home, name, content, cause):
    put(home / name, content)
    refusal = cli("init", "--host", "claude", "--host", "codex", "--yes", expect=1).stderr
    assert cause in refusal and "Nothing was changed" in refusal


def test_a_huge_settings_file_is_refused_unread(cli, home):
    os.truncate(put(home / ".claude.json", b""), 129 * 1024 * 1024)
    assert "limit of 128 MB" in cli("init", "--host", "claude", "--yes", expect=1).stderr
