"""Decides which agents hear what of an item, from how it stands and what they heard before."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items, lifecycle, runs
from byway.core.actors import USER
from byway.core.clock import DAY, parse_time
from byway.inbox import claims
from byway.inbox.delivery import branch_work, messages
from byway.inbox.delivery.messages import News
from byway.inbox.desk import Desk
from byway.inbox.staleness.origin import Origins
from byway.store.local import outbox_writes, sessions
from byway.store.local.outbox import ACTION, Outbox, place_name
from byway.store.local.outbox_writes import OVERRULES, REVISE, Message
from byway.store.query import column_text

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Suggestion

Agent = tuple[str, str]  # a session, and a subagent of it or nothing
NEWS = ("answered", "revision_requested", "request_withdrawn", "revised", "deferred_again")
_ANYONE: Agent = ("", "")
_NO_WORKTREE_HERE = "elsewhere"
_STALE_AFTER = 14 * DAY
_MINUTES_A_COPY_MATTERS = 24 * 60  # for a silent session whose process cannot be checked


def decides(entry: AuditEntry) -> bool:
    details = entry["details"]
    alters = entry["action"] == "modified" and "action" in details.get("fields", ())
    return alters or "to" in details or entry["action"] in (*NEWS, "imported")


def messages_about(
    desk: Desk, outbox: Outbox, record: Suggestion, origins: Origins
) -> list[Message]:
    if ("atom" in record["metadata"] or runs.build_of(record)) and items.awaits_revision(record):
        return []  # `byway do` builds it again
    acting = outbox_writes.given_go_ahead(outbox, record["suggestion_id"])
    asked = outbox_writes.asked_to_revise(outbox, record["suggestion_id"])
    if not (messages.about(record) or acting or asked):
        return []
    post = _Post(desk, outbox, record, acting, asked)
    told = post.told
    if told and told.urgency < ACTION and desk.now() - post.decided_at > _STALE_AFTER:
        return []
    post.follow_up()
    if told and told.changed_files:
        for agent in _still_in(desk, outbox, post.changed_in, post.decided_at):
            post.tell(agent, messages.file_change(record))
    is_in_hand = post.decision["action"] == "modified" and bool(acting)
    if told and not is_in_hand and (_is_by_agent(record) or _is_for_anyone(record, told)):
        post.tell_its_filers(told, origins)
    return list(post.messages.values())


class _Post:
    """One item's messages, at most one to an agent."""

    def __init__(
        self,
        desk: Desk,
        outbox: Outbox,
        record: Suggestion,
        acting: dict[Agent, str],
        asked: dict[Agent, str],
    ) -> None:
        self._desk, self._outbox, self._record = desk, outbox, record
        trail = desk.store.trail(record["suggestion_id"])
        self._trail = trail[: max(n for n, entry in enumerate(trail) if decides(entry)) + 1]
        self.decision = self._trail[-1]
        self.decided_at = parse_time(self.decision["timestamp"])
        self.told = messages.about(record, amended=bool(self.decision["details"].get("amended")))
        self.messages: dict[Agent, Message] = {}
        self._version = f"{self.decision['timestamp']} {record['status']}"
        if request := record["metadata"].get("revision_request"):
            noted = [entry["timestamp"] for entry in self._trail if _is_snooze_with_note(entry)]
            self._version = max([request["requested_at"], *noted]) + REVISE
        if revised := [entry for entry in trail if entry["action"] == "revised"]:
            # A new version answers the request, and its author knows that it needs a new decision.
            at, reviser = revised[-1]["timestamp"], _agent_in(revised[-1])
            asked = {agent: heard for agent, heard in asked.items() if heard > at}
            acting = {a: heard for a, heard in acting.items() if heard > at or a != reviser}
        self._acting, self._asked = acting, asked

    @cached_property
    def changed_in(self) -> str:
        ends = [e for e in self._trail if e["details"].get("to") in ("completed", "undone")]
        worktree = ends[-1]["details"].get("worktree") if ends else None
        # Another machine can have the same paths.
        if not worktree or claims.last_ran_elsewhere(self._desk, self._record["suggestion_id"]):
            return _NO_WORKTREE_HERE
        return place_name(str(worktree))

    def tell(self, agent: Agent, news: News | None, *, inheritable: bool = False) -> None:
        if news is None:
            return
        text, urgency, version = news.text, news.urgency, self._version
        changed_in = self.changed_in if news.changed_files else ""
        if news is self.told and self._is_put_off and (earlier := self.messages.get(agent)):
            # A note on a snooze does not say that an acceptance or a request has ended.
            text, urgency, changed_in = (
                f"{text} {earlier.text}",
                earlier.urgency,
                earlier.changed_in,
            )
        version += OVERRULES if self._acting.get(agent, version) != version else ""
        self.messages[agent] = Message(
            self._record["suggestion_id"], *agent, version, text, urgency, inheritable, changed_in
        )

    @property
    def _is_put_off(self) -> bool:
        return self._record["status"] == "deferred" and not items.awaits_revision(self._record)

    def follow_up(self) -> None:
        """Whoever took up the work must hear what overrules it, even if another agent filed it."""
        record = self._record
        is_open = record["status"] in (*lifecycle.UNDECIDED, "expired") or runs.building(record)
        for agent, heard in self._acting.items():
            if not is_open:
                self.tell(agent, self.told)
            elif runs.last_was_build(record) or not runs.of(record):
                self.tell(agent, messages.taken_back(record))
            elif " completed" in heard:
                self.tell(agent, messages.file_change(record))
        for agent in self._asked:
            told = None if self._is_put_off else self.told
            self.tell(agent, told or messages.request_taken_back(record))

    def tell_its_filers(self, told: News, origins: Origins) -> None:
        """Work goes to one agent. News also goes to those who filed the same thing meanwhile."""
        record, author = self._record, _agent_named_in(self._record["metadata"])
        is_ours = _was_filed_here(self._desk, self._outbox, record, self._trail[0])
        repeats = [] if told.is_work else [e for e in self._trail if e["action"] == "repeat"]
        for agent in dict.fromkeys(map(_agent_in, repeats)):
            if agent[0] and not (is_ours and agent == author):
                self.tell(agent, told)
        if not is_ours:
            return
        self.tell(author, told, inheritable=True)
        is_work = items.is_left_to_agent(record) or items.awaits_revision(record)
        if is_work and (place := branch_work.only_on(origins, record)):
            self.messages[author] = self.messages[author]._replace(only_on=place_name(place))
            is_free = record["status"] == "accepted" and self._version not in self._acting.values()
            if is_free and _has_left(self._outbox, origins, author, place):
                self._hand_on(author)

    def _hand_on(self, author: Agent) -> None:
        """The work waits for any agent on its branch. The author hears only of the decision."""
        work, news = self.messages[author], messages.left_to_its_branch(self._record)
        version = f"{self.decision['timestamp']} handed on"
        self.messages[author] = Message(work.item, *author, version, news.text, news.urgency, False)
        self.messages[_ANYONE] = work._replace(session="", subagent="")


def _has_left(outbox: Outbox, origins: Origins, author: Agent, place: str) -> bool:
    """Whether the agent that would take the author's messages is on another branch by now."""
    known = outbox.agent(*author)
    if not known or known[0] == sessions.ENDED:
        known = outbox.agent(author[0], "")
    if not (known and known[3]):
        return False
    checkout = origins.checkouts.get(Path(known[3]))
    return not checkout or place not in (checkout.branch, str(checkout.root))


def _still_in(desk: Desk, outbox: Outbox, worktree: str, since: float) -> list[Agent]:
    return [
        agent
        for agent in outbox_writes.agents_in(outbox, worktree, since)
        if not sessions.has_ended(outbox.agents_of(agent[0]), desk.now(), _MINUTES_A_COPY_MATTERS)
    ]


def _is_snooze_with_note(entry: AuditEntry) -> bool:
    details = entry["details"]
    is_snooze = details.get("to") == "deferred" or entry["action"] == "deferred_again"
    return is_snooze and details.get("notes") not in (None, details.get("muted"))


def _is_by_agent(record: Suggestion) -> bool:
    metadata = record["metadata"]
    by_none = "detector" in metadata or items.author(record) == USER
    return bool(metadata.get("session_id")) or not by_none


def _is_for_anyone(record: Suggestion, told: News) -> bool:
    """A request for a revision is for an author, and no agent wrote this."""
    return (told.is_work or items.is_question(record)) and not items.awaits_revision(record)


def _agent_in(entry: AuditEntry) -> Agent:
    return _agent_named_in(entry["details"])


def _agent_named_in(fields: Mapping[str, object]) -> Agent:
    session, subagent = fields.get("session_id", ""), fields.get("subagent_id", "")
    return column_text(str(session)), column_text(str(subagent))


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
