"""What the watchdog remembers of each session: a few small files, as hooks run side by side."""

import _thread
import os
import time

from byway.hosts.events import read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "watchdog"
HANDOFF = "handoff.md"
_KEPT_SECONDS = 14 * 24 * 3600


def safe_name(identifier: str) -> str:
    """A host's id as a file name. It is unchanged if it already is one."""
    return "".join(c if c.isalnum() or c in "-_" else "_" for c in identifier[:100]) or "_"


class Notes:
    """A folder of named JSON values. One that is missing or damaged reads as empty."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def read(self, name: str) -> "dict[str, Any]":
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return read_object(file.read())
        except OSError:
            return {}

    def write(self, name: str, value: "dict[str, Any]") -> None:
        import json

        os.makedirs(self.folder, 0o700, exist_ok=True)
        draft = os.path.join(self.folder, f".{name}.{os.getpid()}.{_thread.get_ident()}")
        with open(draft, "w", encoding="ascii") as file:
            file.write(json.dumps(value))
        os.replace(draft, os.path.join(self.folder, name))

    def claim(self, name: str) -> bool:
        """True for exactly one caller, until the name is released."""
        os.makedirs(self.folder, 0o700, exist_ok=True)
        try:
            os.close(os.open(os.path.join(self.folder, name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def names(self, prefix: str = "") -> list[str]:
        try:
            return [name for name in os.listdir(self.folder) if name.startswith(prefix)]
        except OSError:
            return []

    def release(self, prefix: str) -> bool:
        """Remove the names that start so, and say whether there were any."""
        released = False
        for name in self.names(prefix):
            try:
                os.unlink(os.path.join(self.folder, name))
            except FileNotFoundError:
                continue
            released = True
        return released


def of_project(home: str) -> Notes:
    return Notes(os.path.join(home, FOLDER))


def of_session(home: str, session_id: str) -> Notes:
    return Notes(os.path.join(home, FOLDER, "sessions", safe_name(session_id)))


def all_sessions(home: str) -> list[Notes]:
    sessions = Notes(os.path.join(home, FOLDER, "sessions"))
    return [Notes(os.path.join(sessions.folder, name)) for name in sessions.names()]


def prune(home: str) -> None:
    for notes in all_sessions(home):
        try:
            if os.path.getmtime(notes.folder) < time.time() - _KEPT_SECONDS:
                notes.release("")
                os.rmdir(notes.folder)
        except OSError:
            continue


def handoff_path(home: str, root: str) -> str:
    """Each worktree has its own, since each has its own work."""
    import zlib

    return os.path.join(home, FOLDER, f"{zlib.crc32(os.fsencode(root)):08x}-{HANDOFF}")
