"""Whether this checkout may speak for an item that was filed on another branch or worktree.

Whatever git cannot answer counts as a no.
"""

from functools import cached_property

from byway.core import items
from byway.core.record import Suggestion
from byway.inbox.staleness.checkout import Checkout
from byway.project.project import Project

_TRUNKS = ("main", "master", "trunk")


class Lineage:
    def __init__(self, project: Project, checkout: Checkout) -> None:
        self._project = project
        self._checkout = checkout

    def speaks_for(self, record: Suggestion) -> bool:
        """It is the item's own, has held what the item refers to, or carries on from its branch."""
        if self.is_its_own(record):
            return True
        if "anchor" not in record["metadata"]:
            return False
        files = items.as_filed(record)
        targets = [path for path in edited_files(record) or files if files.get(path)]
        return all(self._has_held(record, path) for path in targets) or self._continues_its_branch(
            record
        )

    def absence_counts(self, record: Suggestion) -> bool:
        """Only on the item's own branch, or once that is deleted."""
        if self.is_its_own(record):
            return True
        return any(items.as_filed(record).values()) and self._is_deleted(_branch(record))

    def trunk_lost(self, record: Suggestion, path: str) -> bool:
        return self._checkout.branch in _TRUNKS and self._has_held(record, path)

    def is_its_own(self, record: Suggestion) -> bool:
        """An imported item may not say where it was filed."""
        if _branch(record) not in ("", self._checkout.branch):
            return False
        return self._was_filed_here(record) or self._is_only_checkout

    def _was_filed_here(self, record: Suggestion) -> bool:
        root = str(self._checkout.root)
        return record["metadata"].get("worktree", root) == root

    @cached_property
    def _is_only_checkout(self) -> bool:
        """With a store of its own and one worktree, another path is this one before a move."""
        project = self._project
        return project.store_location == str(project.anchor) and len(project.worktrees()) == 1

    def _has_held(self, record: Suggestion, path: str) -> bool:
        content = items.as_filed(record)[path]
        if not content.isalnum():
            return False
        converted = record["metadata"]["anchor"].get("in_git", {}).get(content, content)
        wanted = (f"--find-object={blob}" for blob in sorted({content, converted}))
        return self._checkout.holds(path, content) or bool(
            self._checkout.git("log", "-1", "--format=%h", *wanted)
        )

    def _continues_its_branch(self, record: Suggestion) -> bool:
        """Uncommitted work stays in its worktree when a new branch is started there."""
        if not self._was_filed_here(record):
            return False
        missing = self._checkout.git(
            "rev-list", "--count", f"HEAD..refs/heads/{_branch(record)}", "--"
        )
        return (missing or "").strip() == "0"

    def _is_deleted(self, branch: str) -> bool:
        listed = (
            self._checkout.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
            or ""
        )
        names = [
            ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in listed.split()
        ]
        return bool(names) and branch not in names


def edited_files(record: Suggestion) -> list[str]:
    """The action's own files, without those that are only related."""
    return items.files({**record, "context": {}})


def _branch(record: Suggestion) -> str:
    return record["metadata"].get("anchor", {}).get("branch", "")
