"""Where an item was filed, as seen from this worktree, and how to get there."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items
from byway.core.errors import Refused
from byway.inbox.desk import Desk
from byway.inbox.staleness.checkout import Checkout

if TYPE_CHECKING:
    from byway.core.record import Suggestion


class Origins:
    """It remembers what it read, so make a new one for each look."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._root = desk.project.root

    @cached_property
    def checkouts(self) -> dict[Path, Checkout]:
        """This one first. An item's author names its worktree, so no other folder counts."""
        roots = self._desk.project.worktrees() if self._desk.has_checkout else []
        return {r: Checkout(r) for r in roots if r == self._root or (r / ".git").exists()}

    @cached_property
    def _others(self) -> set[Path]:
        return self.checkouts.keys() - {self._root}

    def label(self, record: Suggestion, *, short: bool = False) -> str:
        """Such as `on login in ~/login`. Empty for what is the reviewer's own."""
        metadata, branch = record["metadata"], items.branch(record)
        here = self.checkouts[self._root].branch if self.checkouts else None
        if items.is_from_logs(record) or (here in items.found_on(record) and branch != here):
            return ""
        parts = [branch_text(branch)] if branch and branch != here else []
        filed_in = metadata.get("worktree", "")
        if filed_in != str(self._root) and (root := Path(filed_in)) in self._others:
            # Some hosts give each worktree the repository's name, in a folder of its own.
            name = Path(*root.parts[-2 if root.name == self._root.name else -1 :])
            if not (short and branch.rpartition("/")[2] == root.name and parts):
                parts.append(f"in {name if short else root}")
        return " ".join(parts)

    def worktree(self, record: Suggestion) -> Path | None:
        """The one that has the item's branch checked out, or that carried on from it."""
        branch = items.branch(record)
        filed_in = self.checkouts.get(Path(record["metadata"].get("worktree", "")))
        if filed_in and (branch in ("", filed_in.branch)):
            return filed_in.root
        if not is_commit(branch):
            for checkout in self.checkouts.values():
                if branch in ("", checkout.branch):
                    return checkout.root
        if filed_in is None:
            return None
        # After a rename, only the commit is left to go by.
        commit = record["metadata"].get("anchor", {}).get("commit", "")
        for revision in (f"refs/heads/{branch}", *filter(is_commit, (branch, commit))):
            missing = filed_in.git("rev-list", "--count", f"HEAD..{revision}", "--")
            if missing is not None:
                return filed_in.root if missing.strip() == "0" else None
        return None

    def other_worktree(self, record: Suggestion) -> Path | None:
        root = self.worktree(record) if self.label(record) else None
        return root if root != self._root else None

    def where_it_ran(self, record: Suggestion) -> str:
        """A sentence, unless it was both filed and carried out here. It needs the audit trail."""
        moves = [e["details"] for e in record.get("audit_trail", ()) if "to" in e["details"]]
        if not (self.checkouts and moves and (ran_in := moves[-1].get("worktree"))):
            return ""
        if record.get("execution", {}).get("published", {}).get("to", "commit") != "commit":
            return ""  # it went to a branch of its own, and into no worktree
        if ran_in != str(self._root):
            return f"That was in {ran_in}, not in this worktree."
        label = self.label(record)
        return label and f"That was in this worktree, though it was filed {label}."


def is_commit(branch: str) -> bool:
    """With a detached HEAD, a commit's id stands for the branch."""
    return len(branch) in (40, 64) and set(branch) <= set("0123456789abcdef")


def branch_text(branch: str) -> str:
    return f"at {branch[:7]}" if is_commit(branch) else f"on {branch}"


def desk_there(desk: Desk, record: Suggestion) -> Desk:
    """The same actor and store, at the files on which the item was filed."""
    origins = Origins(desk)
    if not (desk.has_checkout and (label := origins.label(record))):
        return desk
    if root := origins.worktree(record):
        return desk.in_worktree(root)
    raise Refused(
        f"{record['suggestion_id']} was filed {label}, and no worktree has that checked out now.",
        "Check it out and try again, or leave out --there to use this worktree.",
    )
