"""Previewing and writing a plan, and recovering from failures and kills."""

import errno
import os
import signal
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

from byway.actions import journal
from byway.actions.apply import apply, roll_back
from byway.actions.plan import FileChange, Plan
from byway.core.errors import ContentChanged, Refused

BEFORE = {"edit": "a\n", "gone": "g\n", "last": "z\n"}
AFTER = {"edit": "b\n", "new/deep/file": "n\n", "last": "y\n"}
PATCH = """\
--- a/edit
+++ b/edit
@@ -1 +1 @@
-a
+b
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-g
--- /dev/null
+++ b/new/deep/file
@@ -0,0 +1 @@
+n
--- a/last
+++ b/last
@@ -1 +1 @@
-z
+y
"""

# Runs a journal, and kills itself just before its Nth change to the disk.
KILLED = """
import os, signal, sys
from pathlib import Path
from byway.actions import apply, journal

plan, steps = journal.load(Path(sys.argv[1])), iter(range(int(sys.argv[3])))
def count(event, arguments):
    if event in ("os.rename", "os.remove", "os.chmod", "os.rmdir") and next(steps, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
getattr(apply, sys.argv[2])(plan)
"""


@pytest.fixture
def plan(tree):
    tree.write(BEFORE)
    (tree.root / "edit").chmod(0o751)
    (tree.root / "gone").chmod(0o600)
    return tree.plan(patch=PATCH)


def test_the_preview_is_what_is_written(tree, plan):
    assert plan.diff() == PATCH
    tree.holds(BEFORE)
    apply(plan)
    tree.holds(AFTER)
    assert tree.mode("edit") == 0o751


@pytest.mark.parametrize(
    ("patch", "shows"),
    [
        ("diff --git a/f b/f\nold mode 100644\nnew mode 100755\n", "new mode 100755"),
        ("diff --git a/e b/e\nnew file mode 100644\n", "new file mode 100644"),
        ("--- a/f\n+++ b/f\n@@\n-a\n+a\r\n", "-a\n+a\r\n"),
        ("*** Delete File: image", "Binary file: 3 bytes before, 0 after"),
    ],
)
def test_the_preview_shows_what_hunks_would_hide(tree, patch, shows):
    tree.write({"f": "a\n", "image": b"\0\1\2"})
    assert shows in tree.plan(patch=patch).diff()


@pytest.mark.parametrize("seed", range(8))
def test_the_preview_of_a_long_repetitive_file_is_small_and_reproduces_it(tree, seed):
    random = Random(seed)
    before = [f"{number % 7}\n" for number in range(3000)]
    after = ["first\n", *before, "last\n"]
    for _ in range(10):
        at = random.randrange(len(after))
        after[at : at + random.randrange(3)] = ["new\n"] * random.randrange(3)
    tree.write({"f": "".join(before)})
    change = FileChange("f", "".join(before).encode(), "".join(after).encode())
    preview = Plan(tree.root, [change]).diff()
    assert len(preview.splitlines()) < 200
    subprocess.run(["git", "apply"], input=preview.encode(), cwd=tree.root, check=True)
    tree.holds({"f": "".join(after)})


def test_the_digest_binds_paths_contents_and_modes(tree, plan):
    first, *rest = plan.changes
    edits = [{"path": "x"}, {"before": b"x"}, {"after": b""}, {"after": None}, {"new_mode": 0o700}]
    others = [replace(plan, changes=[replace(first, **edit), *rest]) for edit in edits]
    assert len({other.digest() for other in [plan, *others]}) == len(edits) + 1
    assert tree.plan(patch=PATCH).digest() == plan.digest()


@pytest.mark.parametrize("name", ["last", "gone", "new/deep/file"])
def test_a_file_changed_since_planning_stops_everything(tree, plan, name):
    tree.write({name: "someone else's\n"})
    found = tree.snapshot()
    with pytest.raises(ContentChanged, match=name):
        apply(plan)
    assert tree.snapshot() == found


def test_a_folder_that_became_a_link_is_not_followed(tree, new_tree, plan):
    elsewhere = new_tree()
    (tree.root / "new").symlink_to(elsewhere.root)
    with pytest.raises(Refused, match="link"):
        apply(plan)
    assert elsewhere.snapshot() == {}


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("successes", [0, 1, 2])
def test_a_failed_write_changes_nothing(tree, plan, monkeypatch, call, successes):
    found, real, calls = tree.snapshot(), getattr(os, call), []

    def fail_once(*arguments):
        calls.append(arguments)
        if len(calls) == successes + 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, call, fail_once)
    with pytest.raises(Refused, match=r"No space left on device\. Nothing was changed"):
        apply(plan)
    assert tree.snapshot() == found


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("killed_in", ["apply", "roll_back"])
@pytest.mark.slow
def test_recovery_from_a_kill_at_every_step(tree, plan, tmp_path, killed_in):
    path, original = tmp_path / "journal", tree.snapshot()
    journal.save(plan, path)
    half_done = 0
    for step in range(100):
        if killed_in == "roll_back":
            apply(plan)
        code = subprocess.run([sys.executable, "-c", KILLED, path, killed_in, str(step)]).returncode
        half_done += (tree.root / "edit").read_text() + (tree.root / "last").read_text() in (
            "b\nz\n",
            "a\ny\n",
        )
        assert roll_back(journal.load(path)) == []
        assert tree.snapshot() == original
        if code == 0:
            break
        assert code == -signal.SIGKILL
    assert half_done >= 3


def test_roll_back_leaves_later_work_alone(tree, plan):
    apply(plan)
    later = {"edit": "mine\n", "new/mine": "mine\n"}
    tree.write(later)
    assert roll_back(plan) == ["edit"]
    tree.holds(BEFORE | later)


def test_editing_through_a_link_keeps_the_link(tree):
    tree.write({"AGENTS.md": "a\n"})
    (tree.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert tree.edit("CLAUDE.md", "a", "b").paths == ["AGENTS.md"]
    tree.holds({"AGENTS.md": "b\n", "CLAUDE.md": "AGENTS.md"})


def test_deleting_a_link_keeps_its_target(tree):
    tree.write({"AGENTS.md": "a\n"})
    (tree.root / "CLAUDE.md").symlink_to("AGENTS.md")
    original = tree.snapshot()
    plan = tree.change(type="delete-file", file_path="CLAUDE.md")
    tree.holds({"AGENTS.md": "a\n"})
    assert roll_back(plan) == []
    assert tree.snapshot() == original


def test_a_journal_is_private_and_complete(plan, tmp_path):
    path = tmp_path / "undo" / "journal"
    journal.save(plan, path)
    assert journal.load(path) == plan
    assert (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0


@pytest.mark.parametrize(
    "damage", [lambda data: data[:50], lambda data: data.replace(b"YQo=", b"eAo="), lambda _: b"[]"]
)
def test_a_damaged_journal_is_refused(plan, tmp_path, damage):
    path = tmp_path / "journal"
    journal.save(plan, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(Refused, match="damaged"):
        journal.load(path)


def test_a_journal_cannot_reach_where_a_change_could_not(tree, plan, tmp_path):
    deleted = plan.changes[1]
    journal.save(replace(plan, changes=[replace(deleted, path="../x")]), tmp_path / "journal")
    with pytest.raises(Refused, match="outside"):
        journal.load(tmp_path / "journal")
    assert roll_back(replace(plan, changes=[replace(deleted, path=".git/x")])) == [".git/x"]
    tree.holds(BEFORE)
