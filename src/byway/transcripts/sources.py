"""Find the log files, and learn from a file's first rows whose it is."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from byway.core.text import decode
from byway.hosts.folders import claude_folder, codex_folder

HISTORY = "history"
_OPENING_ROWS = 200
_POSSIBLE_PATH = re.compile(r"[^\0\ud800-\udfff]{1,4096}")


class Source(NamedTuple):
    """A file to read. One that the user `named` is this project's, wherever it was written."""

    path: str
    named: bool
    is_history: bool
    size: int
    modified: int


class Opening(NamedTuple):
    host: str
    cwd: str
    timestamp: str


def usual_folders(environ: Mapping[str, str]) -> list[str]:
    codex = codex_folder(environ)
    return [
        os.path.join(claude_folder(environ), "projects"),
        os.path.join(codex, "sessions"),
        os.path.join(codex, "archived_sessions"),
    ]


def logs_under(place: str, endings: tuple[str, ...] = (".jsonl",)) -> Iterator[str]:
    if os.path.isfile(place):
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [name for name in subfolders if name not in ("tool-results", ".git")]
        yield from (os.path.join(folder, name) for name in names if name.lower().endswith(endings))


def opening(path: str) -> Opening | None:
    """None for a file that is no log, or has no conversation yet."""
    from byway.hosts.jsonl import read_rows  # not needed when nothing has changed

    timestamp = ""
    found = None
    for line, _ in islice(read_rows(path), _OPENING_ROWS):
        try:
            row = json.loads(decode(line))
        except (ValueError, RecursionError):
            continue
        if not isinstance(row, dict):
            continue
        timestamp = timestamp or str(row.get("timestamp") or "")
        in_codex = isinstance(row.get("payload"), dict)
        cwd = (row["payload"] if in_codex else row).get("cwd")
        if in_codex or "sessionId" in row or row.get("type") in ("user", "assistant"):
            found = Opening("codex" if in_codex else "claude", "", timestamp)
            if isinstance(cwd, str) and _POSSIBLE_PATH.fullmatch(cwd):
                return found._replace(cwd=cwd)
    return found
