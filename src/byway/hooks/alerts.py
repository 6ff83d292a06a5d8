"""Tells the person of new items: P0 and P1 at once, P2 when the agent stops, once a turn."""

from byway.hooks.visit import Visit
from byway.store.local.outbox import Outbox

# A notice given where nobody watches is still owed to the next session that has a person.
_TOLD_UNATTENDED, _TOLD = 1, 2
_NAMED = 3


def take(visit: Visit, outbox: Outbox) -> str:
    event = visit.event
    if event.subagent_id or not visit.settings["hooks.notices"] or _had_notice(visit, outbox):
        return ""
    told = _TOLD if event.attended else _TOLD_UNATTENDED
    levels = ("P0", "P1", "P2") if event.name == "Stop" else ("P0", "P1")
    if not outbox.has_notices(levels, told):
        return ""
    with outbox:
        if _had_notice(visit, outbox):
            return ""
        named, count = outbox.take_notices(levels, told, _NAMED)
        outbox.set_noticed_turn(event.session_id, event.turn_id)
    return _text(named, count) if count else ""


def _had_notice(visit: Visit, outbox: Outbox) -> bool:
    event = visit.event
    turn = outbox.noticed_turn(event.session_id)
    if turn is None:
        return False
    if event.name == "UserPromptSubmit":
        outbox.set_noticed_turn(event.session_id, None)
        return False
    return turn == event.turn_id


def _text(named: list[tuple[str, str, str]], count: int) -> str:
    items = "1 new item" if count == 1 else f"{count:,} new items"
    lines = [f"Byway: {items}. Review with `byway review` or the suggestions skill."]
    lines += [f"{level} {title} ({item})" for level, item, title in named]
    if count > len(named):
        lines.append(f"and {count - len(named):,} more")
    return "\n".join(lines)
