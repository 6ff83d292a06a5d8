"""Notes what an item's files held when it was filed, and on which branch."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items
from byway.inbox.checkout import Checkout
from byway.inbox.desk import Desk

if TYPE_CHECKING:
    from byway.core.record import Suggestion

MOST_FILES = 50


def remember(desk: Desk, record: Suggestion) -> None:
    """Only files that exist are noted: one that never did cannot be gone."""
    project, metadata = desk.project, record["metadata"]
    metadata.pop("anchor", None)
    metadata.pop("stale", None)
    if not desk.has_checkout or not (paths := items.files(record)[:MOST_FILES]):
        return
    # A spooled filing may be replayed from another worktree than its own.
    root = project.root
    if metadata.get("worktree", str(root)) != str(root):
        filed_in = Path(metadata["worktree"])
        root = filed_in if filed_in in project.worktrees() else root
    checkout = Checkout(root)
    files = {}
    for path in paths:
        if status := checkout.status(path):
            files[path] = _content_id(
                root, path, status.st_ctime_ns, status.st_mtime_ns, status.st_size
            )
    metadata["anchor"] = {"branch": checkout.branch, "files": files}


@functools.lru_cache(maxsize=4096)
def _content_id(root: Path, path: str, *version: int) -> str:
    """A batch names the same files again and again."""
    return Checkout(root).content_id(path)
