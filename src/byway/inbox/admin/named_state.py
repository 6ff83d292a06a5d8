"""Carries mutes, snooze counts and receipts from one inbox into another."""

from collections.abc import Collection, Iterable
from typing import Any

from byway.core import items
from byway.core.fingerprint import key_digest
from byway.core.record import Suggestion
from byway.inbox.lookup import ALIAS
from byway.store.indexes.outcome_totals import LIFTED, MUTE, SNOOZE_COUNT
from byway.store.store import Store

#: Kind, name and value.
State = tuple[str, str, Any]


def about(records: Iterable[Suggestion], pieces: list[State]) -> set[tuple[str, str]]:
    """The kind and name of each piece that belongs to one of these items."""
    ids: set[str] = set()
    keys: set[str | None] = set()
    for record in records:
        ids.add(record["suggestion_id"])
        keys.update(items.keys(record), [record.get("snooze_key")])
    return {
        (kind, name)
        for kind, name, value in pieces
        if name in keys or (kind == ALIAS and str(value) in ids)
    }


def merge(store: Store, pieces: list[State], private: Collection[tuple[str, str]] = ()) -> None:
    """Fills gaps. A mute stands unless either side lifted it after it was made."""
    ours = {name: str(when) for _, name, when in store.states(LIFTED)}
    theirs = {name: str(when) for kind, name, when in pieces if kind == LIFTED}
    for _, key, mute in store.states(MUTE):
        if _was_lifted(key, mute, theirs, ours):
            store.set_state(MUTE, key, None)
            store.set_state(SNOOZE_COUNT, key, None)
    for kind, name, value in pieces:
        if kind == LIFTED:
            wanted = str(value) > ours.get(name, "")
        elif kind in (MUTE, SNOOZE_COUNT) and _was_lifted(name, value, ours, theirs):
            wanted = False
        else:
            wanted = store.state(kind, name) is None
        if wanted:
            store.set_state(kind, name, value, private=(kind, name) in private)


def _was_lifted(key: str, value: Any, lifts: dict[str, str], heard_of: dict[str, str]) -> bool:
    made = str(value.get("muted_at", "")) if isinstance(value, dict) else ""
    digest = key_digest(key)
    return lifts.get(digest, "") > max(made, heard_of.get(digest, ""))
