"""Fills the outbox from the store's change feed.

Each page of the feed names items, and the outbox is set from how those items stand now. So pages
can be taken in any order or twice, and a decision that was reversed in time is never delivered.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from byway.core import items
from byway.core.clock import DAY, parse_time
from byway.core.errors import BywayError
from byway.core.text import one_line
from byway.inbox.delivery.addressing import NEWS, decides, messages_about
from byway.inbox.delivery.messages import file_line
from byway.inbox.desk import Desk
from byway.inbox.memory import trust
from byway.inbox.staleness.origin import Origins
from byway.project.files import locked
from byway.project.project import Project
from byway.store.local import outbox_writes
from byway.store.local.outbox import FILE_NAME, Failure, Outbox
from byway.store.local.outbox_writes import Message
from byway.store.query import column_text

if TYPE_CHECKING:
    from byway.core.record import Suggestion

PAGE = 500
_LOCK = "outbox.lock"
_FORGET_AGENTS_AFTER = 90 * DAY


def pass_on(desk: Desk, events: Sequence[dict[str, Any]]) -> None:
    """Hooks ask a team store only now and then, so a decision made here is handed to them."""
    if any("to" in event["details"] or event["event"] in (*NEWS, "modified") for event in events):
        with (
            suppress(BywayError, OSError, Failure),  # The next sync makes up for a failure.
            closing(Outbox(desk.project.home)) as outbox,
        ):
            catch_up(desk, outbox, patience=1)


def catch_up(desk: Desk, outbox: Outbox, patience: float = 30) -> None:
    """Take the newest page of changes. Any before it become the backlog."""
    with locked(desk.project.home / _LOCK, patience):
        facts, head = outbox.facts(), desk.store.last_change()
        cursor, backlog = facts.get("cursor", 0), _backlog(outbox)
        if cursor and _time_of(desk, cursor) != facts.get("cursor_time"):
            outbox_writes.start_over(outbox)  # A backup was restored.
            cursor, backlog = 0, (0, 0)
        if head - cursor > PAGE:
            backlog = (backlog[0] if backlog[0] < backlog[1] else cursor, head - PAGE)
            cursor = head - PAGE
        pending = {
            level: n for (status, level), n in desk.store.tallies().items() if status == "pending"
        }
        _take_page(
            desk,
            outbox,
            cursor,
            project=desk.store.project_id,
            cursor=head,
            cursor_time=_time_of(desk, head),
            backlog_from=backlog[0],
            backlog_to=backlog[1],
            pending=sum(pending.values()),
            urgent=pending.get("P0", 0),
        )


def clear_backlog(desk: Desk, outbox: Outbox) -> None:
    """Newest first, and a page at a time, so that a hook never waits long for the lock."""
    while True:
        with locked(desk.project.home / _LOCK):
            start, end = _backlog(outbox)
            if start >= end:
                return
            after = max(start, end - PAGE)
            _take_page(desk, outbox, after, backlog_to=after)
        time.sleep(0.025)  # The lock is polled, so its waiters need a gap.


def addressed_to(desk: Desk, session: str) -> tuple[set[str], set[str]]:
    """The items of which a session has heard, and those of which it is still to hear."""
    with suppress(BywayError, OSError, Failure), closing(Outbox(desk.project.home)) as outbox:
        catch_up(desk, outbox, patience=0.5)
        return outbox.items_for(column_text(session))
    return set(), set()


def forget(project: Project, identifiers: Sequence[str]) -> None:
    """Remove every trace of items that were erased from the store."""
    if not (project.home / FILE_NAME).exists():
        return
    with locked(project.home / _LOCK), closing(Outbox(project.home, patience=5)) as outbox:
        outbox_writes.erase(outbox, identifiers)


def _backlog(outbox: Outbox) -> tuple[int, int]:
    facts = outbox.facts()
    return facts.get("backlog_from", 0), facts.get("backlog_to", 0)


def _time_of(desk: Desk, number: int) -> str:
    found = desk.store.changes(number - 1, 1)
    return found[0].entry["timestamp"] if found else ""


def _take_page(desk: Desk, outbox: Outbox, after: int, /, **facts: object) -> None:
    changes = desk.store.changes(after, PAGE)
    kept = dict.fromkeys(outbox.kept_for_branches(), False)  # branches move, with no change here
    imported = kept | {change.suggestion_id: change.imported for change in changes}
    records, origins = desk.store.get_many(list(imported)), Origins(desk)
    decided = kept | {
        change.suggestion_id: change.imported for change in changes if decides(change.entry)
    }
    # The store is read first: it may be far away, and hooks wait for the outbox's write lock.
    messages: dict[str, list[Message]] = {identifier: [] for identifier in decided}
    filed = {record["suggestion_id"]: parse_time(record["created_at"]) for record in records}
    announced, learned = set(), trust.TrackRecord(desk)
    for record in records:
        identifier = record["suggestion_id"]
        if identifier in decided and not decided[identifier]:
            messages[identifier] = messages_about(desk, outbox, record, origins)
        if not imported[identifier] and _deserves_notice(desk, record, learned):
            announced.add(identifier)
    with outbox:
        for identifier, waiting in messages.items():
            outbox_writes.set_messages(outbox, identifier, waiting, filed.get(identifier, 0))
        for record in records:
            identifier = record["suggestion_id"]
            title = one_line(record["title"]) if identifier in announced else None
            outbox_writes.set_notice(outbox, identifier, record["priority"], title)
            _set_files(outbox, record)
        outbox.set_facts(**facts)
        outbox_writes.drop_agents(outbox, desk.now() - _FORGET_AGENTS_AFTER)


def _deserves_notice(desk: Desk, record: Suggestion, learned: trust.TrackRecord) -> bool:
    # The watchdog speaks for its own cards.
    waiting = record["status"] == "pending" and record["metadata"].get("detector") != "watchdog"
    waiting = waiting and not items.awaits_revision(record)
    return waiting and record["priority"] != "P3" and trust.may_notify(desk, record, learned)


def _set_files(outbox: Outbox, record: Suggestion) -> None:
    identifier, metadata = record["suggestion_id"], record["metadata"]
    paths = items.files(record)
    line = file_line(record) if paths else None
    declined = record["status"] == "rejected"
    rank = "P0+" if declined else record["priority"]  # After P0, before P1.
    filer = f"{metadata.get('session_id', '')}/{metadata.get('subagent_id', '')}"
    outbox_writes.set_file_lines(outbox, identifier, paths, rank, filer, line)
