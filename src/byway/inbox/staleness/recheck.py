"""Keeps items true to the files. They are checked as they are read, so nothing need watch.

Most items pass a quick look. The rest are examined, which may run git, and the answer is kept
until the files or the checkout change.
"""

from __future__ import annotations

import contextlib
import json
import os
import time
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from byway.core import items, lifecycle
from byway.core.errors import BywayError, StoreUnavailable
from byway.inbox.desk import Desk
from byway.inbox.staleness import anchors
from byway.inbox.staleness.checkout import Checkout
from byway.project.files import names_in

if TYPE_CHECKING:
    from byway.core.record import Action, Suggestion

_CACHE = "examined.json"
_MOST_REMEMBERED = 3000
_MOST_WARNED_OF = 20
_PATIENCE = 0.2
_SECONDS_PER_LOOK = 2.0
_SETTLED_NANOSECONDS = 30_000_000  # a file this new could change again within one clock tick


def check(
    desk: Desk,
    records: Sequence[Suggestion],
    *,
    close: bool = True,
    seconds: float = _SECONDS_PER_LOOK,
) -> bool:
    """Mark, close, bring back or follow each item, as time allows. Returns whether any changed.

    A rejected item only follows renames, so that its "no" stays with the file.
    """
    if not (records and desk.has_checkout) or desk.store.uncommitted is not None:
        return False
    checkout = Checkout(desk.project.root)
    doubtful = [record for record in records if _is_doubtful(record, checkout)]
    # While a change is being tried, the files may yet be put back.
    if not doubtful or names_in(desk.project.running_folder):
        return False
    examined = _Examined(desk, checkout)
    if not (doubtful := [record for record in doubtful if record not in examined]):
        return False
    from byway.inbox.staleness.verdict import Examiner

    examiner, changed, deadline = Examiner(desk, checkout), False, time.monotonic() + seconds
    with contextlib.suppress(StoreUnavailable), desk.store.impatient(_PATIENCE):
        for record in doubtful:
            updated = examiner.update(record, close=close)
            changed = changed or updated is not None
            if close:
                examined.add(updated or record)
            if time.monotonic() > deadline:
                break
    examined.save()
    return changed


def with_cause_back(desk: Desk, closed: Sequence[Suggestion]) -> list[Suggestion]:
    """The closed items whose fix is not in these files, or may not be. It takes no lock."""
    if not (closed and desk.has_checkout):
        return []
    from byway.inbox.staleness.verdict import Examiner

    examiner = Examiner(desk, Checkout(desk.project.root, patient=True))
    return list(filter(examiner.may_be_unfixed, closed))


def warn_of_misfits(desk: Desk, replies: Sequence[Suggestion]) -> None:
    """Tell an author at once of an edit that does not apply. Only the replies are marked."""
    checkout = Checkout(desk.project.root)
    for reply in replies[:_MOST_WARNED_OF] if desk.has_checkout else ():
        # One that waits for others may be written against the files as those will leave them.
        if reply["context"].get("prerequisites") or not _is_doubtful(reply, checkout):
            continue
        from byway.actions.planning import plan_change
        from byway.inbox.staleness.origin import Origins

        try:
            plan_change(reply["action"], Origins(desk).other_worktree(reply) or checkout.root)
        except BywayError as error:
            reason = f"Its change does not apply. {error.cause}"
            reply["metadata"] = {**reply["metadata"], "stale": reason}


def _is_doubtful(record: Suggestion, checkout: Checkout) -> bool:
    metadata = record["metadata"]
    if record["status"] == "resolved":
        return _may_be_back(record, checkout)
    if record["status"] not in (*lifecycle.RESOLVABLE, "rejected"):
        return False
    if not all(map(checkout.has, items.as_filed(record))):
        return True
    if record["status"] == "rejected":
        return False
    if "stale" in metadata:
        return True
    return items.effect(record["action"]) == "files" and not _plainly_fits(record, checkout)


def _may_be_back(record: Suggestion, checkout: Checkout) -> bool:
    action, files = record["action"], items.as_filed(record)
    fixed = record["metadata"].get("anchor", {}).get("fixed_in_files")
    if items.effect(action) != "files":
        may_have_moved = not all(map(checkout.has, files))
        return bool(fixed) and (may_have_moved or anchors.is_as_found(record, checkout))
    if action["type"] == "delete-file" and not action.get("patch"):
        return checkout.has(action["file_path"])
    return not (action.get("edits") and _plainly_made(action, checkout))


def _plainly_made(action: Action, checkout: Checkout) -> bool:
    for edit in action["edits"]:
        data = checkout.read(edit.get("file_path") or action.get("file_path", ""))
        old, new = (text.strip().encode("utf-8", "replace") for text in (edit["old"], edit["new"]))
        if data is None or old in data or new not in data or (not new and b"\n" in old):
            return False
    return True


def _plainly_fits(record: Suggestion, checkout: Checkout) -> bool:
    """True only of the easy cases, which spares `list` from loading the planner."""
    action: Action = record["action"]
    if action.get("patch"):
        return False
    if not action.get("edits"):
        return checkout.has(action.get("file_path", "")) == (action["type"] == "delete-file")
    for edit in action["edits"]:
        data = checkout.read(edit.get("file_path") or action.get("file_path", "")) or b""
        old, new = (text.encode("utf-8", "replace") for text in (edit["old"], edit["new"]))
        if not old or data.count(old) != 1 or (old.strip() in new and new.strip() in data):
            return False
    return True


class _Examined:
    """How the files stood when each item was last examined in this checkout's repository."""

    def __init__(self, desk: Desk, checkout: Checkout) -> None:
        self._path = desk.project.home / _CACHE
        self._checkout = checkout
        self._marks: dict[str, int] = {}
        self._added = False
        self._started = time.time_ns()
        # Staging, committing and switching branch all rewrite the index.
        self._git = [str(checkout.root), checkout.branch]
        with contextlib.suppress(OSError):
            self._git.append(str((checkout.git_folder / "index").stat().st_mtime_ns))
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._marks = dict(json.loads(self._path.read_bytes()))

    def __contains__(self, record: Suggestion) -> bool:
        return self._marks.get(record["suggestion_id"]) == self._mark(record)

    def add(self, record: Suggestion) -> None:
        newest = max((status.st_ctime_ns for status in self._statuses(record)), default=0)
        self._marks.pop(record["suggestion_id"], None)
        waits = record["context"].get("prerequisites")  # its verdict also hangs on other items
        if not waits and abs(self._started - newest) > _SETTLED_NANOSECONDS:
            self._marks[record["suggestion_id"]] = self._mark(record)
        self._added = True

    def _statuses(self, record: Suggestion) -> list[os.stat_result]:
        found = map(self._checkout.status, items.files(record))
        return [status for status in found if status]

    def _mark(self, record: Suggestion) -> int:
        files = [
            (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in self._statuses(record)
        ]
        return zlib.crc32(ascii((record["updated_at"], self._git, files)).encode())

    def save(self) -> None:
        if self._added:
            # Not atomic: a torn file reads as empty, and costs only another look.
            with contextlib.suppress(OSError):
                newest = dict(list(self._marks.items())[-_MOST_REMEMBERED:])
                self._path.write_text(json.dumps(newest), "ascii")
