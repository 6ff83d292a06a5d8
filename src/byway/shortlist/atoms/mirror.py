"""Keeps atom files and their inbox items in step, both ways. It only ever changes a status.

`atoms.json` remembers what each side last said, which is how the side that changed is known.
"""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from byway.core import lifecycle, runs
from byway.core.actors import SYSTEM, Actor
from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.core.text import one_line, shorten
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import merge, prepare
from byway.inbox.review import respond
from byway.project.files import Busy, locked, remove_leftovers, write_atomic
from byway.project.project import Project
from byway.shortlist.atoms import atom_files, cards
from byway.shortlist.atoms.atom_files import Atom
from byway.store.local import notices

MARKER = "atoms.json"
# Anyone who can edit the file may have decided, so the audit trail does not claim a person did.
EDITOR = Actor("atom file")
_AUTHOR = Actor(cards.AUTHOR)

_ATOM_STATUS: dict[str, str] = {
    **dict.fromkeys(map(str, lifecycle.UNDECIDED), "proposed"),
    **dict.fromkeys(("accepted", "in-progress", "failed", "completed"), "accepted"),
    "rejected": "declined",
}


class _Seen(TypedDict):
    """One file when it was last in step. `signed` means that Byway wrote its decision."""

    version: list[int]
    item: str
    in_file: str
    in_inbox: str
    signed: bool
    unwritten: NotRequired[bool]


def default_folder(project: Project) -> Path:
    return project.root / "brain" / "suggestions"


def folders(project: Project) -> dict[Path, str]:
    """Each folder of atoms, with the project's name if other projects may share the folder."""
    known = {Path(path): name for path, name in _load(project)["folders"].items()}
    own = default_folder(project)
    # A linked worktree's copies are left alone, or any read there could dirty an agent's branch.
    if not (project.root / ".git").is_file() and own.is_dir() and own.resolve() == own:
        known.setdefault(own, "")
    return known


def belongs(atom: Atom, name: str) -> bool:
    return not name or atom.text("project") == name


def item_of(desk: Desk, atom_id: str) -> Suggestion | None:
    found = desk.store.with_key(cards.key(atom_id))
    return max(found, key=lambda record: record["created_at"], default=None)


def propose_again(desk: Desk, atom: Atom) -> Suggestion | None:
    """The item of an atom that a new run has chosen. One that nobody decided on comes back."""
    with desk.transaction():
        record = item_of(desk, atom.id)
        if record and atom.status == "proposed" and not _status_of(record):
            merge.reopen_with(desk.acting_as(_AUTHOR), record, _card(desk, atom))
    return record


def _card(desk: Desk, atom: Atom) -> Suggestion:
    return prepare.prepare(desk.acting_as(_AUTHOR), [cards.draft(atom)])[0]


def reconcile(desk: Desk) -> None:
    """Reads no atom and takes no lock unless a file or an item changed."""
    is_littered = any(default_folder(desk.project).glob(".byway-*.tmp"))
    if not (is_littered or _out_of_step(desk, _load(desk.project))):
        return
    with contextlib.suppress(Busy, OSError), editing(desk, patience=0.5):
        pass


@contextlib.contextmanager
def editing(
    desk: Desk, folder: Path | None = None, name: str = "", patience: float = 30
) -> Iterator[None]:
    """Be the one process that writes atoms, then bring the inbox into step with them."""
    home = desk.project.make_home()
    with locked(home / "locks" / "atoms.lock", patience):
        state = _load(desk.project)
        state["folders"] = {str(path): known for path, known in folders(desk.project).items()}
        if folder is not None:
            state["folders"][str(folder)] = name
            write_atomic(home / MARKER, json.dumps(state))
        # They would be committed with the atoms. In a shared folder, one may be a write under way.
        if str(own := default_folder(desk.project)) in state["folders"]:
            remove_leftovers(own)
        yield
        present = _versions(desk.project)
        for path in _out_of_step(desk, state):
            if path in present:
                state["seen"][path] = _settle(desk, Path(path), state["seen"].get(path))
            else:
                _forget(desk, state["seen"].pop(path), state["seen"])
        write_atomic(home / MARKER, json.dumps(state))


def _load(project: Project) -> dict[str, Any]:
    """A damaged record is started afresh: the files and the items are what counts."""
    with contextlib.suppress(OSError, ValueError, RecursionError):
        match json.loads((project.home / MARKER).read_bytes()):
            case {"folders": dict(known), "seen": dict(seen)} if all(map(_is_seen, seen.values())):
                return {"folders": known, "seen": seen}
    return {"folders": {}, "seen": {}}


def _is_seen(entry: Any) -> bool:
    is_whole = isinstance(entry, dict) and entry.keys() >= _Seen.__required_keys__
    return is_whole and isinstance(entry["item"], str)


def _version(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_size]


def _versions(project: Project) -> dict[str, list[int]]:
    return {
        str(path): _version(path) for known in folders(project) for path in atom_files.paths(known)
    }


def _out_of_step(desk: Desk, state: dict[str, Any]) -> list[str]:
    """Paths that are new, edited or whose item was decided; then those that are gone."""
    seen: dict[str, _Seen] = state["seen"]
    present = _versions(desk.project)
    records = desk.store.get_many([entry["item"] for entry in seen.values()])
    statuses = {record["suggestion_id"]: _status_of(record) for record in records}

    def has_changed(path: str) -> bool:
        last = seen.get(path)
        if last is None or last["version"] != present[path]:
            return True
        if last["item"] not in statuses:  # Cleaned up, or lost to a restore.
            return last["in_file"] == "proposed"
        return statuses[last["item"]] != last["in_inbox"]

    return [*filter(has_changed, present), *(path for path in seen if path not in present)]


def _status_of(record: Suggestion) -> str:
    """In the atoms' words. An item that expired or was resolved has no opinion."""
    status = runs.status_without(record) if runs.building(record) else record["status"]
    if status in lifecycle.UNDECIDED and runs.build_of(record):
        return "accepted"  # the idea is; what waits for a decision is the change
    return _ATOM_STATUS.get(status, "")


def _settle(desk: Desk, path: Path, last: _Seen | None) -> _Seen:
    version = _version(path)
    last = last or _Seen(version=[], item="", in_file="", in_inbox="proposed", signed=False)
    try:
        atom = atom_files.read(path)
        if not belongs(atom, folders(desk.project).get(path.parent, "")):
            return {**last, "version": version}
        fresh = _card(desk, atom)
    except BywayError as error:
        if version != last["version"]:
            notices.post(desk.project.store_folder, one_line(f"{path.name} was skipped. {error}"))
        return {**last, "version": version}
    # Without Byway's signature, "proposed" is an older copy from git, not a change of mind.
    is_old_copy = last["signed"] and atom.status == "proposed" and "decided_by" not in atom.data
    edited = atom.status != (last["in_file"] or "proposed") and not is_old_copy
    with desk.transaction():
        record = _place(desk, atom, fresh, is_new=not last["in_file"])
        refused_meanwhile = _status_of(record) == "declined" != last["in_inbox"]
        if edited and not refused_meanwhile:
            _decide(desk.acting_as(EDITOR), record, atom)
    in_inbox = _status_of(record)
    if in_inbox not in ("", atom.status) and (is_old_copy or in_inbox != last["in_inbox"]):
        try:
            atom = atom_files.update(path, _decision_fields(record))
        except (BywayError, OSError) as error:
            if not last.get("unwritten"):
                notices.post(desk.project.store_folder, one_line(f"Cannot update {path}: {error}"))
            # The inbox's side stays as it was last seen, so the next command tries again.
            item = record["suggestion_id"]
            return {**last, "version": [], "item": item, "in_file": atom.status, "unwritten": True}
        version = _version(path)
    return _Seen(
        version=version,
        item=record["suggestion_id"],
        in_file=atom.status,
        in_inbox=in_inbox,
        signed="decided_by" in atom.data and atom.status != "proposed",
    )


def _place(desk: Desk, atom: Atom, fresh: Suggestion, *, is_new: bool) -> Suggestion:
    author = desk.acting_as(_AUTHOR)
    record = item_of(desk, atom.id)
    if record is None:
        return merge.place(author, fresh)[0]
    if record["status"] == "resolved" and is_new:
        merge.reopen_with(author, record, fresh)
    elif merge.refresh(record, fresh):
        ledger.write(author, record, "updated")
    return record


def _decide(desk: Desk, record: Suggestion, atom: Atom) -> None:
    """Take the file's status, as far as the lifecycle allows. Finished work stays finished."""
    if _status_of(record) == atom.status or record["status"] in ("in-progress", "completed"):
        return
    if atom.status == "proposed" and record["status"] in ("accepted", "failed"):
        ledger.resolve(desk, record, f"{atom.path.name} was set back to proposed.")
    if record["status"] in lifecycle.REOPENABLE:
        merge.forget_decision(record)
        ledger.move(desk, record, "pending", "reopen")
    notes = shorten(atom.text("reason") or atom.text("notes") or atom.notes, 1000)
    if atom.status == "accepted":
        respond.respond(desk, record, "accepted")
        ledger.move(desk, record, "accepted", "accept")
    elif atom.status == "declined":
        respond.respond(desk, record, "rejected", notes)
        ledger.move(desk, record, "rejected", "reject", reason=notes)


def _decision_fields(record: Suggestion) -> dict[str, Any]:
    response = record.get("user_response", {})
    status = _status_of(record)
    return {
        "status": status,
        "decided_by": None if status == "proposed" else response.get("responded_by", SYSTEM.name),
        "reason": response.get("notes") if status == "declined" else None,
    }


def _forget(desk: Desk, gone: _Seen, others: dict[str, _Seen]) -> None:
    """An undecided item goes with its last file, and comes back with it."""
    if any(other["item"] == gone["item"] for other in others.values()):
        return
    with desk.transaction():
        record = desk.store.get(gone["item"])
        if record and record["status"] in lifecycle.UNDECIDED:
            ledger.resolve(desk, record, "Its atom file is gone.")
