"""Puts items into the outbox. The hook only takes them out, so it need not load this."""

from collections.abc import Sequence
from typing import NamedTuple

from byway.store.local.outbox import Outbox
from byway.store.local.sessions import ENDED
from byway.store.query import column_text

#: Ends the version of a message that overrules a go-ahead which its agent has heard.
OVERRULES = " overrules"
#: In the version of a request for a revision.
REVISE = " revise"


class Message(NamedTuple):
    """An empty session stands for whichever comes next.

    `changed_in` is the worktree whose files changed. Another session may take a message with
    `only_on` only on that branch, or in that worktree.
    """

    item: str
    session: str
    subagent: str
    version: str
    text: str
    urgency: int
    inheritable: bool
    changed_in: str = ""
    only_on: str = ""


def given_go_ahead(outbox: Outbox, identifier: str) -> dict[tuple[str, str], str]:
    """The agents whose last news of an item is an acceptance or an answer, with its version."""
    rows = outbox.rows(
        "SELECT session, subagent, version FROM messages WHERE item = ? AND session != '' AND iif("
        "delivered, version LIKE '% accepted%' OR version LIKE '% completed%', version LIKE ?)",
        *(identifier, f"%{OVERRULES}"),
    )
    return {(session, subagent): version for session, subagent, version in rows}


def asked_to_revise(outbox: Outbox, identifier: str) -> dict[tuple[str, str], str]:
    """The agents whose last news of an item is a request for a revision, with its version."""
    rows = outbox.rows(
        "SELECT session, subagent, version FROM messages "
        "WHERE item = ? AND session != '' AND delivered AND version LIKE ?",
        *(identifier, f"%{REVISE}%"),
    )
    return {(session, subagent): version for session, subagent, version in rows}


def agents_in(outbox: Outbox, worktree: str, since: float) -> list[tuple[str, str]]:
    """Those that have worked there from that moment or before, and have not said that they end."""
    sql = "SELECT session, subagent FROM agents WHERE worktree = ? AND arrived <= ? AND state != ?"
    return outbox.rows(sql, worktree, since, ENDED)


def set_messages(outbox: Outbox, identifier: str, messages: list[Message], filed: float) -> None:
    outbox.rows("DELETE FROM messages WHERE item = ? AND NOT delivered", identifier)
    outbox.write_many(
        f"INSERT INTO messages ({', '.join(Message._fields)}, filed, delivered) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO UPDATE SET "
        "changed_in = excluded.changed_in, only_on = excluded.only_on, "
        "inheritable = excluded.inheritable, "
        "version = excluded.version, text = excluded.text, urgency = excluded.urgency, "
        "delivered = 0 WHERE version != excluded.version",
        [(*message, filed) for message in messages],
    )


def set_notice(outbox: Outbox, identifier: str, level: str, title: str | None) -> None:
    """No title removes it. A notice that was given is owed again if its level rose."""
    if title is None:
        outbox.rows("DELETE FROM notices WHERE item = ?", identifier)
        return
    sql = (
        "INSERT INTO notices VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET title = excluded.title, "
        "level = excluded.level, told = CASE WHEN excluded.level < level THEN 0 ELSE told END"
    )
    outbox.rows(sql, identifier, level, title)


def set_file_lines(
    outbox: Outbox, identifier: str, paths: Sequence[str], rank: str, filer: str, line: str | None
) -> None:
    outbox.rows("DELETE FROM files WHERE item = ?", identifier)
    if line is not None:
        rows = [(column_text(path), rank, identifier, column_text(filer), line) for path in paths]
        outbox.write_many("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", rows)


def drop_agents(outbox: Outbox, unseen_since: float) -> None:
    outbox.rows("DELETE FROM agents WHERE seen < ?", unseen_since)
    outbox.rows("DELETE FROM files_told WHERE session NOT IN (SELECT session FROM agents)")


def start_over(outbox: Outbox) -> None:
    with outbox:
        outbox.rows("DELETE FROM files")
        outbox.rows("DELETE FROM messages WHERE NOT delivered")
        outbox.rows("DELETE FROM notices WHERE told = 0")


def erase(outbox: Outbox, identifiers: Sequence[str]) -> None:
    with outbox:
        for table in ("messages", "notices", "files"):
            outbox.write_many(f"DELETE FROM {table} WHERE item = ?", [(i,) for i in identifiers])
        outbox.save_receipts()
        outbox.set_facts(project=None)  # So that the next hook counts again.
    outbox.rows("VACUUM")
    outbox.rows("PRAGMA wal_checkpoint(TRUNCATE)")
