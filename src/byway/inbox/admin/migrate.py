"""`byway migrate`: moves a project, with its whole history, to another store."""

import contextlib
import os
import shutil
from typing import TypedDict

from byway.core import actors
from byway.core.errors import InvalidInput, Refused, StoreUnavailable
from byway.core.record import Suggestion
from byway.core.redaction import secrets_in
from byway.inbox.admin import named_state
from byway.inbox.desk import Desk
from byway.project import locate, team_identity
from byway.project.files import names_in
from byway.project.project import Project
from byway.store import erasure, membership, transfer
from byway.store.local import spool
from byway.store.opening import open_store
from byway.store.store import Store

# What belongs to a store, or to its folder. All else there is the checkout's, such as undo data.
_STAYS = (
    *("*.db", "*.db-*", "*.lock", "backups*", "checkouts", "logs", "private", "untrusted-*"),
    *(".gitignore", "config.toml", "origin", "seal", "*project", locate.SAVED_LOCATION),
    membership.NOTE,
)


class Migrated(TypedDict):
    """`merged`: the target already had items. `private` counts those that stay on this machine."""

    source: str
    target: str
    project: str
    items: int
    audit_entries: int
    private: int
    merged: bool
    verified: bool


class _TakeBack(Exception):
    """Ends the source's transaction without a commit."""


def migrate(desk: Desk, location: str, *, join: bool = False) -> Migrated:
    """The checkout uses the new store from then on. The old one keeps all but private items.

    With `join`, a fork or a renamed repository enters the inbox of the original.
    """
    actors.require_person(desk.actor, "move the inbox to another store")
    moved = _with_store_at(desk.project, location)
    team_id = team_identity.id_to_move_to(moved) if locate.is_url(moved.store_location) else None
    if desk.store.exists():
        desk.store.last_change()  # settles which project is left, before another is chosen
    root = team_id or (desk.project.id if join else None)
    target = open_store(moved, root if join or root is None else transfer.project_in(moved, root))
    with contextlib.closing(target):
        _require_ready(desk, target)
        shared = desk.store.parts[0]
        # The lock keeps the source still. Whatever is done to it meanwhile is taken back.
        one_file = not shared.is_remote and shared.location == target.location  # and so one lock
        lock = contextlib.nullcontext() if one_file else shared.transaction()
        with contextlib.suppress(_TakeBack), lock:
            records = () if one_file else desk.store.everything()
            private = [record for record in records if _stays_here(desk, target, record)]
            for record in private:
                record["metadata"]["private"] = True
            with target.transaction():
                report = _copy(desk.store, target, private)
            _switch(desk.project, moved, team_id)
            if join and root:
                transfer.admit_to(moved, root)
            raise _TakeBack
        _erase_left_behind(desk.store, target, [record["suggestion_id"] for record in private])
    return report


def _stays_here(desk: Desk, target: Store, record: Suggestion) -> bool:
    """Early releases stored secrets as they came, and those must not reach a server either."""
    if record["metadata"].get("private"):
        return True
    leaves = target.parts[0].is_remote and not desk.store.parts[0].is_remote
    if not leaves or "shared_by" in record["metadata"]:
        return False
    return bool(secrets_in([record, desk.store.trail(record["suggestion_id"])]))


def _with_store_at(project: Project, location: str) -> Project:
    store = location.strip()
    if not store or not store.isprintable():
        raise InvalidInput("--to names no store.", "Give a postgresql:// URL, a folder or `local`.")
    if store == "local":
        store = str(project.anchor)
    elif not locate.is_url(store):
        store = os.path.realpath(os.path.expanduser(store))
    return project.with_store(store)


def _require_ready(desk: Desk, target: Store) -> None:
    source = desk.store
    if source.location == target.location and source.project_id == target.project_id:
        raise Refused(f"The inbox is already in {source.location}.", "Name another store.")
    transfer.require_reachable(source)  # an outage is the likelier reason for a spool
    if spool.waiting(desk.project):
        raise StoreUnavailable("Some filings are still in the spool.", "Run `byway doctor`.")
    if names_in(desk.project.running_folder):
        raise Refused("An action is running.", "Wait for it to finish, then migrate.")


def _copy(source: Store, target: Store, private: list[Suggestion]) -> Migrated:
    shared, into = source.parts[0], target.parts[0]
    ids = [record["suggestion_id"] for record in private]
    held_back = [(record, source.trail(record["suggestion_id"])) for record in private]
    private_state = _private_state(source, private)
    entries = source.last_change()
    # Private rows must not reach a server even inside a transaction, since its log keeps them.
    erasure.delete(shared, ids)
    for kind, name, _ in private_state:
        shared.set_state(kind, name, None)
    if merged := not transfer.is_empty(into):
        transfer.merge_items(
            ((r, shared.trail(r["suggestion_id"])) for r in shared.everything()), into
        )
        named_state.merge(into, shared.states())
    else:
        transfer.copy_tables(shared, into)
    transfer.merge_items(held_back, target)
    for kind, name, value in private_state:
        target.set_state(kind, name, value, private=True)
    return {
        "source": source.location,
        "target": target.location,
        "project": target.project_id,
        "items": sum(shared.tallies().values()) + len(private),
        "audit_entries": entries,
        "private": len(private),
        "merged": merged,
        "verified": True,
    }


def _private_state(source: Store, private: list[Suggestion]) -> list[named_state.State]:
    pieces = source.states()
    names = named_state.about(private, pieces)
    names.update(piece[:2] for part in source.parts[1:] for piece in part.states())
    return [piece for piece in pieces if piece[:2] in names]


def _switch(project: Project, moved: Project, team_id: str | None) -> None:
    project.make_home()
    moved.make_home()
    if team_id:
        team_identity.keep(moved, team_id)
    for path in project.home.iterdir() if moved.home != project.home else ():
        if any(map(path.match, _STAYS)) or moved.home.is_relative_to(path):
            continue
        if path.is_dir():
            shutil.copytree(path, moved.home / path.name, dirs_exist_ok=True)
            shutil.rmtree(path)
        else:
            shutil.move(path, moved.home / path.name)
    project.save_store_location(moved.store_location)


def _erase_left_behind(source: Store, target: Store, private: list[str]) -> None:
    """A copy in a store that is no longer used would be out of `byway forget`'s reach."""
    old = source.parts[-1]
    if private and old.location != target.parts[-1].location:
        erasure.erase(old, private)
