"""Tells the person of new items: P0 and P1 at once, P2 when the agent stops, once a turn."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from byway.hooks.visit import Visit
    from byway.hosts.outbox import Outbox

# A notice given where nobody watches is still owed to the next session that has a person.
_TOLD_UNATTENDED, _TOLD = 1, 2
_NAMED = 3
_MAIN_AGENT = "session = ? AND subagent = ''"


def take(visit: "Visit", outbox: "Outbox") -> str:
    event = visit.event
    if event.subagent_id or not visit.settings["hooks.notices"] or _had_notice(visit, outbox):
        return ""
    told = _TOLD if visit.attended else _TOLD_UNATTENDED
    levels = "'P0', 'P1', 'P2'" if event.name == "Stop" else "'P0', 'P1'"
    untold = f"told IN (0, {told - 1}) AND level IN ({levels})"
    if not outbox.rows(f"SELECT 1 FROM notices WHERE {untold} LIMIT 1"):
        return ""
    with outbox:
        if _had_notice(visit, outbox):
            return ""
        sql = f"SELECT level, item, title FROM notices WHERE {untold} ORDER BY level, rowid LIMIT ?"
        named = outbox.rows(sql, _NAMED)
        [(count,)] = outbox.rows(f"SELECT count(*) FROM notices WHERE {untold}")
        outbox.rows(f"UPDATE notices SET told = ? WHERE {untold}", told)
        _set_turn(visit, outbox, event.turn_id)
    return _text(named, count) if count else ""


def _had_notice(visit: "Visit", outbox: "Outbox") -> bool:
    event = visit.event
    rows = outbox.rows(f"SELECT noticed_turn FROM agents WHERE {_MAIN_AGENT}", event.session_id)
    if not rows or rows[0][0] is None:
        return False
    if event.name == "UserPromptSubmit":
        _set_turn(visit, outbox, None)
        return False
    return bool(rows[0][0] == event.turn_id)


def _set_turn(visit: "Visit", outbox: "Outbox", turn: str | None) -> None:
    sql = f"UPDATE agents SET noticed_turn = ? WHERE {_MAIN_AGENT}"
    outbox.rows(sql, turn, visit.event.session_id)


def _text(named: list[tuple[str, str, str]], count: int) -> str:
    items = "1 new item" if count == 1 else f"{count:,} new items"
    lines = [f"Byway: {items}. Review with `byway review` or the suggestions skill."]
    lines += [f"{level} {title} ({item})" for level, item, title in named]
    if count > len(named):
        lines.append(f"and {count - len(named):,} more")
    return "\n".join(lines)
