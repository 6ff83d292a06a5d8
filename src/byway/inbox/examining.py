"""Decides what the files now mean for an item: done, stale, moved, or nothing at all.

A checkout may speak for an item only if it has held what the item refers to, or carries on from
its branch. That something is absent counts only on that branch, or once the branch is deleted.
"""

import copy
import re
from functools import cached_property

from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.actions.planning import plan_change
from byway.core import items
from byway.core.actors import SYSTEM
from byway.core.clock import parse_time
from byway.core.errors import BywayError
from byway.core.record import Action, Suggestion
from byway.core.relocating import relocate
from byway.inbox import findings, ledger, queries
from byway.inbox.checkout import Checkout
from byway.inbox.desk import Desk
from byway.inbox.renames import RenameFinder
from byway.project.git import try_git

_DONE = "Its change is already in the files."
_TRUNKS = ("main", "master", "trunk")
_GIT_SECONDS = 5


class Examiner:
    def __init__(self, desk: Desk, checkout: Checkout) -> None:
        self._desk = desk.acting_as(SYSTEM)
        self._checkout = checkout
        self._renames = RenameFinder(checkout, desk.project.in_git)
        self._held: dict[tuple[str, str], bool] = {}
        self._merged: dict[str, bool] = {}

    def update(self, stored: Suggestion, *, close: bool) -> Suggestion | None:
        """Write what has changed, and return the item if anything has."""
        if not (
            self._is_its_own(stored) or self._has_held_files_of(stored) or self._succeeds(stored)
        ):
            return None
        record = copy.deepcopy(stored)
        moves = self._moves(record)
        relocate(record, moves)
        before = record["metadata"].get("stale")
        reason = before if record["status"] == "rejected" else self._verdict(record)
        if reason == _DONE and not close:
            reason = before
        closes = (
            reason == _DONE and close and not record["metadata"].get("anchor", {}).get("keep_open")
        )
        if not (moves or closes or reason != before):
            return None
        with self._desk.transaction():
            current = self._desk.store.get(record["suggestion_id"])
            if current is None or current["updated_at"] != record["updated_at"]:
                return None
            if moves:
                relocate(current, moves)
                ledger.write(self._desk, current, "renamed", paths=moves, reason=_listed(moves))
            if closes:
                current["metadata"].pop("stale", None)
                findings.close(self._desk, current, _DONE)
            elif reason != before:
                self._flag(current, reason)
        return current

    def _flag(self, record: Suggestion, reason: str | None) -> None:
        record["metadata"].pop("stale", None)
        if reason:
            record["metadata"]["stale"] = reason
        ledger.write(self._desk, record, "marked_stale" if reason else "fresh_again", reason=reason)

    def _is_its_own(self, record: Suggestion) -> bool:
        """An imported item may not say where it was filed."""
        metadata, checkout = record["metadata"], self._checkout
        branch = metadata.get("anchor", {}).get("branch") or checkout.branch
        root = metadata.get("worktree", str(checkout.root))
        return branch == checkout.branch and (root == str(checkout.root) or self._is_only_one)

    @cached_property
    def _is_only_one(self) -> bool:
        """With a store of its own and one worktree, another path is this one before a move."""
        return self._has_own_store() and len(self._desk.project.worktrees()) == 1

    def _has_own_store(self) -> bool:
        return self._desk.project.store_location == str(self._desk.project.anchor)

    def _succeeds(self, record: Suggestion) -> bool:
        """For content that no commit holds: the branch was continued here, or is deleted."""
        metadata = record["metadata"]
        branch = metadata.get("anchor", {}).get("branch", "")
        if branch in self._branches:
            is_here = metadata.get("worktree") == str(self._checkout.root)
            return is_here and self._is_merged(branch)
        # In a shared store it may be someone else's branch, and a commit's id is no branch.
        return bool(branch) and self._has_own_store() and not re.fullmatch("[0-9a-f]{40,}", branch)

    def _is_merged(self, branch: str) -> bool:
        if branch not in self._merged:
            ahead = self._git("rev-list", "--count", f"HEAD..refs/heads/{branch}", "--")
            self._merged[branch] = ahead.strip() == "0"
        return self._merged[branch]

    def _has_held_files_of(self, record: Suggestion) -> bool:
        """Whether this branch's history has the content on which the item was filed."""
        anchor = record["metadata"].get("anchor")
        if anchor is None:
            return False
        files = anchor.get("files", {})
        changed = items.files({**record, "context": {}})
        targets = [path for path in files if path in changed] if changed else list(files)
        return all(self._has_held(path, files[path]) for path in targets if files[path])

    def _has_held(self, path: str, content: str) -> bool:
        if (path, content) not in self._held:
            self._held[path, content] = content == self._checkout.content_id(path) or bool(
                content.isalnum()
                and self._git("log", "-1", "--format=%h", f"--find-object={content}")
            )
        return self._held[path, content]

    def _absence_counts(self, record: Suggestion) -> bool:
        anchor = record["metadata"].get("anchor", {})
        traceable = any(anchor.get("files", {}).values())
        return self._is_its_own(record) or (
            traceable and anchor.get("branch") not in self._branches
        )

    @cached_property
    def _branches(self) -> list[str]:
        refs = self._git(
            "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"
        ).split()
        return [ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs]

    def _git(self, *arguments: str) -> str:
        return try_git(self._checkout.root, *arguments, timeout=_GIT_SECONDS) or ""

    def _gone(self, record: Suggestion) -> list[str]:
        known, named = record["metadata"].get("anchor", {}).get("files", {}), items.files(record)
        return [path for path in known if path in named and not self._checkout.has(path)]

    def _moves(self, record: Suggestion) -> dict[str, str]:
        anchor, moves = record["metadata"].get("anchor", {}), {}
        for path in self._gone(record):
            former = anchor.get("former_paths", {}).get(path, [])
            moved = next(filter(self._checkout.has, reversed(former)), None) or self._renames.find(
                path, anchor["files"][path], parse_time(record["created_at"])
            )
            # A patch that itself moves the file there has been applied, not overtaken.
            if moved and moved not in items.files({**record, "context": {}}):
                moves[path] = moved
        return moves

    def _verdict(self, record: Suggestion) -> str | None:
        """Why the item is stale or done. None if it is sound."""
        action, gone = record["action"], self._gone(record)
        if gone and not self._absence_counts(record):
            # The trunk has held the file and lost it. That is worth a mark, but closes nothing.
            on_trunk = self._checkout.branch in _TRUNKS
            return f"{gone[0]} is gone." if on_trunk else record["metadata"].get("stale")
        if items.effect(action) != "files":
            return f"{gone[0]} is gone." if gone else None
        if queries.unmet_prerequisites(self._desk, record):
            return None  # it may be written against the files as those will leave them
        try:
            plan_change(action, self._checkout.root)
        except AlreadyApplied as error:
            return _DONE if not _only_removes(action) or self._has_changed(record) else error.cause
        except MissingFile as error:
            if not self._absence_counts(record):
                return record["metadata"].get("stale")
            return f"{gone[0]} is gone." if gone else error.cause
        except NoMatch as error:
            return f"Its edit no longer applies. {error.cause.splitlines()[0]}"
        except BywayError as error:
            if "content" in action and self._checkout.has(action.get("file_path", "")):
                return error.cause
        return None

    def _has_changed(self, record: Suggestion) -> bool:
        """Text that was never there has not been removed."""
        files = record["metadata"].get("anchor", {}).get("files", {})
        return any(
            not self._checkout.has(path) or self._checkout.content_id(path) != content
            for path, content in files.items()
            if path in items.files({**record, "context": {}})
        )


def _only_removes(action: Action) -> bool:
    if patch := action.get("patch"):
        return not any(line[:1] == "+" and line[:4] != "+++ " for line in patch.splitlines())
    edits = action.get("edits")
    if action["type"] == "delete-file" or not edits:
        return action["type"] == "delete-file"
    return all(edit["new"].strip() in edit["old"] for edit in edits)


def _listed(moves: dict[str, str]) -> str:
    return ", ".join(f"{old} is now {new}" for old, new in moves.items())
