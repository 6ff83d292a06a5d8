"""Paths filed from below the project's root."""

import pytest

from byway import Inbox
from byway.core.errors import InvalidInput
from byway.mcp import tools
from byway.runtime.desks import open_desk

IDEA = {"title": "Raise the limit", "description": "One is too few for us."}
EDIT = {"old": "n = 1", "new": "n = 2"}
HUNK = "@@\n-n = 1\n+n = 2\n"
FORMS = {
    "edit": lambda path: {"file_path": path, "edits": [EDIT]},
    "edit's own path": lambda path: {"edits": [EDIT | {"file_path": path}]},
    "diff": lambda path: {"patch": f"--- a/{path}\n+++ b/{path}\n{HUNK}"},
    "Codex": lambda path: {"patch": f"*** Update File: {path}\n{HUNK}"},
}


@pytest.fixture
def inbox(repo):
    for name in ("both.py", "top.py", "app/both.py", "app/low.py", "app/lib/x", "docs/x"):
        repo.write(name, "n = 1\n")
    repo.commit()
    return Inbox(repo.root / "app")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("top.py", "top.py"),
        ("low.py", "app/low.py"),
        ("app/both.py", "app/both.py"),
        ("./both.py", "app/both.py"),
        ("../both.py", "both.py"),
    ],
)
def test_a_path_with_one_meaning(inbox, repo, form, typed, meant):
    done = inbox.accept(inbox.add(IDEA, action=form(typed))["suggestion_id"])
    assert (done["execution"]["files_changed"], repo.read(meant)) == ([meant], "n = 2\n")


@pytest.mark.parametrize(
    "fields",
    [
        *({"action": form("both.py")} for form in FORMS.values()),
        {"action": {"type": "delete-file", "file_path": "both.py"}},
        {"context": {"related_files": ["both.py:1"]}},
    ],
)
def test_a_path_with_two_is_refused(inbox, fields):
    with pytest.raises(InvalidInput) as refusal:
        inbox.add(IDEA | fields)
    assert "app/both.py or the root's both.py" in refusal.value.faults[0].message


def test_a_new_file_is_placed_by_its_folder(inbox):
    for typed, meant in {"lib/n": "app/lib/n", "docs/n": "docs/n", "./n": "app/n"}.items():
        filed = inbox.add(IDEA, action={"file_path": typed, "content": typed})
        assert filed["action"]["file_path"] == meant
    for typed in ("n", "new/n", "top.py"):
        with pytest.raises(InvalidInput):
            inbox.add(IDEA, action={"file_path": typed, "content": "x"})


def test_gits_own_diff_is_from_the_root(inbox, repo):
    repo.write("both.py", "n = 2\n")
    patch = repo.git("-C", "app", "diff")
    repo.git("checkout", "both.py")
    done = inbox.accept(inbox.add(IDEA, patch=patch)["suggestion_id"])
    assert done["execution"]["files_changed"] == ["both.py"]


def test_flags_tools_and_modify_refuse_too(inbox, repo, cli):
    below = type(cli)(repo.root / "app")
    flags = ("--file", "both.py", "--old", "1", "--new", "2")
    idea = ("--title", IDEA["title"], "--description", IDEA["description"])
    assert "app/both.py" in below("add", *idea, *flags, expect=2).stderr
    name = inbox.add(IDEA, action=FORMS["edit"]("top.py"))["suggestion_id"]
    assert "app/both.py" in below("modify", name, *flags, expect=2).stderr
    with open_desk(repo.root / "app") as desk, pytest.raises(InvalidInput):
        tools.add(desk, IDEA | {"action": FORMS["edit"]("both.py")})


def test_modify_leaves_a_stored_path_alone(inbox):
    name = inbox.add(IDEA, action=FORMS["edit"]("../both.py"))["suggestion_id"]
    assert inbox.modify(name, title="Raise it to two")["action"]["file_path"] == "both.py"
