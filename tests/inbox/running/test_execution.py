import json
import shlex
import sys
from types import SimpleNamespace

import pytest

from byway.inbox.running import preview
from tests.support.waiting import wait_until

PYTHON = shlex.quote(sys.executable)
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
COUNTING = f"{PYTHON} -c \"open('count', 'a').write('x')\""


def configure(repo, **settings):
    lines = [f"{name.replace('__', '.')} = {json.dumps(value)}" for name, value in settings.items()]
    repo.write(".git/byway/config.toml", "\n".join(lines))


def test_file_accept_apply_undo_in_a_dirty_tree(cli, repo):
    original = b"\xef\xbb\xbf# Sample\r\n\r\nuncommitted"
    path = repo.write("README.md", original)
    name = cli.add(action=EDIT)["suggestion_id"]
    assert "+# Example" in cli.show(name)["preview"]["diff"]
    applied = cli("accept", name, "--json").json
    assert (applied["status"], applied["execution"]["result"]) == ("completed", "success")
    assert path.read_bytes() == original.replace(b"Sample", b"Example")
    assert cli("undo", name, "--json").json["status"] == "undone"
    assert path.read_bytes() == original


def test_an_edit_that_does_not_fit_leaves_the_item_open(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    repo.write("README.md", "Sample\nSample\n")
    assert "README.md" in cli("accept", name, expect=1).stderr
    assert (cli.show(name)["status"], repo.read("README.md")) == ("pending", "Sample\nSample\n")


def test_approval_is_bound_to_what_was_shown(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    shown = cli.show(name)["digest"]
    repo.write("README.md", "# Sample\nmore\n")
    assert "changed since" in cli("accept", name, "--expect", shown, expect=1).stderr
    shown = cli.show(name)["digest"]
    cli("modify", name, "--old", "Sample", "--new", "Other")
    cli("accept", name, "--no-run", "--expect", shown, expect=1)
    cli("accept", name, "--expect", cli.show(name)["digest"])
    assert repo.read("README.md") == "# Other\nmore\n"


def test_it_applies_in_the_worktree_where_it_is_run(cli, repo, tmp_path):
    other = repo.worktree(tmp_path / "other")
    action = {**EDIT, "file_path": str(repo.root / "README.md")}
    name = cli.add(action=action)["suggestion_id"]
    type(cli)(other.root)("accept", name)
    assert (repo.read("README.md"), other.read("README.md")) == ("# Sample\n", "# Example\n")
    cli("undo", name)
    assert other.read("README.md") == "# Sample\n"


def test_a_failed_check_restores_the_files_and_can_be_retried(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    script = "import sys; print(open('README.md').read()); sys.exit(3)"
    configure(repo, verify=f'{PYTHON} -c "{script}"')
    failed = cli("accept", name, "--json", expect=1).json
    assert (failed["status"], repo.read("README.md")) == ("failed", "# Sample\n")
    assert "# Example" in failed["execution"]["output"]
    assert name in repo.read(".git/byway/logs/errors.log")
    configure(repo, verify=f"{PYTHON} -c pass")
    assert cli("execute", name, "--json").json["status"] == "completed"


def test_a_file_that_a_failed_check_rewrote_is_left_and_its_old_content_kept(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    script = "open('README.md', 'w').write('# Rewritten'); exit(1)"
    configure(repo, verify=f'{PYTHON} -c "{script}"')
    assert "Could not restore README.md" in cli("accept", name, expect=1).stderr
    (kept,) = repo.root.glob(".git/byway/rescued/*/README.md")
    assert (repo.read("README.md"), kept.read_text()) == ("# Rewritten", "# Sample\n")


def test_a_command_is_shown_and_needs_confirmation(cli, repo):
    name = cli.add(action={"command": COUNTING})["suggestion_id"]
    refused = cli("accept", name, expect=1).stderr
    assert COUNTING in refused and "cannot be undone" in refused
    assert (cli.show(name)["status"], (repo.root / "count").exists()) == ("pending", False)
    assert cli("accept", name, "--yes", "--json").json["status"] == "completed"
    assert "cannot be undone" in cli("undo", name, expect=1).stderr


def test_an_edit_to_agent_settings_needs_confirmation(cli, repo):
    name = cli.add(action={"file_path": ".claude/settings.json", "content": "{}"})["suggestion_id"]
    cli("accept", name, expect=1)
    assert not (repo.root / ".claude").exists()
    cli("accept", name, "--yes")
    assert repo.read(".claude/settings.json") == "{}"


def test_a_command_that_hangs_fails(cli, repo):
    name = cli.add(action={"command": f'{PYTHON} -c "import time; time.sleep(99)"'})[
        "suggestion_id"
    ]
    configure(repo, execution__timeout_seconds=0.2)
    assert "timed out" in cli("accept", name, "-y", "--json", expect=1).json["execution"]["error"]


@pytest.mark.parametrize(
    "kind", ["edit-file", "spawn-agent", "review", "manual", "approve", "defer"]
)
def test_nothing_is_completed_by_doing_nothing(cli, kind):
    name = cli.add(action={"type": kind, "file_path": "README.md"})["suggestion_id"]
    assert cli("accept", name, "--json").json["status"] == "accepted"
    cli("execute", name, expect=1)
    assert cli("--as", "developer", "done", name, "--json").json["status"] == "completed"


@pytest.mark.parametrize(
    ("action", "setting", "passed"),
    [
        ({"type": "agent_switch", "agent": "qa"}, "agent_command", "$(touch pwned)"),
        ({"type": "run-workflow", "workflow": "a; touch pwned"}, "workflow_command", "a; touch"),
    ],
)
def test_a_launch_gets_the_items_text_as_one_argument(cli, repo, action, setting, passed):
    name = cli.add("Try $(touch pwned)", action=action)["suggestion_id"]
    configure(repo, **{f"execution__{setting}": f"{PYTHON} -c 'import sys; print(sys.argv[1])'"})
    cli("accept", name, expect=1)
    assert passed in cli("accept", name, "--yes", "--json").json["execution"]["output"]
    assert not (repo.root / "pwned").exists()


def test_prerequisites_come_first(cli, repo):
    second = {"action": EDIT, "context": {"prerequisites": ["one"]}}
    drafts = [
        {"title": f"Step {n}", "description": f"This is step {n}", **fields}
        for n, fields in (("one", {"suggestion_id": "one"}), ("two", second))
    ]
    one, two = (r["suggestion_id"] for r in cli("add", "--json", input=json.dumps(drafts)).json)
    assert one in cli("accept", two, expect=1).stderr
    cli("accept", one)
    cli("done", one)
    assert cli("accept", two, "--json").json["status"] == "completed"


def test_people_accepting_at_once_run_it_once(cli, repo):
    name = cli.add(action={"command": COUNTING})["suggestion_id"]
    racers = [cli.start("accept", name, "--yes") for _ in range(4)]
    for racer in racers:
        racer.communicate()
    assert sorted(racer.returncode for racer in racers) == [0, 1, 1, 1]
    assert repo.read("count") == "x"


WAITING = (
    f"{PYTHON} -c \"import os, time; open('count', 'a').write('x'); "
    "[time.sleep(0.05) for _ in range(1200) if not os.path.exists('release')]\""
)


@pytest.mark.parametrize("action", [EDIT, {"command": WAITING}], ids=["edit", "command"])
def test_after_a_kill_the_next_command_restores_and_requeues(cli, repo, action):
    name = cli.add(action=action)["suggestion_id"]
    configure(repo, verify=WAITING)
    victim = cli.start("accept", name, "--yes")
    wait_until((repo.root / "count").exists)
    assert cli.show(name)["status"] == "in-progress"
    assert ("Example" in repo.read("README.md")) == (action is EDIT)
    victim.kill()
    victim.communicate()
    repo.write("release", "")
    next_command = cli("add", "--title", "Any next command", "--description", "It cleans up.")
    assert f"{name}: The run was interrupted" in next_command.stderr
    assert repo.read("README.md") == "# Sample\n"
    assert (cli.show(name)["status"], repo.read("count")) == ("accepted", "x")


def test_auto_execution_needs_every_condition(cli, repo):
    def file(title, command=COUNTING, **fields):
        action = {"command": command, "auto_executable": True}
        fields = {"type": "learning", "impact": {"risk_level": "low"}} | fields
        return cli.add(title, action=action, **fields)["suggestion_id"]

    waiting = [file("While it is off")]
    configure(repo, execution__auto=True, execution__auto_commands=[COUNTING])
    waiting += [
        file("With more appended", f"{COUNTING} && touch pwned"),
        file("With another argument", f"{COUNTING} --fix"),
        file("With some risk", impact={"risk_level": "medium"}),
        file("Above P3", type="security"),
    ]
    allowed = file("Allowed to run")
    wait_until(lambda: cli.show(allowed)["status"] == "completed")
    assert {cli.show(name)["status"] for name in waiting} == {"pending"}
    assert repo.read("count") == "x"


def test_a_windows_path_in_the_agent_command_keeps_its_backslashes(cli, repo, desk, monkeypatch):
    name = cli.add(action={"type": "spawn-agent"})["suggestion_id"]
    configure(repo, execution__agent_command=r'C:\tools\agent.exe "a b" {prompt}')
    monkeypatch.setattr("byway.project.launch.sys", SimpleNamespace(platform="win32"))
    command = preview.preview(desk, desk.store.get(name)).command
    assert command[:2] == [r"C:\tools\agent.exe", "a b"]


def test_undo_does_not_claim_an_edit_that_left_with_its_worktree(cli, repo, tmp_path):
    name, other = cli.add(action=EDIT)["suggestion_id"], repo.worktree(tmp_path / "other")
    type(cli)(other.root)("accept", name)
    repo.git("worktree", "remove", "--force", str(other.root))
    assert "is gone" in cli("undo", name, expect=1).stderr
    repo.write("README.md", "# Example\n")  # as merging its branch would
    cli("undo", name)
    assert repo.read("README.md") == "# Sample\n"


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [("x\r\na\r\na\r\n", "x\na\n", "x\n"), ("one two\n", "one ", "one \n")],
    ids=["one of identical lines", "only a line break"],
)
def test_an_edit_that_still_fits_afterwards_is_not_applied_twice(cli, repo, before, old, new):
    path = repo.write("f", before)
    action = {"file_path": "f", "edits": [{"old": old, "new": new}]}
    first, second = (cli.add(f"Edit {n}", action=action)["suggestion_id"] for n in ("one", "two"))
    cli("accept", first)
    once = path.read_bytes()
    assert "already" in cli("accept", second, expect=1).stderr
    assert path.read_bytes() == once != before.encode()


def test_an_item_stays_open_when_only_some_of_its_edits_were_made(cli, repo):
    repo.write("f", "width = 1\nheight = 2\n")
    edits = [{"old": "width = 1", "new": "width = 10"}, {"old": "height = 2", "new": "depth = 3"}]
    name = cli.add(action={"file_path": "f", "edits": edits})["suggestion_id"]
    repo.write("f", "width = 10\nheight = 2\n")
    record = cli.show(name)
    assert record["status"] == "pending"
    assert "the rest of the change is not" in record["preview"]["problem"]


def test_the_settings_of_a_store_inside_the_project_need_confirmation(cli, repo):
    env = {"BYWAY_STORE": str(repo.root / "state")}
    action = {"file_path": "state/config.toml", "content": "verify = 'anything'\n"}
    draft = json.dumps({"title": "Tune it", "description": "Add a setting.", "action": action})
    name = cli("add", "-", "--json", input=draft, env=env).json["suggestion_id"]
    assert "settings that run code" in cli("accept", name, env=env, expect=1).stderr


def test_an_edit_with_a_disguised_letter_needs_confirmation(cli):
    name = cli.add(action={"file_path": "r\u0435adme", "content": "x"})["suggestion_id"]
    assert "r\\u0435adme" in cli("accept", name, expect=1).stderr
