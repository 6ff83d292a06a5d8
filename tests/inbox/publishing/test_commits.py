"""`accept --commit` and `--branch`, with real git."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import byway
from byway.core.errors import ContentChanged, NotPermitted
from tests.support.projects import EDIT, project

slow = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
BOTH = pytest.mark.parametrize("flags", [["--commit"], ["--branch", "fix"]], ids=lambda f: f[0])


def changed(repo, *arguments):
    rows = repo.git("diff", "-U0", *arguments).splitlines()
    return [row for row in rows if row[:1] == "+" and row[:3] != "+++"]


def test_a_commit_holds_the_change_alone_and_undo_takes_it_back(cli, repo, edit, dirty, state):
    item, before = edit(), state()
    assert "Committed" in cli("accept", item, "--commit").stdout
    assert changed(repo, "HEAD^", "HEAD") == ["+fixed 10."]
    assert (changed(repo, "--cached"), changed(repo)) == (["+staged 2."], ["+unstaged 19."])
    message = f"Fix line 10\n\nThe reasons behind: Fix line 10\n\nByway-Item: {item}"
    assert repo.git("log", "-1", "--format=%B") == message
    assert repo.git("rev-parse", "--short=10", "HEAD") in cli("show", item).stdout
    assert "is already commit" in cli("accept", item, "--commit", expect=1).stderr
    assert cli("undo", item, "--json").json["status"] == "undone"
    assert state() == before


@slow
def test_a_branch_starts_from_the_default_one_with_a_commit_each(cli, repo, edit, dirty, state):
    repo.git("switch", "-qc", "feature")
    repo.git("commit", "-qm", "Other work")
    items, before = [edit(10), edit(11)], state()
    cli("accept", *items, "--branch", "fixes")
    assert repo.git("log", "--format=%s", "main..fixes").splitlines() == [
        "Fix line 11",
        "Fix line 10",
    ]
    assert changed(repo, "main", "fixes") == ["+fixed 10.", "+fixed 11."]
    assert state()[1:] == before[1:]
    assert "on top of it" in cli("undo", items[0], expect=1).stderr
    cli("undo", *items)
    assert state() == before


@slow
@BOTH
def test_a_hook_that_refuses_leaves_nothing_behind(cli, repo, edit, dirty, state, hook, flags):
    hook("pre-commit", "echo junk >> README.md; echo 'lint says no'; exit 1")
    item, before = edit(), state()
    said = cli("accept", item, *flags, expect=1).stderr
    assert "lint says no" in said and f"byway accept {item} {' '.join(flags)}" in said
    assert state() == before
    hook("pre-commit", "true")
    assert cli("accept", item, *flags, "--json").json["status"] == "completed"


@slow
def test_one_refused_commit_means_no_branch(cli, edit, state, hook):
    hook("commit-msg", '! grep -q "line 11" "$1"')
    items, before = [edit(10), edit(11)], state()
    records = cli("accept", *items, "--branch", "fixes", "--json", expect=1).json
    assert [record["status"] for record in records] == ["failed", "failed"]
    assert state() == before


@slow
@BOTH
def test_a_failed_check_commits_nothing(cli, repo, edit, dirty, state, flags):
    repo.write(".git/byway/config.toml", 'verify = "! grep fixed app.txt"\n')
    item, before = edit(), state()
    assert "The check" in cli("accept", item, *flags, expect=1).stderr
    assert state() == before


@slow
@BOTH
def test_hooks_see_the_branch_and_only_this_change(cli, repo, edit, dirty, hook, flags):
    repo.write(".git/info/exclude", ".husky\n")
    repo.git("config", "core.hooksPath", ".husky")
    seen = "$(git branch --show-current) $(grep -c staged app.txt)"
    hook("commit-msg", f'echo "Seen: {seen}" >> "$1"', ".husky")
    sent = cli("accept", edit(), *flags, "--json").json["execution"]["published"]
    assert repo.git("log", "-1", "--format=%B", sent["commit"]).endswith(
        f"Seen: {sent['branch']} 0"
    )


@slow
def test_a_formatters_work_reaches_the_files_and_a_stray_file_is_refused(
    cli, repo, edit, dirty, state, hook
):
    item, before = edit(), state()
    hook("pre-commit", "echo x > stray.txt; git add stray.txt")
    assert "A hook added stray.txt" in cli("accept", item, "--commit", expect=1).stderr
    assert state() == before
    hook("pre-commit", "sed s/fixed/FIXED/ app.txt > t; mv t app.txt; git add app.txt")
    cli("accept", item, "--commit")
    assert changed(repo, "HEAD^", "HEAD") == ["+FIXED 10."]
    assert (changed(repo, "--cached"), changed(repo)) == (["+staged 2."], ["+unstaged 19."])
    cli("undo", item)
    assert state() == before


@slow
@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
@BOTH
def test_signing_applies(cli, repo, edit, state, home, flags):
    for name, value in {"commit.gpgsign": "true", "gpg.format": "ssh"}.items():
        repo.git("config", name, value)
    repo.git("config", "user.signingkey", home / "key")
    item, before = edit(), state()
    cli("accept", item, *flags, expect=1)
    assert state() == before
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    commit = cli("accept", item, *flags, "--json").json["execution"]["published"]["commit"]
    assert "BEGIN SSH SIGNATURE" in repo.git("cat-file", "commit", commit)


@slow
@posix
@BOTH
@pytest.mark.parametrize("moment", ["pre-commit", "post-commit"])
def test_after_a_kill_the_next_command_puts_all_back(
    cli, repo, edit, dirty, state, hook, home, flags, moment
):
    os.mkfifo(home / "reached")
    hook(moment, f"echo $PPID > {home}/reached; sleep 30")
    item, before = edit(), state()
    with cli.start("accept", item, *flags) as process:
        group = os.getpgid(int((home / "reached").read_text()))
        process.kill()
        assert group != os.getpgrp()
        os.killpg(group, signal.SIGKILL)
    listed = cli("list")
    assert f"byway accept {item} {' '.join(flags)}" in listed.stderr + listed.stdout
    assert cli.show(item)["status"] == "accepted"
    assert state() == before


@slow
@pytest.mark.parametrize("theirs", ["README.md", "-a"])
def test_a_commit_made_meanwhile_is_kept_and_not_reversed(cli, repo, edit, hook, theirs):
    repo.write("README.md", "# Theirs\n")
    elsewhere = f"unset $(env | grep -o '^GIT_[DIPWR][A-Z_]*'); cd {repo.root}"
    hook("pre-commit", f"{elsewhere}; git commit -qnm Theirs {theirs}")
    record = cli("accept", edit(), "--commit", "--json", expect=None).json
    assert record["status"] == ("completed" if theirs == "-a" else "failed")
    assert repo.git("log", "-2", "--format=%s").splitlines() == ["Theirs", "Add the app"]
    assert repo.git("status", "--porcelain") == ""


def test_a_change_on_top_of_uncommitted_lines_is_refused(cli, repo, dirty, state):
    action = {"file_path": "app.txt", "edits": [{"old": "unstaged 19.", "new": "better 19."}]}
    item, before = cli.add(action=action)["suggestion_id"], state()
    assert "not committed" in cli("accept", item, "--commit", expect=1).stderr
    assert "does not fit main" in cli("accept", item, "--branch", "b", expect=1).stderr
    assert state() == before and cli.show(item)["status"] == "pending"


@slow
def test_undo_says_what_to_run_once_others_may_rely_on_the_commit(cli, repo, edit, state, tmp_path):
    item = edit()
    cli("accept", item, "--commit")
    revert = f"git revert {repo.git('rev-parse', '--short=10', 'HEAD')}"
    repo.commit("On top")
    assert revert in cli("undo", item, expect=1).stderr
    repo.git("reset", "-q", "HEAD^")
    repo.git("init", "-q", "--bare", tmp_path / "bare")
    repo.git("remote", "add", "origin", tmp_path / "bare")
    repo.git("push", "-q", "origin", "main")
    before, said = state(), cli("undo", item, expect=1).stderr
    assert "pushed" in said and revert in said
    assert state() == before and cli.show(item)["status"] == "completed"


def test_item_text_stays_text(cli, repo, edit):
    title = "# --amend $(touch x) `touch x`; ../@{-1}.lock"
    item = edit(title=title, description="# Kept\nByway-Item: sug-other")
    with byway.Inbox(repo.root) as inbox:
        (record,) = inbox.publish(item, to="branch")
    branch = record["execution"]["published"]["branch"]
    assert branch == f"byway/amend-touch-x-touch-x-1-lock-{item[-6:]}"
    message = repo.git("log", "-1", "--format=%B", branch)
    assert message.startswith(f"{title}\n\n# Kept\n") and message.count("Byway-Item:") == 1


@pytest.mark.parametrize("name", ["", "-f", "a b", "a\0b", "@{-1}", "HEAD", "main", "main/sub"])
def test_a_bad_branch_name_changes_nothing(cli, edit, state, name):
    item, before = edit(), state()
    assert cli("accept", item, f"--branch={name}", expect=None).exit_code in (1, 2)
    assert state() == before and cli.show(item)["status"] == "pending"


@slow
def test_python_binds_several_commits_to_their_preview(repo, edit):
    items = [edit(10), edit(11)]
    with byway.Inbox(repo.root, actor="qa") as agent, pytest.raises(NotPermitted):
        agent.publish(*items, to="commit")
    with byway.Inbox(repo.root) as inbox:
        digest = inbox.preview_publish(*items, to="commit")["digest"]
        inbox.modify(items[1], title="Fix it otherwise")
        with pytest.raises(ContentChanged):
            inbox.publish(*items, to="commit", expect=digest)
        digest = inbox.preview_publish(*items, to="commit")["digest"]
        inbox.publish(*items, to="commit", expect=digest)
    assert repo.git("log", "-2", "--format=%s").splitlines() == ["Fix it otherwise", "Fix line 10"]


@slow
def test_review_commits_and_takes_it_back(cli, repo, edit, state):
    edit(10), edit(11)
    before = state()
    assert "Committed" in cli("review", input="p\nc\nu\np\nb\nfix\nu\nq\n").stdout
    assert state() == before and len(cli("list", "--json").json) == 2
    cli("review", input="p\nb\nfix\nq\n")
    assert repo.git("rev-list", "--count", "main..fix") == "1"


@slow
def test_a_linked_worktree_commits_on_its_own_branch(cli, repo, edit, tmp_path):
    item, linked = edit(), repo.worktree(tmp_path / "side")
    type(cli)(linked.root)("accept", item, "--commit")
    assert repo.git("log", "--format=%s", "main..side") == "Fix line 10"
    cli("undo", item)
    assert repo.git("log", "main..side") == linked.git("status", "--porcelain") == ""


@slow
def test_there_commits_where_the_item_was_filed(cli, repo, tmp_path):
    linked = repo.worktree(tmp_path / "side")
    linked.write("own.txt", "old\n")
    linked.commit("Own file")
    action = {"file_path": "own.txt", "edits": [{"old": "old", "new": "new"}]}
    item = type(cli)(linked.root).add("Renew it", action=action)["suggestion_id"]
    assert "--there" in cli("accept", item, "--commit", expect=1).stderr
    cli("accept", item, "--commit", "--there")
    assert linked.git("log", "-1", "--format=%s") == "Renew it"
    assert linked.read("own.txt") == "new\n"
    assert repo.git("status", "--porcelain") == linked.git("status", "--porcelain") == ""


@slow
def test_a_finding_does_not_return_while_its_fix_waits_on_a_branch(cli, repo, edit):
    repo.write("CLAUDE.md", "The app is in `src/old.py`.\n")
    repo.write("src/old.py", "print('the app')\n")
    repo.commit()
    repo.git("mv", "src/old.py", "src/new.py")
    repo.commit()
    cli("scan", expect=None)
    (card,), item = cli("list", "--json").json, edit()
    cli("accept", card["suggestion_id"], item, "--branch", "fix")
    cli("scan", expect=None)
    assert edit() == item and not cli("list", "--json").json
    repo.git("branch", "-qD", "fix")
    cli("scan", expect=None)
    assert edit() != item and len(cli("list", "--json").json) == 2


@slow
def test_a_passing_lock_on_the_index_is_waited_out(cli, repo, edit):
    item, lock = edit(), repo.root / ".git/index.lock"
    script = f"touch {lock}; (sleep 2; rm {lock}) > /dev/null 2>&1 &"
    repo.write(".git/byway/config.toml", f"verify = '{script}'\n")
    cli("accept", item, "--commit")
    assert repo.git("status", "--porcelain") == ""


@slow
def test_a_team_store_keeps_the_commit_and_its_undo(team_url, cli, repo, edit, dirty, state):
    item, before = edit(), state()
    cli("accept", item, "--commit")
    assert cli.show(item)["execution"]["published"]["commit"] == repo.git("rev-parse", "HEAD")
    cli("undo", item)
    assert state() == before


@slow
@pytest.mark.parametrize(
    ("action", "difference"),
    [
        (
            {
                "file_path": "app.txt",
                "edits": [{"old": "staged 2.\nline 3.", "new": "staged 2.\nx"}],
            },
            "1\t1\tapp.txt",
        ),
        ({"type": "delete-file", "file_path": "README.md"}, "delete mode 100644 README.md"),
        (
            {"patch": "diff --git a/app.txt b/app.txt\nold mode 100644\nnew mode 100755\n"},
            "mode change 100644 => 100755 app.txt",
        ),
    ],
    ids=["beside uncommitted lines", "deletion", "mode"],
)
def test_a_branch_gets_the_change_and_nothing_around_it(cli, repo, dirty, action, difference):
    cli("accept", cli.add(action=action)["suggestion_id"], "--branch", "fix")
    assert repo.git("diff", "--numstat", "--summary", "main", "fix").endswith(difference)
    assert "staged" not in repo.git("show", "fix:app.txt")


@pytest.mark.slow
def test_a_killed_preview_leaves_no_worktree(cli, repo, edit, state):
    item, before = edit(), state()
    script = (
        "import os, sys; from byway.cli.app import run;"
        "from byway.inbox.publishing import proposal;"
        "proposal.apply = lambda plan: os._exit(9); run(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "accept", item, "--branch", "fix"]
    assert subprocess.run(command, cwd=repo.root).returncode == 9 and state() != before
    cli("list")
    assert state() == before


def test_a_branch_takes_the_items_of_one_project_and_says_which(cli, edit, tmp_path):
    here, there = edit(), project(tmp_path / "other").add(action=EDIT)["suggestion_id"]
    assert "of one project" in cli("accept", here, there, "--branch", "fix", expect=2).stderr
    assert cli("accept", there, "--branch", "fix", "--json").json["project"]["name"] == "other"
