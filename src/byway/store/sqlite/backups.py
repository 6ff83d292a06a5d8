"""Copies of the SQLite store, and getting back to one."""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

import apsw

from byway.core.clock import local_text
from byway.core.errors import InvalidInput, NotFound, StoreUnavailable
from byway.project.files import MEGABYTE, Busy, locked, names_in
from byway.project.locate import STORE_FILE, STORE_WENT_BACK
from byway.project.project import Project
from byway.store import migrations
from byway.store.driver import Statements
from byway.store.local import notices
from byway.store.sqlite import backup_files, outside
from byway.store.sqlite.connection import DAMAGE, READ, WRITE, Connection, name_of

DAILY = "daily"
_QUICK_SIZE = 16 * MEGABYTE
_SIDE_FILES = ("-wal", "-shm", "-journal")
_JSON_COLUMNS = {"items": "record", "audit": "entry", "state": "value"}


def folder(store: Path) -> Path:
    return store.parent / "backups"


def newest_first(store: Path) -> list[Path]:
    return backup_files.newest_first(folder(store))


def is_due(store: Path, *, only_if_quick: bool) -> bool:
    today = time.strftime("%Y%m%d", time.gmtime())
    if any(name.startswith(today) for name in names_in(folder(store))) or not os.path.isfile(store):
        return False
    return not only_if_quick or store.stat().st_size < _QUICK_SIZE


def take(source: Connection, owner: Project, reason: str, target: Path | None = None) -> Path:
    """Copy through SQLite: a copy of the file alone would miss its write-ahead log."""
    if not _rows_are_readable(source):
        raise apsw.CorruptError("a row cannot be read")  # found while sound backups still exist
    store = owner.store_folder / STORE_FILE
    saved = target or folder(store) / f"{_moment()}-{reason}.db"
    saved.parent.mkdir(mode=0o700, exist_ok=True)
    number = backup_files.next_number([folder(store), *outside.every_folder(owner)])
    _copy_to_file(source, saved, number)
    if target is None:
        backup_files.prune(folder(store))
        outside.keep(owner, saved)
    return saved


def is_sound(connection: Connection) -> bool:
    intact = connection.execute("PRAGMA integrity_check") == [("ok",)]
    return intact and _rows_are_readable(connection)


def _rows_are_readable(connection: Connection) -> bool:
    """SQLite checks its structure, but not the text that a row holds."""
    try:
        for table, column in _JSON_COLUMNS.items():
            sql = f"SELECT iif(json_valid({column}), NULL, {column}), * FROM {table}"
            for doubtful, *_ in connection.raw.execute(sql):
                if doubtful is not None:
                    json.loads(doubtful)
    except (ValueError, TypeError, RecursionError):
        return False
    return True


def _opened(path: Path, flags: int = READ) -> contextlib.AbstractContextManager[Connection]:
    return contextlib.closing(Connection(name_of(path), flags))


def _moment() -> str:
    now = time.time()
    return f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(now))}.{int(now % 1 * 1e6):06d}Z"


def _copy_to_file(source: Connection, target: Path, number: int = 0) -> None:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(0o600)
        # Unlike a copy of pages, this reads every row, so damage cannot pass into a backup.
        source.execute("VACUUM INTO ?", (name_of(draft),))
        with _opened(draft, WRITE) as copy:
            copy.execute(f"PRAGMA user_version = {number}")
        backup_files.publish(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def purge(store: Path, owner: Project, delete: Callable[[Statements], None]) -> list[Path]:
    """Run `delete` on every copy of the store, whichever clone made it. Returns where it failed."""
    failed = []
    set_aside = (*store.parent.glob("replaced-*.db"), *store.parent.glob("corrupt-*.db"))
    folders = [folder(store), *outside.every_folder(owner)]
    unfinished = (path for each in folders for path in each.glob(".*.tmp"))
    copies = (
        path for each in folders for kind in ("*.db", "*.corrupt") for path in each.glob(kind)
    )
    for path in sorted([*copies, *unfinished, *set_aside]):
        status = path.stat()
        try:
            with _opened(path, WRITE) as copy:
                with copy.transaction():
                    delete(copy)
                if copy.raw.total_changes():
                    copy.execute("VACUUM")
        except (apsw.Error, ValueError):
            failed.append(path)
        with contextlib.suppress(OSError):  # its modification time says when it was taken
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return failed


def _steps_in(path: Path) -> list[str]:
    """The migrations applied to a sound Byway store. Empty for any other file."""
    if not path.is_file():
        return []
    try:
        with _opened(path) as copy:
            return copy.applied() if is_sound(copy) else []
    except (*DAMAGE, apsw.SQLError, apsw.CantOpenError):
        return []


def _first_sound(candidates: list[Path]) -> Path | None:
    return next((path for path in candidates if _steps_in(path)), None)


def own(store: Path, owner: Project) -> list[Path]:
    """This inbox's backups, newest first, wherever they are."""
    copies = outside.own_folder(owner)
    found = newest_first(store) + (backup_files.newest_first(copies) if copies else [])
    return sorted(found, key=backup_files.order, reverse=True)


def choose(store: Path, source: Path | None, candidates: list[Path]) -> Path:
    source = source or _first_sound(candidates)
    if source is None:
        raise NotFound(f"There is no backup in {folder(store)}.", "Name a backup file.")
    if not source.exists():
        raise InvalidInput(f"There is no file {source}.", f"See the backups in {folder(store)}.")
    steps = _steps_in(source)
    if not steps:
        raise InvalidInput(
            f"{source} is not a sound Byway backup.",
            "Name a file made by `byway backup`. For an export, use `byway import`.",
        )
    migrations.pending(steps)
    return source


def restore(live: Connection, store: Path, owner: Project, source: Path) -> None:
    """Overwrite the store through SQLite, so that other processes see one clean change."""
    # Kept out of the backups, or a second `restore` would pick it and reverse the first.
    _copy_to_file(live, store.with_name(f"replaced-{_moment()}.db"))
    revoked = []
    with contextlib.suppress(apsw.SQLError):
        revoked = live.execute("SELECT revoked_at, digest FROM tokens WHERE revoked_at IS NOT NULL")
    _tell_checkouts(store, owner)
    with _opened(source) as copy, live.raw.backup("main", copy.raw, "main") as transfer:
        transfer.step()
    with live.transaction():
        migrations.migrate(live)
        live.execute_many("UPDATE tokens SET revoked_at = ? WHERE digest = ?", revoked)
        live.execute("DELETE FROM sessions")  # some have been signed out of since


def _tell_checkouts(store: Path, owner: Project) -> None:
    """Each may have undo data for edits that the store no longer knows of."""
    for home in (owner.home, *store.parent.glob("checkouts/*")):
        if (home / "undo").is_dir():
            (home / STORE_WENT_BACK).touch()


def recover(store: Path, owner: Project, patience: float) -> None:
    """Set a damaged store aside, put the newest sound backup in its place, and leave a notice."""
    try:
        with locked(store.parent / "recovery.lock", patience):
            if not _steps_in(store):  # else another process got here first
                _replace(store, owner)
    except Busy:
        raise StoreUnavailable(
            f"Another process is restoring the store {store}.", "Try again in a moment."
        ) from None


def _replace(store: Path, owner: Project) -> None:
    aside = store.with_name(f"corrupt-{_moment()}.db")
    for suffix in (*_SIDE_FILES, ""):
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{store}{suffix}", f"{aside}{suffix}")
    if source := _first_sound(own(store, owner)):
        with _opened(source) as copy:
            _copy_to_file(copy, store)
        taken = local_text(source.stat().st_mtime)
        loss = f"It was restored from the backup of {taken}; changes from then until"
    else:
        for useless in newest_first(store):
            useless.rename(useless.with_suffix(".corrupt"))
        loss = "There was no backup, so it starts empty; all changes until"
    _tell_checkouts(store, owner)
    notices.post(
        store.parent,
        f"The store was corrupt and has been set aside as {aside}. "
        f"{loss} {local_text(time.time())} are missing.",
    )
