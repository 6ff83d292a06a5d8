"""Copies of the SQLite store, and getting back to one."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import apsw

from byway.core.clock import DAY, local_text
from byway.core.errors import InvalidInput, NotFound
from byway.project.files import MEGABYTE, locked, names_in, sync_folder
from byway.store import migrations, notices

DAILY = "daily"
KEPT_SECONDS = 7 * DAY
_QUICK_SIZE = 16 * MEGABYTE
_SIDE_FILES = ("-wal", "-shm", "-journal")
_JSON_COLUMNS = {"items": "record", "audit": "entry", "state": "value"}


def folder(store: Path) -> Path:
    return store.parent / "backups"


def newest_first(store: Path) -> list[Path]:
    names = [name for name in names_in(folder(store)) if name.endswith(".db")]
    return [folder(store) / name for name in reversed(names)]


def every_copy(store: Path) -> list[Path]:
    return [*newest_first(store), *store.parent.glob("replaced-*.db")]


@contextlib.contextmanager
def keeping_its_time(backup: Path) -> Iterator[None]:
    """A backup's modification time says when it was taken."""
    status = backup.stat()
    try:
        yield
    finally:
        os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))


def is_due(store: Path, *, only_if_quick: bool) -> bool:
    today = time.strftime("%Y%m%d", time.gmtime())
    if any(name.startswith(today) for name in names_in(folder(store))) or not os.path.isfile(store):
        return False
    return not only_if_quick or store.stat().st_size < _QUICK_SIZE


def take(source: apsw.Connection, store: Path, reason: str, target: Path | None = None) -> Path:
    """Copy through SQLite: a copy of the file alone would miss its write-ahead log."""
    if not rows_are_readable(source):
        raise apsw.CorruptError("a row cannot be read")  # found while sound backups still exist
    saved = target or folder(store) / f"{_moment()}-{reason}.db"
    saved.parent.mkdir(mode=0o700, exist_ok=True)
    _copy_to_file(source, saved)
    if target is None:
        _prune(store)
    return saved


def rows_are_readable(connection: apsw.Connection) -> bool:
    """SQLite checks its structure, but not the text that a row holds."""
    try:
        for table, column in _JSON_COLUMNS.items():
            sql = f"SELECT iif(json_valid({column}), NULL, {column}), * FROM {table}"
            for doubtful, *_ in connection.execute(sql):
                if doubtful is not None:
                    json.loads(doubtful)
    except (ValueError, TypeError):
        return False
    return True


def _moment() -> str:
    now = time.time()
    return f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(now))}.{int(now % 1 * 1e6):06d}Z"


def _copy_to_file(source: apsw.Connection, target: Path) -> None:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(0o600)
        # Unlike a copy of pages, this reads every row, so damage cannot pass into a backup.
        source.execute("VACUUM INTO ?", (str(draft),))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def _prune(store: Path) -> None:
    for name in names_in(folder(store)):
        with contextlib.suppress(OSError):
            path = folder(store) / name
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()


def _steps_in(path: Path) -> list[str]:
    """The migrations applied to a sound Byway store. Empty for any other file."""
    try:
        with contextlib.closing(apsw.Connection(str(path), apsw.SQLITE_OPEN_READONLY)) as copy:
            copy.set_busy_timeout(5000)
            if copy.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                return []
            if not rows_are_readable(copy):
                return []
            return [str(step) for (step,) in copy.execute("SELECT step FROM migrations")]
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.CantOpenError):
        return []


def choose(store: Path, source: Path | None) -> Path:
    if source is None:
        source = next((path for path in newest_first(store) if _steps_in(path)), None)
        if source is None:
            raise NotFound(f"There is no backup in {folder(store)}.", "Name a backup file.")
    steps = _steps_in(source)
    if not steps:
        raise InvalidInput(
            f"{source} is not a sound Byway backup.",
            "Name a file made by `byway backup`. For an export, use `byway import`.",
        )
    migrations.pending(steps)
    return source


def restore(live: apsw.Connection, store: Path, source: Path) -> None:
    """Overwrite the store through SQLite, so that other processes see one clean change."""
    # Kept out of the backups, or a second `restore` would pick it and reverse the first.
    _copy_to_file(live, store.with_name(f"replaced-{_moment()}.db"))
    with (
        contextlib.closing(apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)) as copy,
        live.backup("main", copy, "main") as transfer,
    ):
        transfer.step()


def recover(store: Path) -> None:
    """Set a damaged store aside, put the newest sound backup in its place, and leave a notice."""
    with locked(store.parent / "recovery.lock"):
        if _steps_in(store):
            return  # another process got here first
        aside = store.with_name(f"corrupt-{_moment()}.db")
        for suffix in (*_SIDE_FILES, ""):
            with contextlib.suppress(FileNotFoundError):
                os.replace(f"{store}{suffix}", f"{aside}{suffix}")
        source = next((path for path in newest_first(store) if _steps_in(path)), None)
        if source:
            _reinstate(source, store)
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


def _reinstate(source: Path, store: Path) -> None:
    draft = store.with_name("restoring.tmp")
    with contextlib.closing(apsw.Connection(str(source), apsw.SQLITE_OPEN_READONLY)) as copy:
        _copy_to_file(copy, draft)
    with contextlib.closing(apsw.Connection(str(draft))) as restored:
        restored.execute("PRAGMA journal_mode = WAL").fetchall()
    draft.replace(store)
    sync_folder(store.parent)
