"""`byway init` and `byway uninstall`, and what `doctor` says of the result."""

import json
import os
import tomllib
from pathlib import Path

import pytest

import byway
from byway.hosts import checks
from byway.hosts.claude.install import hook_groups
from byway.hosts.install.target import SKILLS
from byway.project.project import Project
from tests.support.cli import Cli
from tests.support.repo import Repo

BOTH = ("--host", "claude", "--host", "codex", "--yes")
LOCAL = ".claude/settings.local.json"
THEIR_HOOK = {"hooks": [{"type": "command", "command": "lint --fix"}]}
THEIR_SETTINGS = {"hooks": {"Stop": [THEIR_HOOK]}, "permissions": {"allow": ["Read"]}, "é": 1.5}
JSON_FORMS = {
    "compact": json.dumps(THEIR_SETTINGS).encode(),
    "tabs-crlf-bom": json.dumps(THEIR_SETTINGS, indent="\t")
    .replace("\n", "\r\n")
    .encode("utf-8-sig"),
    "utf-16": json.dumps(THEIR_SETTINGS, ensure_ascii=False).encode("utf-16"),
    "empty": b"",
    "empty-tables": b'{"hooks": {"Stop": []}, "permissions": {"allow": []}}',
}
TOML_FORMS = {
    "comments": b'# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "y"\n\n[tui]\na = 1',
    "crlf": b'model = "x"\r\n\r\n\r\n',
    "inline": b'mcp_servers = { other = { command = "y" } }\n',
    "dotted": b'mcp_servers.other.command = "y"\nmodel = "x"\n',
    "scattered": b'[mcp_servers.a]\ncommand = "y"\n[tui]\n[mcp_servers.other]\ncommand = "y"\n',
    "empty-table": b"[mcp_servers]\n",
}


def snapshot(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return path


def load(path):
    return json.loads(path.read_bytes())


def round_trip(cli, home):
    """Install twice and uninstall. Returns the files as they were while installed."""
    before = snapshot(cli.root, home)
    cli("init", *BOTH)
    installed = snapshot(cli.root, home)
    assert cli("init", *BOTH, "--json").json["changes"] == []
    assert snapshot(cli.root, home) == installed != before
    cli("uninstall", "--yes")
    assert snapshot(cli.root, home) == before
    return installed


def test_a_fresh_machine_is_left_as_it_was_found(cli, repo, home):
    installed = round_trip(cli, home)

    server = json.loads(installed[home / ".claude.json"])["projects"][repo.root.as_posix()]
    assert os.access(server["mcpServers"]["byway"]["command"], os.X_OK)
    for host in (".claude", ".codex"):
        skills = {path.parent.name for path in installed if path.match(f"{host}/skills/*/SKILL.md")}
        assert skills == {path.parent.name for path in SKILLS.glob("*/SKILL.md")} >= {"suggestions"}


def test_a_folder_outside_git_is_left_as_it_was_found(home, tmp_path):
    assert tmp_path / LOCAL in round_trip(Cli(tmp_path), home)


def test_it_leaves_git_clean_and_prints_the_snippet(cli, repo):
    printed = cli("init", *BOTH).stdout
    assert repo.git("status", "--porcelain") == ""
    assert LOCAL in printed and '{"mcpServers": {"byway"' in printed and "/hooks" in printed


@pytest.mark.parametrize("form", JSON_FORMS)
def test_others_json_settings_are_kept_and_restored(cli, repo, home, form):
    paths = [repo.root / LOCAL, home / ".codex/hooks.json", home / ".claude.json"]
    for path in paths:
        put(path, JSON_FORMS[form])

    settings = json.loads(round_trip(cli, home)[paths[0]])

    assert "mcp__byway__add" in settings["permissions"]["allow"]
    if not form.startswith("empty"):
        assert settings["hooks"]["Stop"][0] == THEIR_HOOK and settings["é"] == 1.5


@pytest.mark.parametrize("form", TOML_FORMS)
def test_others_codex_settings_are_kept_and_restored(cli, home, form):
    path = put(home / ".codex/config.toml", TOML_FORMS[form])

    settings = tomllib.loads(round_trip(cli, home)[path].decode())

    assert settings["mcp_servers"].pop("byway")["args"] == ["mcp"]
    assert settings.pop("mcp_optional_startup_grace_ms") > 1000
    assert settings == {"mcp_servers": {}} | tomllib.loads(TOML_FORMS[form].decode())


def test_later_edits_survive_uninstall(cli, repo, home):
    cli("init", *BOTH)
    settings = load(repo.root / LOCAL)
    settings["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    settings["permissions"]["allow"].append("Read")
    put(repo.root / LOCAL, settings)
    config, skill = home / ".codex/config.toml", home / ".claude/skills/suggestions/SKILL.md"
    put(config, b"# mine\n" + config.read_bytes() + b"\n# about the screen\n[tui]\na = 1\n")
    mine = put(skill, skill.read_bytes().replace(b"# Review", b"# My review")).read_bytes()

    cli("uninstall", "--yes")

    assert load(repo.root / LOCAL) == {
        "hooks": {"Stop": [THEIR_HOOK]},
        "permissions": {"allow": ["Read"]},
    }
    assert [line for line in config.read_text().splitlines() if line] == [
        *("# mine", "# about the screen", "[tui]", "a = 1")
    ]
    assert skill.read_bytes() == mine


def test_someone_elses_skill_of_the_same_name_is_kept(cli, home):
    skill = put(home / ".claude/skills/suggestions/SKILL.md", b"Mine.\n")
    assert "your own version" in cli("init", *BOTH).stdout
    assert skill.read_bytes() == b"Mine.\n"


@pytest.mark.parametrize("where", ["~/.claude/settings.json", ".claude/settings.json", LOCAL])
def test_an_existing_status_line_is_neither_replaced_nor_shadowed(cli, repo, where):
    theirs = {"type": "command", "command": "my-line; byway statusline"}
    put(repo.root / Path(where).expanduser(), {"statusLine": theirs})

    assert "status line was kept" in cli("init", *BOTH).stdout

    assert load(repo.root / LOCAL).get("statusLine") == (theirs if where == LOCAL else None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude.json", b"{ // a comment\n}"),
        (".codex/hooks.json", b'{"hooks": []}'),
        (".codex/config.toml", b"model = "),
    ],
)
def test_an_unreadable_file_stops_everything_before_any_change(cli, repo, home, name, content):
    path = put(home / name, content)
    before = snapshot(repo.root, home)

    assert str(path) in cli("init", *BOTH, expect=1).stderr

    assert snapshot(repo.root, home) == before


def test_nothing_changes_without_consent(cli, repo, home):
    before = snapshot(repo.root, home)
    assert "--yes" in cli("init", "--host", "claude", expect=1).stderr
    assert '+    "Stop": [' in cli("init", "--host", "claude", "--dry-run").stdout
    assert snapshot(repo.root, home) == before


def test_only_the_hosts_found_are_set_up(cli, home, monkeypatch):
    monkeypatch.setattr("byway.hosts.install.installer.shutil.which", lambda name, path=None: None)
    monkeypatch.setattr("byway.hosts.install.entries.program", lambda name: f"/bin/{name}")
    assert cli("init", "--yes", "--json").json["hosts"] == []
    (home / "elsewhere").mkdir()
    assert cli("init", "--yes", "--json", env={"CODEX_HOME": str(home / "elsewhere")}).json[
        "hosts"
    ] == ["codex"]
    assert (home / "elsewhere/hooks.json").exists()


def test_shared_files_go_with_the_last_project(cli, home, tmp_path):
    put(home / ".claude.json", b'{"theme":"dark"}')
    before = snapshot(home)
    second = Cli(Repo.create(tmp_path / "second").root)
    cli("init", *BOTH)
    second("init", *BOTH)

    assert f"still used by {second.root}" in cli("uninstall", "--yes").stdout
    assert list(load(home / ".claude.json")["projects"]) == [second.root.as_posix()]
    second("uninstall", "--yes")

    assert snapshot(home) == before


def test_a_moved_installation_is_updated_in_place(cli, repo, home):
    cli("init", *BOTH)
    path = home / ".codex/hooks.json"
    current = load(path)
    current["hooks"]["Stop"].append(THEIR_HOOK)
    put(path, current)
    moved = json.loads(json.dumps(current))
    moved["hooks"]["Stop"][0]["hooks"][0]["command"] = "'/old place/byway-hook'"
    put(path, moved)

    cli("init", *BOTH)

    assert load(path) == current


def test_entries_are_removed_even_if_the_record_of_them_is_lost(cli, repo, home):
    cli("init", *BOTH)
    put(home / ".local/state/byway/installed.json", b"{broken")
    cli("uninstall", "--yes")
    assert not [
        path for path, data in snapshot(repo.root, home).items() if data and b"byway" in data
    ]
    assert repo.git("status", "--porcelain") == ""


def test_a_linked_settings_file_stays_a_link(cli, home):
    real = put(home / "dotfiles/codex.toml", b'model = "x"\n')
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").symlink_to(real)
    assert b"byway" in round_trip(cli, home)[real]
    assert (home / ".codex/config.toml").is_symlink()


def test_init_from_a_worktree_sets_up_the_whole_project_and_saves_the_store(repo, tmp_path):
    linked = Cli(repo.worktree(tmp_path / "linked").root)
    linked("init", *BOTH, env={"BYWAY_STORE": str(tmp_path / "store")})
    assert (repo.root / LOCAL).exists()
    assert Project.find(repo.root).store_location == str(tmp_path / "store")


def test_uninstall_keeps_the_inbox(cli):
    cli("init", *BOTH)
    item = cli.add()["suggestion_id"]
    cli("uninstall", "--yes")
    assert cli.show(item)["status"] == "pending"


def test_doctor_finds_broken_wiring(cli, repo, home):
    def failures():
        return [check.detail for check in checks.check(Project.find(repo.root)) if not check.ok]

    (home / ".claude").mkdir()
    assert failures() == []
    cli("init", "--host", "claude", "--yes")
    assert failures() == []

    (home / ".claude.json").unlink()
    put(home / ".claude/settings.json", {"disableAllHooks": True})
    repo.write(".git/byway/hook-error.txt", "Traceback\nOSError: disk full\n")

    server, switch, fault = failures()
    assert "MCP server" in server and "disableAllHooks" in switch and "disk full" in fault
    assert "MCP server" in cli("doctor", expect=1).stdout


def test_the_plugin_wires_what_init_does():
    manifest = load(SKILLS.parent / ".claude-plugin/plugin.json")
    wanted = hook_groups("byway-hook", server="plugin:byway:byway")
    assert manifest["hooks"] == wanted
    assert manifest["version"] == byway.__version__


def test_entries_that_the_person_made_for_byway_are_restored(cli, repo, home):
    put(repo.root / LOCAL, {"permissions": {"allow": ["Bash(byway add:*)"]}})
    put(home / ".codex/config.toml", b'[mcp_servers.byway]\ncommand = "byway" # mine\n')
    round_trip(cli, home)


def test_the_persons_own_permission_outlasts_a_later_edit(cli, repo):
    theirs = {"permissions": {"allow": ["mcp__byway__add"]}}
    path = put(repo.root / LOCAL, theirs)
    cli("init", *BOTH)
    put(path, load(path) | {"model": "x"})

    cli("uninstall", "--yes")

    assert load(path) == theirs | {"model": "x"}


def test_uninstall_removes_a_sandboxs_spool_once_it_is_empty(cli, repo):
    repo.write(".byway-spool/.gitignore", "*\n")
    filing = repo.write(".byway-spool/1.json", "[]")
    cli("uninstall", "--yes")
    assert filing.exists() and repo.git("status", "--porcelain") == ""
    cli.add()
    cli("init", *BOTH)
    assert str(repo.root / ".git" / "byway") in cli("uninstall", "--yes").stdout
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_git_hooks_and_git_settings_are_never_touched(cli, repo, home):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 0\n")
    config, hooks = repo.root / ".git/config", repo.root / ".git/hooks"
    before = snapshot(hooks) | {config: config.read_bytes()}
    installed = round_trip(cli, home)
    assert {path: data for path, data in installed.items() if hooks in path.parents} | {
        config: installed[config]
    } == before


def test_codex_passes_on_what_names_the_project_and_opens_its_database(cli, home):
    cli("init", *BOTH)
    server = tomllib.loads((home / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]["byway"]
    assert {"BYWAY_STORE", "BYWAY_PROJECT", "PGPASSWORD"} <= set(server["env_vars"])


@pytest.mark.parametrize("init_again", [False, True])
@pytest.mark.parametrize("theirs", [None, b'{"model":  "x"}'])
def test_a_moved_project_is_left_as_it_was_found(home, tmp_path, theirs, init_again):
    put(home / ".claude.json", b'{"theme":"dark"}')
    old, new = Repo.create(tmp_path / "old").root, tmp_path / "new"
    if theirs:
        put(old / LOCAL, theirs)
    at_home = snapshot(home)
    in_project = {new / path.relative_to(old): data for path, data in snapshot(old).items()}
    Cli(old)("init", *BOTH)
    old.rename(new)

    if init_again:
        Cli(new)("init", *BOTH)
        assert list(load(home / ".claude.json")["projects"]) == [new.as_posix()]
    Cli(new)("uninstall", "--yes")

    assert (snapshot(home), snapshot(new)) == (at_home, in_project)


def test_a_new_project_does_not_take_the_place_of_one_that_is_out_of_reach(cli, home, tmp_path):
    away = Repo.create(tmp_path / "away").root
    Cli(away)("init", *BOTH)
    away.rename(tmp_path / "unmounted")
    cli("init", *BOTH)
    cli("init", *BOTH)
    assert away.as_posix() in load(home / ".claude.json")["projects"]


def test_init_cautions_about_a_tracked_settings_file_and_the_plugin(cli, repo, home):
    assert "Git tracks" not in cli("init", "--host", "claude", "--dry-run").stdout
    put(repo.root / LOCAL, {"enabledPlugins": {"byway@byway": True}})
    repo.git("add", "--force", LOCAL)
    shown = cli("init", "--host", "claude", "--dry-run").stdout
    assert f"Git tracks {LOCAL}" in shown and "each tool twice" in shown


def test_a_read_only_file_is_skipped_and_what_to_add_is_printed(cli, repo, home):
    config = put(home / ".codex/config.toml", b'model = "x"\n')
    config.chmod(0o444)

    printed = cli("init", *BOTH).stdout

    assert config.read_bytes() == b'model = "x"\n' and "except what is read-only" in printed
    assert (repo.root / LOCAL).exists() and (home / ".codex/hooks.json").exists()
    assert "what to add by hand" in cli("doctor", expect=1).stdout
    to_add = printed.partition("yourself:\n")[2].partition("For other MCP")[0]
    config.chmod(0o644)
    config.write_text(f'model = "x"\n{to_add}')
    config.chmod(0o444)
    assert "Already set up" in cli("init", *BOTH).stdout
    assert "Remove Byway's part yourself" in cli("uninstall", "--yes").stdout
    assert not (home / ".codex/hooks.json").exists()


def test_a_bare_repository_is_set_up_in_each_worktree(repo, home, tmp_path):
    bare = tmp_path / "bare.git"
    repo.git("clone", "--bare", repo.root, bare)
    first, second, third = folders = [tmp_path / name for name in ("first", "second", "third")]
    for folder in folders:
        repo.git("-C", bare, "worktree", "add", folder)
    before = snapshot(home, first, second)

    Cli(first)("init", *BOTH)

    assert list(load(home / ".claude.json")["projects"]) == [bare.as_posix()]
    assert all((folder / LOCAL).exists() for folder in folders)
    repo.git("-C", bare, "worktree", "remove", third)
    Cli(second)("uninstall", "--yes")
    assert snapshot(home, first, second) == before
