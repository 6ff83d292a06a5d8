"""Decides what the files now mean for an item: done, back, stale, moved, or nothing at all."""

import contextlib
import copy
import itertools
from collections.abc import Callable, Iterator
from posixpath import splitext

from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.actions.planning import plan_change
from byway.core import items
from byway.core.actors import SYSTEM
from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.core.relocating import relocate
from byway.core.text import first_few
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.staleness import causes, reopening
from byway.inbox.staleness.checkout import Checkout
from byway.inbox.staleness.lineage import Lineage, edited_files
from byway.inbox.staleness.origin import Origins
from byway.inbox.staleness.renames import RenameFinder

_DONE = reopening.DONE


class Examiner:
    def __init__(self, desk: Desk, checkout: Checkout) -> None:
        self._desk = desk.acting_as(SYSTEM)
        self._checkout = checkout
        self._renames = RenameFinder(checkout, desk.project.in_git)
        self._lineage = Lineage(desk.project, checkout)
        self._origins = Origins(desk)

    def update(self, stored: Suggestion, *, close: bool) -> Suggestion | None:
        """Write what has changed, and return the item if anything has."""
        if stored["status"] == "resolved":
            return self._bring_back(stored)
        if not self._lineage.speaks_for(stored):
            return None
        record = copy.deepcopy(stored)
        moves = self._moves(record)
        relocate(record, moves)
        before = record["metadata"].get("stale")
        reason = before if record["status"] == "rejected" else self._verdict(record)
        if reason not in (None, _DONE) and self._fits_there(stored):
            moves, reason = {}, None
        if reason == _DONE and not close:
            reason = before
        kept = (
            record["metadata"].get("anchor", {}).get("keep_open") or "muted" in record["metadata"]
        )
        closes = reason == _DONE and close and not kept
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

    def cause_is_back(self, closed: Suggestion) -> bool:
        """Whether these files lack the fix for which the item was closed. It writes nothing."""
        return self._finds_cause(closed, self._instead_of_gone)

    def may_be_unfixed(self, closed: Suggestion) -> bool:
        """The same, or the file is there a second time without the fix, or git failed to say."""
        if self.cause_is_back(closed) or self._finds_cause(closed, self._second_copies):
            return True
        if not (self._desk.project.in_git and reopening.rests_on_files(self._desk, closed)):
            return False
        return any(self._places(closed, path) is None for path in self._gone(closed))

    def _finds_cause(
        self, closed: Suggestion, guesses: Callable[[Suggestion], Iterator[dict[str, str]]]
    ) -> bool:
        """A guess at where the file is will do here: it can only show an item or shut the gate."""
        if not reopening.rests_on_files(self._desk, closed):
            return False
        relocate(record := copy.deepcopy(closed), self._moves(closed))
        for moves in itertools.chain([{}], guesses(record)):
            relocate(guess := copy.deepcopy(record), moves)
            present = causes.is_present(guess, self._checkout)
            if present and not reopening.is_superseded(self._desk, guess):
                return True
        return False

    def _instead_of_gone(self, record: Suggestion) -> Iterator[dict[str, str]]:
        for path in self._gone(record):
            others = [] if causes.deletes(record, path) else self._may_hold_its_cause(record)
            alike = [other for other in others if splitext(other)[1] == splitext(path)[1]]
            yield from ({path: place} for place in [*(self._places(record, path) or ()), *alike])

    def _second_copies(self, record: Suggestion) -> Iterator[dict[str, str]]:
        """After a move that git has not seen, a stash or a switch leaves it under both names."""
        for path in items.as_filed(record):
            yield from ({path: other} for other in self._renames.doubles(record, path))

    def _may_hold_its_cause(self, record: Suggestion) -> list[str]:
        added = self._renames.added_since(record) if "code" in record["metadata"] else []
        return [*causes.files_with_its_text(record, self._checkout), *added]

    def _bring_back(self, stored: Suggestion) -> Suggestion | None:
        # A teammate who has not pulled the fix yet must not reopen the item for everyone.
        if self._desk.store.is_remote and not self._lineage.is_its_own(stored):
            return None
        if not self.cause_is_back(stored):
            return None
        with self._desk.transaction():
            current = self._desk.store.get(stored["suggestion_id"])
            if current is None or current["updated_at"] != stored["updated_at"]:
                return None
            reopening.bring_back(self._desk, current)
        return self.update(current, close=False) or current

    def _fits_there(self, record: Suggestion) -> bool:
        """An edit that can still be applied where it was filed is not stale."""
        is_edit = items.effect(record["action"]) == "files"
        if is_edit and (root := self._origins.other_worktree(record)):
            with contextlib.suppress(BywayError):
                plan_change(record["action"], root, items.as_filed(record))
                return True
        return False

    def _flag(self, record: Suggestion, reason: str | None) -> None:
        record["metadata"].pop("stale", None)
        if reason:
            record["metadata"]["stale"] = reason
        ledger.write(self._desk, record, "marked_stale" if reason else "fresh_again", reason=reason)

    def _gone(self, record: Suggestion) -> list[str]:
        known, named = items.as_filed(record), items.files(record)
        return [path for path in known if path in named and not self._checkout.has(path)]

    def _moves(self, record: Suggestion) -> dict[str, str]:
        """A delete keeps the target that it was filed with: only a person gives it another."""
        kept = [path for path in self._gone(record) if not causes.deletes(record, path)]
        places = {path: self._places(record, path) or [] for path in kept}
        return {path: found[0] for path, found in places.items() if len(found) == 1}

    def _places(self, record: Suggestion, path: str) -> list[str] | None:
        found = self._renames.find(record, path)
        # A patch that itself moves the file there has been applied, not overtaken.
        return found and [place for place in found if place not in edited_files(record)]

    def _may_have_moved(self, record: Suggestion, path: str) -> str | None:
        """A file counts as deleted only after a whole search has found it nowhere else."""
        if path not in edited_files(record) or (places := self._places(record, path)) == []:
            return None
        if places is None:
            return f"{path} is gone, and Byway cannot tell whether it was moved."
        return f"{path} is gone, and seems to have moved to {first_few(places)}."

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
        if moved := next(filter(None, (self._may_have_moved(record, p) for p in gone)), None):
            return moved
        try:
            plan_change(action, self._checkout.root, items.as_filed(record))
        except AlreadyApplied as error:
            if causes.lingers(record, self._checkout):
                return "Its edit no longer applies. The text to remove has changed."
            is_proved = not causes.only_removes(action) or self._has_changed(record)
            return _DONE if is_proved else error.cause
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
            not self._checkout.has(path) or (content and not self._checkout.holds(path, content))
            for path, content in files.items()
            if path in edited_files(record)
        )


def _listed(moves: dict[str, str]) -> str:
    return ", ".join(f"{old} is now {new}" for old, new in moves.items())
