"""Fills the outbox from the store's change feed.

Each page of the feed names items, and the outbox is set from how those items stand now. So pages
can be taken in any order or twice, and a decision that was reversed in time is never delivered.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from byway.core import items, lifecycle, runs
from byway.core.actors import USER
from byway.core.clock import DAY, parse_time
from byway.core.errors import BywayError
from byway.core.text import one_line
from byway.inbox import claims
from byway.inbox.delivery.messages import News, about, file_line, request_taken_back, taken_back
from byway.inbox.desk import Desk
from byway.inbox.memory import trust
from byway.project.files import locked
from byway.project.project import Project
from byway.store.local import outbox_writes
from byway.store.local.outbox import ACTION, FILE_NAME, Failure, Outbox
from byway.store.local.outbox_writes import OVERRULES, REVISE, Message
from byway.store.query import column_text

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Suggestion

PAGE = 500
_NEWS = ("answered", "revision_requested", "request_withdrawn", "revised")
_LOCK = "outbox.lock"
_STALE_AFTER = 14 * DAY
_FORGET_AGENTS_AFTER = 90 * DAY


def pass_on(desk: Desk, events: Sequence[dict[str, Any]]) -> None:
    """Hooks ask a team store only now and then, so a decision made here is handed to them."""
    if any("to" in event["details"] or event["event"] in _NEWS for event in events):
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
    records = desk.store.get_many(list(dict.fromkeys(change.suggestion_id for change in changes)))
    imported = {change.suggestion_id: change.imported for change in changes}
    decided = {
        change.suggestion_id: change.imported for change in changes if _decides(change.entry)
    }
    # The store is read first: it may be far away, and hooks wait for the outbox's write lock.
    messages: dict[str, list[Message]] = {identifier: [] for identifier in decided}
    filed = {record["suggestion_id"]: parse_time(record["created_at"]) for record in records}
    announced, learned = set(), trust.track_record(desk)
    for record in records:
        identifier = record["suggestion_id"]
        if identifier in decided and not decided[identifier]:
            messages[identifier] = list(_messages(desk, outbox, record))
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


def _decides(entry: AuditEntry) -> bool:
    return "to" in entry["details"] or entry["action"] in (*_NEWS, "imported")


def _messages(desk: Desk, outbox: Outbox, record: Suggestion) -> Iterator[Message]:
    metadata = record["metadata"]
    session, subagent = metadata.get("session_id", ""), metadata.get("subagent_id", "")
    by_agent = session or not ("detector" in metadata or items.author(record) == USER)
    if "atom" in metadata and items.awaits_revision(record):
        return  # `byway do` builds it again
    identifier, told = record["suggestion_id"], about(record)
    is_news = told is not None and bool(by_agent or _is_for_anyone(record, told))
    # Whoever took up the work must hear what overrules it, even if another agent filed it.
    acting = outbox_writes.given_go_ahead(outbox, identifier)
    undecided = record["status"] in (*lifecycle.UNDECIDED, "expired")
    overruled = taken_back(record) if undecided and not runs.of(record) else None
    asked = outbox_writes.asked_to_revise(outbox, identifier)
    if not ((told and is_news) or (acting and (told or overruled)) or asked):
        return
    trail = desk.store.trail(record["suggestion_id"])
    last = max(position for position, entry in enumerate(trail) if _decides(entry))
    decision = trail[last]
    if (
        told
        and told.urgency < ACTION
        and desk.now() - parse_time(decision["timestamp"]) > _STALE_AFTER
    ):
        return
    elsewhere = "execution" in record and claims.last_ran_elsewhere(desk, record["suggestion_id"])
    amended = bool(decision["details"].get("amended"))
    told = about(record, amended=amended, ran_elsewhere=elsewhere) or told
    version = f"{decision['timestamp']} {record['status']}"
    if request := metadata.get("revision_request"):
        version = request["requested_at"] + REVISE
    # Work goes to one agent. News also goes to those who filed the same thing meanwhile.
    repeats = [] if told and told.is_work else [e for e in trail[:last] if e["action"] == "repeat"]
    recipients = {agent: False for agent in map(_agent_in, repeats) if agent[0] and is_news}
    if is_news and _was_filed_here(desk, outbox, record, trail[0]):
        recipients[session, subagent] = True
    addressed = {(column_text(s), column_text(sub)): flag for (s, sub), flag in recipients.items()}
    if revised := [entry for entry in trail if entry["action"] == "revised"]:
        # A new version answers the request, and its author knows that it needs a new decision.
        at = revised[-1]["timestamp"]
        asked = {agent: heard for agent, heard in asked.items() if heard > at}
        acting = {
            a: heard for a, heard in acting.items() if heard > at or a != _agent_in(revised[-1])
        }
    everyone: dict[tuple[str, str], bool] = dict.fromkeys(acting | asked, False)
    for agent, inheritable in (everyone | addressed).items():
        news = told if agent in addressed or agent in asked or not undecided else None
        if news is None and agent in acting:
            news = overruled
        elif news is None and agent in asked:
            news = request_taken_back(record)
        if news:
            mark = OVERRULES if acting.get(agent, version) != version else ""
            yield Message(identifier, *agent, version + mark, news.text, news.urgency, inheritable)


def _is_for_anyone(record: Suggestion, told: News) -> bool:
    """A request for a revision is for an author, and no agent wrote this."""
    return (told.is_work or items.is_question(record)) and not items.awaits_revision(record)


def _agent_in(entry: AuditEntry) -> tuple[str, str]:
    details = entry["details"]
    return str(details.get("session_id", "")), str(details.get("subagent_id", ""))


def _was_filed_here(desk: Desk, outbox: Outbox, record: Suggestion, filing: AuditEntry) -> bool:
    """In a store that other checkouts share, their agents' news is not for ours."""
    project, metadata = desk.project, record["metadata"]
    if project.store_location == str(project.anchor):
        return True
    session = column_text(metadata.get("session_id", ""))
    if session and outbox.agents_of(session):
        return True
    if session and filing["details"].get("login", desk.store.login) != desk.store.login:
        return False  # Another machine can have the same paths.
    return metadata.get("worktree", "") in map(str, project.worktrees())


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
