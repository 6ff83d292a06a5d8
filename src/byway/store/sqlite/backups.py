"""Copies of the SQLite store, and getting back to one."""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

import apsw

from byway.core.clock import DAY, local_text
from byway.core.errors import InvalidInput, NotFound, StoreUnavailable
from byway.project.files import MEGABYTE, Busy, locked, names_in, sync_folder
from byway.store import migrations
from byway.store.driver import Statements
from byway.store.local import notices
from byway.store.sqlite.connection import DAMAGE, READ, WRITE, Connection, name_of

DAILY = "daily"
KEPT_SECONDS = 7 * DAY
_QUICK_SIZE = 16 * MEGABYTE
_SIDE_FILES = ("-wal", "-shm", "-journal")
_JSON_COLUMNS = {"items": "record", "audit": "entry", "state": "value"}


def folder(store: Path) -> Path:
    return store.parent / "backups"


def newest_first(store: Path) -> list[Path]:
    """Byway's own backups, whose names start with their time."""
    names = [name for name in names_in(folder(store)) if name[0].isdigit() and name.endswith(".db")]
    return [folder(store) / name for name in reversed(names)]


def is_due(store: Path, *, only_if_quick: bool) -> bool:
    today = time.strftime("%Y%m%d", time.gmtime())
    if any(name.startswith(today) for name in names_in(folder(store))) or not os.path.isfile(store):
        return False
    return not only_if_quick or store.stat().st_size < _QUICK_SIZE


def take(source: Connection, store: Path, reason: str, target: Path | None = None) -> Path:
    """Copy through SQLite: a copy of the file alone would miss its write-ahead log."""
    if not _rows_are_readable(source):
        raise apsw.CorruptError("a row cannot be read")  # found while sound backups still exist
    saved = target or folder(store) / f"{_moment()}-{reason}.db"
    saved.parent.mkdir(mode=0o700, exist_ok=True)
    _copy_to_file(source, saved)
    if target is None:
        _prune(store)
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


def _copy_to_file(source: Connection, target: Path) -> None:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(0o600)
        # Unlike a copy of pages, this reads every row, so damage cannot pass into a backup.
        source.execute("VACUUM INTO ?", (name_of(draft),))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def _prune(store: Path) -> None:
    debris = (*folder(store).glob(".*.tmp"), *folder(store).glob("*.corrupt"))
    for path in (*newest_first(store), *debris):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()


def purge(store: Path, delete: Callable[[Statements], None]) -> list[Path]:
    """Run `delete` on every copy of the store. Returns those where it failed."""
    failed = []
    set_aside = (*store.parent.glob("replaced-*.db"), *store.parent.glob("corrupt-*.db"))
    for path in sorted([*folder(store).glob("*.db"), *set_aside]):
        status = path.stat()
        try:
            with _opened(path, WRITE) as copy:
                with copy.transaction():
                    delete(copy)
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


def _newest_sound(store: Path) -> Path | None:
    return next((path for path in newest_first(store) if _steps_in(path)), None)


def choose(store: Path, source: Path | None) -> Path:
    source = source or _newest_sound(store)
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


def restore(live: Connection, store: Path, source: Path) -> None:
    """Overwrite the store through SQLite, so that other processes see one clean change."""
    # Kept out of the backups, or a second `restore` would pick it and reverse the first.
    _copy_to_file(live, store.with_name(f"replaced-{_moment()}.db"))
    revoked = []
    with contextlib.suppress(apsw.SQLError):
        revoked = live.execute("SELECT revoked_at, digest FROM tokens WHERE revoked_at IS NOT NULL")
    with _opened(source) as copy, live.raw.backup("main", copy.raw, "main") as transfer:
        transfer.step()
    with live.transaction():
        migrations.migrate(live)
        live.execute_many("UPDATE tokens SET revoked_at = ? WHERE digest = ?", revoked)
        live.execute("DELETE FROM sessions")  # some have been signed out of since


def recover(store: Path, patience: float) -> None:
    """Set a damaged store aside, put the newest sound backup in its place, and leave a notice."""
    try:
        with locked(store.parent / "recovery.lock", patience):
            if not _steps_in(store):  # else another process got here first
                _replace(store)
    except Busy:
        raise StoreUnavailable(
            f"Another process is restoring the store {store}.", "Try again in a moment."
        ) from None


def _replace(store: Path) -> None:
    aside = store.with_name(f"corrupt-{_moment()}.db")
    for suffix in (*_SIDE_FILES, ""):
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{store}{suffix}", f"{aside}{suffix}")
    if source := _newest_sound(store):
        with _opened(source) as copy:
            _copy_to_file(copy, store)
        taken = local_text(source.stat().st_mtime)
        loss = f"It was restored from the backup of {taken}; changes from then until"
    else:
        for useless in newest_first(store):
            useless.rename(useless.with_suffix(".corrupt"))
        loss = "There was no backup, so it starts empty; all changes until"
    notices.post(
        store.parent,
        f"The store was corrupt and has been set aside as {aside}. "
        f"{loss} {local_text(time.time())} are missing.",
    )
