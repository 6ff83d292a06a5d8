"""What the person is told, and what an agent is told about a file."""

import json

import pytest

from byway.inbox.admin.erase import erase
from tests.support.hook_driver import Agent

P0 = {"type": "security", "impact": {"confidence": 0.95, "risk_level": "critical"}}
P2 = {"type": "optimization", "impact": {"confidence": 0.7}}
P3 = {"type": "cleanup", "impact": {"confidence": 0.1}}


def file(cli, title, level, **fields):
    filed = cli.add(title, **{"P0": P0, "P2": P2, "P3": P3}[level], **fields)
    assert filed["priority"] == level
    return filed["suggestion_id"]


def on(*paths):
    return {"context": {"related_files": list(paths)}}


def test_urgent_items_reach_the_person_once_and_not_the_model(agent, other, cli):
    file(cli, "Escape the query", "P0")

    told = agent.tool()

    assert "Escape the query" in told.notice and told.context == ""
    assert agent.event("UserPromptSubmit") == other.tool() == {}


def test_p2_waits_for_the_stop_and_p3_is_never_announced(agent, cli):
    file(cli, "Cache the lookup", "P2")
    file(cli, "Sort the imports", "P3")
    assert agent.tool() == {}

    told = agent.event("Stop")

    assert list(told) == ["systemMessage"]
    assert "1 new item" in told.notice and "Cache the lookup" in told.notice


def test_a_source_that_is_always_declined_notifies_only_of_what_blocks(agent, cli):
    cli("reject", *(file(cli, f"Idea number {number}", "P2") for number in range(10)))
    file(cli, "Cache the lookup", "P2")
    assert "systemMessage" not in agent.tool() | agent.event("Stop")

    file(cli, "Escape the query", "P0")

    assert "Escape the query" in agent.tool().notice


def test_one_batched_notice_a_turn(agent, cli):
    file(cli, "The first fault", "P0")
    assert agent.tool().notice
    for number in range(5):
        file(cli, f"A later fault {'abcde'[number]}", "P0")
    assert agent.tool() == agent.event("Stop") == {}

    notice = agent.event("UserPromptSubmit").notice

    assert "5 new items" in notice and "and 2 more" in notice and "first" not in notice


def test_an_item_decided_in_time_is_not_announced(agent, cli):
    item = file(cli, "Cache the lookup", "P2")
    agent.tool()
    cli("reject", item)
    assert agent.event("Stop").notice == ""


def test_a_headless_run_does_not_use_up_the_persons_notice(agent, cli):
    headless = Agent(cli, "headless", env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    file(cli, "Escape the query", "P0")
    assert headless.tool().notice and not headless.event("UserPromptSubmit").notice
    assert "Escape the query" in agent.tool().notice


def test_a_changed_setting_is_followed_and_a_broken_one_is_survived(agent, cli, repo):
    file(cli, "Escape the query", "P0")
    repo.write(".git/byway/config.toml", "[hooks]\nnotices = false\n")
    assert agent.tool() == {}
    repo.write(".git/byway/config.toml", "[hooks\n")
    assert agent.tool().notice


def test_the_status_line_counts_without_using_up_notices(agent, cli):
    assert cli("statusline").stdout == ""
    file(cli, "Escape the query", "P0")
    file(cli, "Sort the imports", "P3")
    payload = json.dumps({"session_id": "session-a", "cwd": str(cli.root)})

    assert cli("statusline", input=payload).stdout == "byway: 2 pending (1 P0)\n"
    assert cli("statusline", "--json", input="not json").json["pending"] == 2
    assert agent.tool().notice


def test_an_erased_item_leaves_no_trace_in_the_outbox(agent, cli, desk):
    file(cli, "Sort the imports", "P3")
    item = file(cli, "A private matter", "P2", **on("a.py"))
    agent.tool()

    def is_held():
        files = desk.project.home.glob("outbox*")
        return any(b"private matter" in path.read_bytes() for path in files)

    assert is_held()
    erase(desk, [item])

    assert not is_held()
    assert agent.tool("Read", file_path="a.py") == agent.event("Stop") == {}
    assert cli("statusline", "--json").json["pending"] == 1


def test_each_agent_hears_once_of_open_and_declined_items_on_a_file(agent, other, cli):
    file(cli, "Drop the dead branch", "P3", **on("src/app.py:12"))
    cli(
        "reject",
        file(cli, "Rewrite it all", "P3", by="user", **on("src/app.py")),
        "--reason",
        "No time",
    )
    path = str(cli.root / "src" / "app.py")
    assert agent.tool("Read", file_path=str(cli.root / "app.py")) == {}

    told = agent.tool("Read", file_path=path).context

    assert "Drop the dead branch" in told and 'because "No time"' in told
    assert agent.tool("Edit", file_path=path) == {}
    assert other.tool("Write", file_path=path).context == told
    assert agent.child("sub-1").tool("Read", file_path=path).context == told


@pytest.mark.parametrize(
    ("tool", "command", "told"),
    [
        ("Bash", "sed -n '1,80p' 'src/my app.py'", True),
        ("Bash", 'cd src && nl -ba "my app.py"|head', True),
        ("apply_patch", "*** Begin Patch\n*** Update File: src/my app.py\n@@\n", True),
        ("Bash", "git add 'src/my app.py'", False),
        ("Bash", "cat 'unclosed", False),
    ],
)
def test_codex_opens_files_through_its_shell_and_patches(agent, cli, tool, command, told):
    file(cli, "Drop the dead branch", "P3", **on("src/my app.py"))
    agent.host = "codex"
    assert ("dead branch" in agent.tool(tool, command=command).context) == told


def test_file_notices_are_brief_and_leave_out_closed_and_own_items(agent, cli):
    agent.add("My own idea", **P3, **on("a.py"))
    cli("--as", "developer", "withdraw", file(cli, "Taken back", "P3", **on("a.py")))
    assert agent.tool("Read", file_path="a.py") == {}

    for letter in "abcdefgh":
        file(cli, f"Another idea {letter}", "P3", **on("a.py"))
    assert len(agent.tool("Read", file_path="a.py").context.splitlines()) == 6


def test_the_status_line_skips_a_huge_input_and_still_counts(cli):
    file(cli, "Sort the imports", "P3")
    shown = cli("statusline", input=" " * 2_000_000)
    assert "1 pending" in shown.stdout and "over 1 MB" in shown.stderr
