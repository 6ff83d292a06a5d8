"""What the inbox remembers that bears on one item, for its card."""

from typing import TypedDict

from byway.core import lifecycle, priority, trail
from byway.core.actors import USER
from byway.core.clock import parse_time
from byway.core.record import Similar, Suggestion
from byway.core.text import plural
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes, similar, trust


class Recollection(TypedDict):
    """`agents` maps each recommended agent to its completed work in the category, most first.

    `declined_by` names who rejected each similar item, by its id. The reader is "You".
    """

    similar: list[Similar]
    declined_by: dict[str, str]
    standings: list[trust.Standing]
    agents: dict[str, int]
    snoozes: int
    next_snooze_mutes: bool
    score_factors: dict[str, float]


def about(desk: Desk, record: Suggestion) -> Recollection:
    learned = trust.TrackRecord(desk)
    urgency = round(priority.urgency(desk.now() - parse_time(record["created_at"])), 4)
    alike = similar.to_each(desk, [record])[0] if record["status"] in lifecycle.OPEN else []
    declined = [other["suggestion_id"] for other in alike if other["status"] == "rejected"]
    return {
        "similar": alike,
        "declined_by": {identifier: _decliner(desk, identifier) for identifier in declined},
        "standings": learned.standings(record),
        "agents": learned.recommended(record),
        "snoozes": mutes.snoozes(desk, record),
        "next_snooze_mutes": mutes.next_snooze_mutes(desk, record),
        "score_factors": {**priority.factors_as_filed(record)._asdict(), "urgency": urgency},
    }


def _decliner(desk: Desk, identifier: str) -> str:
    name, reader = trail.decider(desk.store.trail(identifier)), desk.actor.name
    if name == reader or (reader == USER and name and name == desk.store.login):
        return "You"
    return {USER: "The user", "": "Someone"}.get(name, name)


def declined_sentence(found: Recollection, other: Similar) -> str:
    because = f", because: {other['reason']}" if other["reason"] else "."
    return f"{found['declined_by'][other['suggestion_id']]} declined something like this{because}"


def learned_sentences(found: Recollection) -> list[str]:
    lines = [
        f"The {each['kind']} {each['name']}: {each['accepted']:,} of "
        f"{each['accepted'] + each['rejected']:,} accepted (smoothed, {each['rate']:.0%})."
        for each in found["standings"]
    ]
    if found["snoozes"]:
        lines.append(f"Snoozed {plural(found['snoozes'], 'time')}.")
    return lines
