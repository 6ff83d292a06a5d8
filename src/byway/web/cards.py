"""Items as the list and the open card show them."""

from collections.abc import Sequence
from typing import NamedTuple

from byway.core import items, lifecycle, shown, trail
from byway.core.actors import signature
from byway.core.clock import parse_time, span_text
from byway.core.record import AuditEntry, Similar, Suggestion
from byway.core.text import shorten
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes, similar
from byway.inbox.review.overview import Found, Member, Overview
from byway.inbox.staleness.origin import Origins
from byway.web.type_styles import Look, look_of
from byway.web.wording import status_word


class Card(NamedTuple):
    record: Suggestion
    look: Look
    author: str
    signature: str
    age: str
    blocking: bool
    declined: list[Similar]
    digest: str
    last_snooze: bool
    edits: bool
    origin: str
    project: str = ""
    project_id: str = ""


class Event(NamedTuple):
    timestamp: str
    what: str
    who: str
    said: str


def card_of(desk: Desk, record: Suggestion, alike: Sequence[Similar], origins: Origins) -> Card:
    seconds = desk.now() - parse_time(record["created_at"])
    return Card(
        record=record,
        look=look_of(record),
        author=items.author(record),
        signature=signature(record),
        age="just now" if seconds < 60 else f"{span_text(seconds)} ago",
        blocking=lookup.is_blocking(desk, record),
        declined=[other for other in alike if other["status"] == "rejected"],
        digest=shown.digest(record),
        last_snooze=mutes.next_snooze_mutes(desk, record),
        edits=items.effect(record["action"]) == "files",
        origin=origins.label(record, short=True),
    )


def cards_of(view: Overview, found: Sequence[Found], *, compare: bool) -> list[Card]:
    """`compare` looks for the rejected items that each open one resembles."""

    def own(member: Member, records: list[Suggestion]) -> list[Card]:
        desk = member.desk
        asked = [record for record in records if compare and record["status"] in lifecycle.OPEN]
        asked = asked if asked and lookup.counts_by_status(desk)["rejected"] else []
        matches = similar.to_each(desk, asked) if asked else []
        alike = {r["suggestion_id"]: others for r, others in zip(asked, matches, strict=True)}
        origins, name = Origins(desk), member.name if view.merged else ""
        cards = [card_of(desk, r, alike.get(r["suggestion_id"], ()), origins) for r in records]
        return [card._replace(project=name, project_id=member.id) for card in cards]

    made = {
        (it.project_id, it.record["suggestion_id"]): it
        for cards in view.each_of(found, own)
        for it in cards
    }
    keys = [(member.id, record["suggestion_id"]) for member, record in found]
    return [made[key] for key in keys if key in made]


def event_of(entry: AuditEntry) -> Event:
    what = status_word(trail.what(entry))
    who = trail.who(entry) + trail.channel(entry)
    return Event(entry["timestamp"], what, who, shorten(trail.remark(entry), 400))
