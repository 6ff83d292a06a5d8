"""Reads another program's SQLite database, which that program may be writing."""

import contextlib
from typing import Any

import apsw

_WAIT_MILLISECONDS = 2000


def select(path: str, sql: str, *values: object) -> list[tuple[Any, ...]]:
    """Raises `OSError` for any reason that the rows cannot be had, as reading a file would."""
    try:
        with contextlib.closing(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)) as database:
            database.set_busy_timeout(_WAIT_MILLISECONDS)
            return list(database.execute(sql, values))
    except (apsw.Error, UnicodeError) as error:
        raise OSError(str(error)) from None
