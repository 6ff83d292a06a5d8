"""Notes what an item's files held when it was filed, and on which branch."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items
from byway.inbox.desk import Desk
from byway.inbox.staleness.checkout import Checkout
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.core.record import Suggestion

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
            checkout = checkouts[filed_in]
            files = {path: checkout.content_id(path) for path in paths if checkout.has(path)}
            metadata["anchor"] = {"branch": checkout.branch, "files": files}


def _root(project: Project, filed_in: str) -> Path:
    """A spooled filing may be replayed from another worktree than its own."""
    elsewhere = Path(filed_in) != project.root and Path(filed_in) in project.worktrees()
    return Path(filed_in) if elsewhere else project.root
