"""Where a source's run looked. An item closes once it is gone from everywhere it was found."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from byway.core import items
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.staleness.checkout import Checkout
from byway.inbox.staleness.origin import is_commit

_TRUNKS = {"main", "master", "trunk"}


def _place(checkout: Checkout) -> str:
    branch = checkout.branch
    return f"{branch}~{checkout.git_folder.name}" if is_commit(branch) else branch


def _has(checkout: Checkout, revision: str) -> bool:
    return (checkout.git("rev-list", "--count", f"HEAD..{revision}", "--") or "").strip() == "0"


class Scope:
    """A branch, and a category of run. `metadata.found_in` lists each as `branch:category`.

    Several worktrees can be detached at one commit, so there `commit~worktree` is the branch.
    """

    def __init__(self, desk: Desk, category: str = "") -> None:
        self._project = desk.project
        self._checkout = Checkout(desk.project.root)
        self._category = category
        self.name = f"{_place(self._checkout)}:{category}"

    def with_this(self, record: Suggestion) -> list[str]:
        """Where the item is, now that this run has found it."""
        found_in = self._found_in(record, self._category)
        return sorted(self._others(record, found_in | {self.name}) | {self.name})

    def without_this(self, record: Suggestion) -> list[str]:
        """Where the item may still be, now that this run has not found it."""
        return sorted(self._others(record, self._found_in(record, "")))

    def findings_elsewhere(self, card: Suggestion) -> dict[str, list[str]]:
        """Those of a card's findings that each other branch had when it was last scanned."""
        keys, fewer = items.keys(card), card["metadata"].get("findings_in", {})
        others = [name for name in self.with_this(card) if name != self.name]
        return {name: [key for key in keys if key in fewer.get(name, keys)] for name in others}

    def would_lose(self, card: Suggestion, found: Collection[str]) -> bool:
        """Whether a card with only these findings would lack one that another branch has."""
        return any(
            key not in found for keys in self.findings_elsewhere(card).values() for key in keys
        )

    def wrote(self, card: Suggestion) -> bool:
        """Whether its text and its edit were made from this branch's files."""
        metadata, branch = card["metadata"], self._checkout.branch
        if is_commit(branch) and metadata.get("worktree") in self._worktrees[1:]:
            return False
        return metadata.get("anchor", {}).get("branch") == branch

    def has_category_of(self, name: str) -> bool:
        return name.partition(":")[2] == self._category

    def _found_in(self, record: Suggestion, category: str) -> set[str]:
        """An item that does not say is where it was filed."""
        metadata = record["metadata"]
        if found_in := metadata.get("found_in"):
            return set(found_in)
        branch, worktree = metadata.get("anchor", {}).get("branch"), metadata.get("worktree", "")
        if not branch and worktree != str(self._project.root) and os.path.isdir(worktree):
            branch = Checkout(Path(worktree)).branch
        return {f"{branch or ''}:{category}"}

    def _others(self, record: Suggestion, found_in: set[str]) -> set[str]:
        return {name for name in found_in if not self._speaks_for(name, record, found_in)}

    def _speaks_for(self, name: str, record: Suggestion, found_in: set[str]) -> bool:
        branch, _, worktree = name.partition(":")[0].partition("~")
        if not self.has_category_of(name):
            return False
        if (other := worktree and self._other_worktrees.get(worktree)) and _has(other, branch):
            return False
        if branch in ("", self._checkout.branch):
            return True
        if branch in self._checked_out and not worktree:
            return False
        if branch in self._branches:
            # The finding came to the trunk with its branch, which has nothing of its own left.
            is_merged = self._is_trunk and _has(self._checkout, f"refs/heads/{branch}")
            return is_merged and self.name in found_in
        # A detached commit, a deleted branch, or a branch that only a teammate has.
        if is_commit(branch) and _has(self._checkout, branch):
            return True
        is_mine = self._project.store_location == str(self._project.anchor)
        return self._is_trunk and (is_mine or record["metadata"].get("worktree") in self._worktrees)

    @cached_property
    def _branches(self) -> list[str]:
        return self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")

    @cached_property
    def _worktrees(self) -> list[str]:
        return list(map(str, self._project.worktrees()))

    @cached_property
    def _other_worktrees(self) -> dict[str, Checkout]:
        others = (Checkout(Path(root)) for root in self._worktrees[1:] if os.path.isdir(root))
        return {other.git_folder.name: other for other in others}

    @cached_property
    def _checked_out(self) -> set[str]:
        return {Checkout(Path(root)).branch for root in self._worktrees}

    @cached_property
    def _is_trunk(self) -> bool:
        default = self._git("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
        trunks = _TRUNKS | {ref.removeprefix("refs/remotes/origin/") for ref in default}
        return self._checkout.branch in (trunks.intersection(self._branches) or self._branches)

    def _git(self, *arguments: str) -> list[str]:
        return (self._checkout.git(*arguments) or "").split()
