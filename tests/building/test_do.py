"""An item is built, and the change comes back to it. Git is real; the agent is a shell command."""

import re

import pytest

from byway import Inbox
from tests.support.adviser import EDIT, shell_agent
from tests.support.cli import Cli
from tests.support.hook_driver import Agent

STALE = {"file_path": "src/cart.py", "edits": [{"old": "sum(costs)", "new": "round(sum(costs))"}]}


def test_a_note_comes_back_as_an_edit_and_nothing_else_moves(cli, do, shop, note):
    shop.write("src/tax.py", "RATE = 5\n")
    shop.git("add", "src/tax.py")
    shop.write("scratch.txt", "mine")
    before = (shop.git("rev-parse", "main"), shop.git("status", "--porcelain"))
    env = {"BYWAY_VERIFY": "grep -q rounded src/cart.py && grep -q 20 src/tax.py"}
    result = do(note, f"{EDIT}; echo I rounded it.", env=env).json
    assert (result["outcome"], result["passed"]) == ("proposed", True)
    assert (result["files"], result["summary"]) == (["src/cart.py"], "I rounded it.")
    assert (shop.git("rev-parse", "main"), shop.git("status", "--porcelain")) == before

    card = cli("show", note).stdout
    assert all(part in card for part in ("I rounded it.", "passed", "version 2"))
    assert card.count("+# rounded") == 1
    cli("accept", note)
    assert shop.read("src/cart.py").endswith("# rounded\n")
    cli("undo", note)
    assert shop.git("status", "--porcelain") == before[1]


def test_it_starts_from_the_items_branch_while_that_exists(cli, do, shop):
    shop.git("switch", "-qc", "feature")
    shop.write("new.py", "one\n")
    shop.commit()
    item = cli.add("Extend the new file")["suggestion_id"]
    shop.git("switch", "-q", "main")
    assert do(item, "test -f new.py && echo two >> new.py").json["base"] == "feature"
    shop.git("branch", "-D", "feature")
    assert do(item, "", "--dry-run").json["base"] == "main"


@pytest.mark.slow
def test_it_starts_from_a_worktree_that_is_on_no_branch(cli, do, shop, tmp_path):
    tree = shop.worktree(tmp_path / "loose")
    tree.git("switch", "-q", "--detach")
    tree.write("new.py", "one\n")
    start = tree.commit()
    tree.write("new.py", "one\ntwo\n")
    item = Cli(tree.root).add("Extend it", context={"related_files": ["new.py"]})["suggestion_id"]
    do(item, "grep -q two new.py && echo three >> new.py")
    assert f"from {start[:7]}" in " ".join(cli("show", item).stdout.split())
    cli("accept", item, "--there")
    assert tree.read("new.py") == "one\ntwo\nthree\n"


def test_a_stale_edit_is_redone_against_its_file_as_it_stands(cli, do, shop):
    item = cli.add("Round the total", action=STALE)["suggestion_id"]
    shop.write("src/cart.py", "def total(amounts):\n    return sum(amounts)\n")
    fix = "sed -i.bak 's/sum(amounts)/round(&)/' src/cart.py; rm src/*.bak"
    do(item, f'case "$0" in *"round(sum(costs))"*) {fix};; esac')
    cli("accept", item)
    assert shop.read("src/cart.py") == "def total(amounts):\n    return round(sum(amounts))\n"


def test_a_rerun_of_its_source_keeps_the_built_change(do, shop):
    finding = {"title": "Round the total", "description": "It has fractions.", "snooze_key": "k"}
    with Inbox(shop.root) as inbox:
        inbox.sync("linter", [finding])
        item = inbox.list()[0]["suggestion_id"]
        do(item, EDIT)
        inbox.sync("linter", [finding])
        assert "+# rounded" in inbox.preview(item)["diff"]


def test_what_a_patch_cannot_carry_stays_on_the_branch_and_is_named(cli, do, shop, note):
    odd = r"printf '\0\1' > logo.png; ln -s cart.py src/link; printf 'caf\351\n' > old.txt"
    plain = "git mv src/tax.py 'src/t a*x.py'; touch empty; printf 'a\\r\\nb' > dos; chmod +x dos"
    result = do(note, f"{EDIT}; {odd}; {plain}; rm CLAUDE.md").json
    assert result["left_on_branch"] == ["logo.png", "old.txt", "src/link"]
    assert "cannot carry logo.png" in cli("show", note).stdout
    assert "only a part" in cli("accept", note, expect=1).stderr
    cli("accept", note, "--yes")
    shop.git("add", "--all")
    rest = shop.git("diff", "--cached", "--name-only", result["branch"]).split()
    assert rest == result["left_on_branch"]


def test_a_failed_check_is_on_the_card_and_goes_to_the_next_try(cli, do, note):
    env = {"BYWAY_VERIFY": "grep -q mended src/cart.py || { echo off by $((0+1)); exit 1; }"}
    result = do(note, EDIT, env=env, expect=1).json
    assert (result["outcome"], result["passed"]) == ("proposed", False)
    assert re.search("Check.*failed", cli("show", note).stdout, re.S)
    do(note, """case "$0" in *"off by 1"*) echo '# mended' >> src/cart.py;; esac""", env=env)
    assert "+# rounded\n+# mended" in cli.show(note)["action"]["patch"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [("echo No way.", "changed nothing. It said: No way."), (f"{EDIT}; exit 3", "status 3")],
)
def test_a_failed_build_approves_nothing_and_loses_no_request(cli, do, shop, script, reason):
    item = cli.add("Format it", action={"command": "touch ran"})["suggestion_id"]
    cli("revise", item, "Do it by hand")
    result = do(item, script, expect=1).json
    assert result["outcome"] == "failed" and reason in result["reasons"][0]
    record = cli.show(item)
    assert (record["status"], record["action"]["command"]) == ("pending", "touch ran")
    assert record["metadata"]["revision_request"]["text"] == "Do it by hand"
    assert "it is pending" in cli("execute", item, "--yes", expect=1).stderr
    assert bool(shop.git("branch", "--list", result["branch"])) is (EDIT in script)


def test_an_approval_from_before_the_build_is_void(cli, do, note):
    with Inbox(cli.root) as inbox:
        digest = inbox.preview(note)["digest"]
    cli("accept", note, "--notes", "Use cents")
    do(note, f'case "$0" in *"Use cents"*) {EDIT};; esac')
    assert cli.show(note)["status"] == "pending"
    assert "changed since" in cli("accept", note, "--expect", digest, expect=1).stderr
    assert "changed since" in do(note, EDIT, "--expect", digest, expect=1).stderr


@pytest.mark.parametrize("has_heard", [True, False])
def test_a_live_agent_is_not_also_told_to_do_it(cli, do, shop, has_heard):
    author = Agent(cli, "session-a")
    item = author.add(action={"type": "spawn-agent"})
    author.tool()
    said = cli("accept", item).stdout
    assert "It is with claude" in said and f"To have it built: byway do {item}" in said
    assert not has_heard or "Hand-off" in author.tool().context
    do(item, EDIT)
    heard = author.tool().context
    assert "Hand-off" not in heard and ("Stop any work" in heard) is has_heard
    assert "Stop any work" not in author.tool().context


def test_the_builder_is_not_the_person_and_takes_nobodys_messages(cli, do, shop, note):
    other = cli.add("Tidy the tax", by="user", action={"type": "spawn-agent"})["suggestion_id"]
    assert "with the next agent" in cli("accept", other).stdout
    event = '{"hook_event_name":"SessionStart","session_id":"b","cwd":"%s"}'
    hook = f"""printf '{event}' "$PWD" | CLAUDECODE=1 byway-hook"""
    summary = do(note, f"{EDIT}; {hook}; byway reject {other} || true").json["summary"]
    assert "acting as builder" in summary and "Hand-off" not in summary
    assert "Hand-off" in Agent(cli, "session-a").tool().context


def test_an_export_taken_during_a_build_approves_nothing(cli, do, note, tmp_path):
    do(note, f"{EDIT}; byway export > {tmp_path}/all.jsonl")
    other = {"BYWAY_STORE": str(tmp_path / "other")}
    cli("import", tmp_path / "all.jsonl", env=other)
    record = cli("show", note, "--json", env=other).json
    assert (record["status"], record["earlier_runs"][0]["result"]) == ("pending", "cancelled")


def test_a_change_that_the_reviewer_altered_is_no_longer_the_builds(cli, do, shop, note):
    do(note, EDIT, env={"BYWAY_VERIFY": "true"})
    assert "(built)" in cli("list").stdout
    with Inbox(shop.root) as inbox:
        patch = inbox.get(note)["action"]["patch"].replace("rounded", "mine")
        inbox.modify(note, action={"patch": patch})
    assert "passed" not in cli("show", note).stdout
    do(note, "exit 1", "--land", expect=1)
    do(note, """case "$0" in *"+# mine"*) echo '# mine' >> src/cart.py;; esac""", "--land")
    assert shop.read("src/cart.py").endswith("(prices)\n# mine\n")


def test_refusals(cli, do, note):
    assert "Only the user" in do(note, EDIT, env={"CLAUDECODE": "1"}, expect=1).stderr
    assert do(note, EDIT, "--land", "--dry-run", expect=2).stderr
    question = cli("--as", "qa", "ask", "Which currency?", "--json").json["suggestion_id"]
    assert "is a question" in do(question, EDIT, expect=1).stderr
    cli("reject", note)
    assert "it is rejected" in do(note, EDIT, expect=1).stderr


def test_a_batch_file_gets_the_task_in_a_file(do, note, tmp_path):
    agent = tmp_path / "agent.cmd"
    agent.write_text(f'#!/bin/sh\ngrep -q "Round the total" "${{1##* }}" && {EDIT}\n')
    agent.chmod(0o755)
    result = do(note, "", env={"BYWAY_EXECUTION_AGENT_COMMAND": str(agent)}).json
    assert result["files"] == ["src/cart.py"]


def test_names_cannot_disguise_the_report(cli, note):
    assert "\nLanded" not in cli("do", note, env=shell_agent("touch 'a\nLanded: b'")).stdout


def test_the_branch_of_a_closed_item_goes_at_the_next_build(cli, do, shop, note):
    branch = do(note, EDIT).json["branch"]
    cli("accept", note)
    do(cli.add("Another thing")["suggestion_id"], "touch other")
    assert branch not in shop.git("branch")


def test_the_card_says_in_words_how_two_patches_differ(cli, shop):
    def patch(rate):
        return {"patch": f"--- a/src/tax.py\n+++ b/src/tax.py\n@@ -1 +1 @@\n-RATE = 20\n+{rate}\n"}

    item = cli.add(action=patch("RATE = 5"))["suggestion_id"]
    cli.add(action=patch("RATE = 7"), revises=item)
    card = cli("show", item).stdout
    assert "was  adds    RATE = 5" in card and "now  adds    RATE = 7" in card
