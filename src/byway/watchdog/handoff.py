"""Leave a brief for the next fresh session in this worktree."""

import os
import time
from pathlib import Path

from byway.core.clock import DAY
from byway.core.errors import NotFound
from byway.core.text import decode
from byway.hosts.events import Reply
from byway.project.files import write_atomic
from byway.project.project import Project
from byway.watchdog.state import handoff_path

KEPT_DAYS = 7
_LONGEST = 4000  # room for the person to add to the file


def leave(project: Project, text: str) -> Path:
    path = Path(handoff_path(str(project.make_home()), str(project.root)))
    write_atomic(path, text + "\n", 0o600)
    return path


def cancel(project: Project) -> None:
    try:
        os.unlink(handoff_path(str(project.home), str(project.root)))
    except FileNotFoundError:
        raise NotFound("No hand-off is waiting.", "`byway handoff` writes one.") from None


def pick_up(home: str, root: str) -> Reply:
    """The waiting brief. Of two sessions that start together, one gets it."""
    waiting = handoff_path(home, root)
    taken = Path(f"{waiting}.{os.getpid()}")
    try:
        os.replace(waiting, taken)
    except FileNotFoundError:
        return Reply()
    fresh = taken.stat().st_mtime > time.time() - KEPT_DAYS * DAY
    with taken.open("rb") as file:
        text = decode(file.read(8 * _LONGEST)).strip()
    taken.unlink()
    if not (fresh and text):
        return Reply()
    part = f"the first {_LONGEST:,} characters of " if len(text) > _LONGEST else ""
    return Reply(text[:_LONGEST], f"Byway gave this session {part}the hand-off brief.")
