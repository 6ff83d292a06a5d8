"""What the inbox remembers that bears on one item, for its card."""

from typing import TypedDict

from byway.core import lifecycle, priority
from byway.core.clock import parse_time
from byway.core.record import Similar, Suggestion
from byway.core.text import plural
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes, similar, trust


class Recollection(TypedDict):
    """`agents` maps each recommended agent to its completed work in the category, most first."""

    similar: list[Similar]
    standings: list[trust.Standing]
    agents: dict[str, int]
    snoozes: int
    score_factors: dict[str, float]


def about(desk: Desk, record: Suggestion) -> Recollection:
    learned = trust.track_record(desk)
    urgency = round(priority.urgency(desk.now() - parse_time(record["created_at"])), 4)
    is_open = record["status"] in lifecycle.OPEN
    return {
        "similar": similar.to_each(desk, [record])[0] if is_open else [],
        "standings": learned.standings(record),
        "agents": learned.recommended(record),
        "snoozes": mutes.snoozes(desk, record),
        "score_factors": {**priority.factors_as_filed(record)._asdict(), "urgency": urgency},
    }


def declined_sentence(other: Similar) -> str:
    because = f", because: {other['reason']}" if other["reason"] else "."
    return f"You declined something like this{because}"


def learned_sentences(found: Recollection) -> list[str]:
    lines = [
        f"The {each['kind']} {each['name']}: {each['accepted']:,} of "
        f"{each['accepted'] + each['rejected']:,} accepted (smoothed, {each['rate']:.0%})."
        for each in found["standings"]
    ]
    if found["snoozes"]:
        lines.append(f"Snoozed {plural(found['snoozes'], 'time')}.")
    return lines
