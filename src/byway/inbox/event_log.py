"""JSON logs of events and errors. A log that cannot be written never fails a command.

`logging`'s rotating handler is not used: it is slow to import and unsafe across processes.
"""

import contextlib
import os
import time
from pathlib import Path
from typing import Any

from byway.core import jsontext
from byway.core.clock import stamp
from byway.project.files import MEGABYTE
from byway.project.project import Project

ROTATE_AT = 5 * MEGABYTE
KEPT = 3
EVENTS, ERRORS = "events.log", "errors.log"


def folder(project: Project) -> Path:
    return project.store_folder / "logs"


def write(project: Project, events: list[dict[str, Any]]) -> None:
    _append(folder(project) / EVENTS, events)
    _append(folder(project) / ERRORS, [event for event in events if event["level"] == "error"])


def error(project: Project, event: str, **details: Any) -> Path | None:
    """Log something that went wrong outside any item. Returns the log, if it was written."""
    from byway.core.redaction import redacted

    entry = {
        "timestamp": stamp(time.time()),
        "level": "error",
        "event": event,
        "details": redacted(details),
    }
    path = folder(project) / ERRORS
    return path if not project.is_foreign() and _append(path, [entry]) else None


def _append(path: Path, events: list[dict[str, Any]]) -> bool:
    if not events:
        return False
    lines = "".join(jsontext.dumps(event) + "\n" for event in events).encode()
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with path.open("ab", buffering=0) as file:
            file.write(lines)
            size = file.tell()
        if size > ROTATE_AT and path.stat().st_size > ROTATE_AT:
            _rotate(path)
        return True
    return False


def _rotate(path: Path) -> None:
    for age in range(KEPT - 1, -1, -1):
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{path}.{age}" if age else path, f"{path}.{age + 1}")
