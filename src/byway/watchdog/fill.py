"""How full a session's context is, from the end of its log. The hook loads this on every call."""

import os

from byway.hosts.events import Event, read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FIRST_READ = 64 * 1024
_FURTHEST_BACK = 16 * 1024 * 1024  # single lines reach a megabyte


def last_fill(event: Event, after: int = 0) -> tuple[int, int]:
    """The tokens in use and the window's size, each 0 if unknown.

    Rows before the offset `after` are ignored: a compaction is logged later than it is announced.
    """
    try:
        for line in _lines_backwards(event.transcript_path, after):
            if fill := _fill_in(event, line):
                return fill
    except (OSError, ValueError):
        pass
    return 0, 0


def _lines_backwards(path: str, after: int) -> "Iterator[bytes]":
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor = max(after if after <= end else 0, end - _FURTHEST_BACK, 0)
        length, unfinished = _FIRST_READ, b""
        while end > floor:
            start = file.seek(max(end - length, floor))
            unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
            yield from reversed(lines)
            end, length = start, length * 2
        yield unfinished


def _fill_in(event: Event, line: bytes) -> tuple[int, int] | None:
    if not any(marker in line for marker in event.fill_markers):
        return None
    try:
        return event.fill_in(read_object(line))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None
