"""Lets undo act only in a checkout that the change has reached.

The text alone cannot tell: a branch that never had a line looks like one from which it was removed.
"""

from pathlib import Path

from byway.actions import disk
from byway.actions.plan import FileChange, Head, Plan
from byway.actions.undo import plan_undo, without
from byway.core.errors import Refused
from byway.core.text import printable
from byway.project.git import file_in_git, try_git


def head_of(root: Path) -> Head | None:
    """None outside git, and before the first commit."""
    words = _words(root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    return Head(words[0], printable(words[1])) if len(words) == 2 else None


def plan_undo_if_present(applied: Plan, root: Path) -> Plan:
    """Refuses while any part of the change is on another branch or in a stash."""
    here = head_of(root)
    changes = {change.path: change for change in applied.changes}
    try:
        plan = plan_undo(applied, root)
    except Refused as refusal:
        if here and applied.head and applied.head.branch != here.branch:
            raise Refused(f"{_where(applied)} {refusal.cause}", _go_back(applied)) from None
        for change in changes.values():
            if not _shows(change, _on_disk(root, change.path)):
                _refuse_if_stashed(root, change)
        raise
    if plan.root != applied.root and not plan.changes:
        raise Refused(
            f"The change was applied in {applied.root}, which is gone. It is not in these files.",
            "If it was committed there, check that branch out and undo it again.",
        )
    if here is None:
        return plan
    found = {change.path: change.before for change in plan.changes}
    for path, change in changes.items():
        if path in found and _reached(root, applied.head, here, change, found[path]):
            continue
        _refuse_if_stashed(root, change)
        put_back = path not in found and applied.head and applied.head.branch == here.branch
        if not put_back:
            raise Refused(
                f"{_where(applied)} It is not in this checkout's {path}. Nothing was changed.",
                _go_back(applied),
            )
    return plan


def _reached(
    root: Path, then: Head | None, here: Head, change: FileChange, now: bytes | None
) -> bool:
    """Whether the file looks changed because it was, and did not look so all along."""
    if then is None or change.before == change.after:  # no record of where, or only a mode
        return True
    shared = _words(root, "merge-base", then.commit, here.commit)
    if shared == [then.commit] and (
        then.branch == here.branch or not _words(root, "rev-parse", "--verify", then.branch)
    ):
        committed = _version(root, then.commit, change.path)
        reset = _lf(now) == _lf(committed) != _lf(change.after)
        return not reset
    since = [here.commit, *(f"^{commit}" for commit in shared)]
    later = _words(root, "rev-list", "--full-history", *since, "--", f":(literal){change.path}")
    return any(not _shows(change, _version(root, at, change.path)) for at in (*shared, *later))


def _refuse_if_stashed(root: Path, change: FileChange) -> None:
    for stash in _words(root, "stash", "list", "--format=%gd"):
        kept = _version(root, stash, change.path)
        if kept is None:  # untracked files are in a stash's third parent
            kept = _version(root, f"{stash}^3", change.path)
        if kept != _version(root, f"{stash}^1", change.path) and _shows(change, kept):
            raise Refused(
                f"The change to {change.path} is in {stash}, not in the files. "
                "Nothing was changed.",
                "Bring it back with `git stash pop`, then undo it again.",
            )


def _shows(change: FileChange, content: bytes | None) -> bool:
    try:
        return without(change, content) != content
    except Refused:
        return False


def _where(applied: Plan) -> str:
    if applied.head is None:
        return "The change may be on another branch."
    branch = applied.head.branch.removeprefix("refs/heads/")
    place = "a detached HEAD" if branch == "HEAD" else f"branch {branch}"
    return f"The change was applied on {place}, at {applied.head.commit[:10]}."


def _go_back(applied: Plan) -> str:
    place = "there" if applied.head else "to the branch that has it"
    return f"Switch {place}, or merge it here, then undo it again."


def _on_disk(root: Path, path: str) -> bytes | None:
    try:
        return disk.read(root, path).data
    except Refused:
        return None


def _version(root: Path, commit: str, path: str) -> bytes | None:
    return file_in_git(root, f"{commit}:{path}")


def _lf(content: bytes | None) -> bytes | None:
    """Git may convert line endings on their way to the disk."""
    return content and content.replace(b"\r\n", b"\n")


def _words(root: Path, *arguments: str) -> list[str]:
    return (try_git(root, *arguments) or "").split()
