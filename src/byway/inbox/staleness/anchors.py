"""Notes what an item's files held when it was filed, and on which branch."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items
from byway.inbox.desk import Desk
from byway.inbox.staleness.checkout import Checkout
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.core.record import Anchor, Suggestion

MOST_FILES = 50


def remember(desk: Desk, *records: Suggestion) -> None:
    """Only files that exist are noted: one that never did cannot be gone."""
    if not desk.has_checkout:
        return
    checkouts: dict[str, Checkout] = {}
    for record in records:
        metadata = record["metadata"]
        metadata.pop("anchor", None)
        if paths := items.files(record)[:MOST_FILES]:
            filed_in = metadata.get("worktree", "")
            if filed_in not in checkouts:
                checkouts[filed_in] = Checkout(_root(desk.project, filed_in))
            metadata["anchor"] = _anchor(checkouts[filed_in], paths)


def _anchor(checkout: Checkout, paths: list[str]) -> Anchor:
    found = {path: status for path in paths if (status := checkout.status(path))}
    files = {path: checkout.content_id(path) for path in found}
    anchor: Anchor = {"branch": checkout.branch, "commit": checkout.head, "files": files}
    anchor["inodes"] = [status.st_ino for status in found.values()]
    if beside := sorted({other for path in files for other in checkout.lookalikes(path)}):
        anchor["beside"] = beside
    in_git = {content: checkout.id_in_git(path) for path, content in files.items()}
    if converted := {content: blob for content, blob in in_git.items() if blob != content}:
        anchor["in_git"] = converted
    return anchor


def note_closing(desk: Desk, *records: Suggestion) -> None:
    """What is closed with its files changed was fixed there, and the fix can be lost again."""
    checkout = Checkout(desk.project.root)
    for record in records if desk.has_checkout else ():
        if files := items.as_filed(record):
            anchor = record["metadata"]["anchor"]
            changed = (old and not checkout.holds(path, old) for path, old in files.items())
            anchor["fixed_in_files"] = any(changed)
            anchor["line_removed"] = not _has_its_line(record, checkout)


def is_as_found(record: Suggestion, checkout: Checkout) -> bool:
    """Whether the files are as the closed item found them, or have the line that it lost."""
    files = items.as_filed(record)
    if files and all(checkout.holds(path, content) for path, content in files.items()):
        return True
    was_removed = record["metadata"].get("anchor", {}).get("line_removed", False)
    return was_removed and _has_its_line(record, checkout)


def _has_its_line(record: Suggestion, checkout: Checkout) -> bool:
    code = str(record["metadata"].get("code", ""))
    return bool(code) and any(checkout.has_line(path, code) for path in items.as_filed(record))


def _root(project: Project, filed_in: str) -> Path:
    """A spooled filing may be replayed from another worktree than its own."""
    elsewhere = Path(filed_in) != project.root and Path(filed_in) in project.worktrees()
    return Path(filed_in) if elsewhere else project.root
