"""Decides what the files now mean for an item: done, stale, moved, or nothing at all."""

import copy

from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.actions.planning import plan_change
from byway.core import items
from byway.core.actors import SYSTEM
from byway.core.clock import parse_time
from byway.core.errors import BywayError
from byway.core.record import Action, Suggestion
from byway.core.relocating import relocate
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.staleness.checkout import Checkout
from byway.inbox.staleness.lineage import Lineage, edited_files
from byway.inbox.staleness.renames import RenameFinder

_DONE = "Its change is already in the files."


class Examiner:
    def __init__(self, desk: Desk, checkout: Checkout) -> None:
        self._desk = desk.acting_as(SYSTEM)
        self._checkout = checkout
        self._renames = RenameFinder(checkout, desk.project.in_git)
        self._lineage = Lineage(desk.project, checkout)

    def update(self, stored: Suggestion, *, close: bool) -> Suggestion | None:
        """Write what has changed, and return the item if anything has."""
        if not self._lineage.speaks_for(stored):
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
                ledger.resolve(self._desk, current, _DONE)
            elif reason != before:
                self._flag(current, reason)
        return current

    def _flag(self, record: Suggestion, reason: str | None) -> None:
        record["metadata"].pop("stale", None)
        if reason:
            record["metadata"]["stale"] = reason
        ledger.write(self._desk, record, "marked_stale" if reason else "fresh_again", reason=reason)

    def _gone(self, record: Suggestion) -> list[str]:
        known, named = items.as_filed(record), items.files(record)
        return [path for path in known if path in named and not self._checkout.has(path)]

    def _moves(self, record: Suggestion) -> dict[str, str]:
        anchor, moves = record["metadata"].get("anchor", {}), {}
        for path in self._gone(record):
            former = anchor.get("former_paths", {}).get(path, [])
            moved = next(filter(self._checkout.has, reversed(former)), None) or self._renames.find(
                path, anchor["files"][path], parse_time(record["created_at"])
            )
            # A patch that itself moves the file there has been applied, not overtaken.
            if moved and moved not in edited_files(record):
                moves[path] = moved
        return moves

    def _verdict(self, record: Suggestion) -> str | None:
        """Why the item is stale or done. None if it is sound."""
        action, gone = record["action"], self._gone(record)
        if gone and not self._lineage.absence_counts(record):
            # A file that the trunk has lost is worth a mark, but closes nothing.
            lost = self._lineage.trunk_lost(record, gone[0])
            return f"{gone[0]} is gone." if lost else record["metadata"].get("stale")
        if items.effect(action) != "files":
            return f"{gone[0]} is gone." if gone else None
        if lookup.unmet_prerequisites(self._desk, record):
            return None  # it may be written against the files as those will leave them
        try:
            plan_change(action, self._checkout.root, items.as_filed(record))
        except AlreadyApplied as error:
            return _DONE if not _only_removes(action) or self._has_changed(record) else error.cause
        except MissingFile as error:
            if not self._lineage.absence_counts(record):
                return record["metadata"].get("stale")
            return f"{gone[0]} is gone." if gone else error.cause
        except NoMatch as error:
            cause = error.cause.splitlines()[0].removesuffix(" It expects:")
            return f"Its edit no longer applies. {cause}"
        except BywayError as error:
            if "content" in action and self._checkout.has(action.get("file_path", "")):
                return error.cause
        return None

    def _has_changed(self, record: Suggestion) -> bool:
        """Text that was never there has not been removed."""
        files = items.as_filed(record)
        return any(
            not self._checkout.has(path) or self._checkout.content_id(path) != content
            for path, content in files.items()
            if path in edited_files(record)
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
