"""What each file held before `init`, which projects rely on it, and which folders were made."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from byway.hosts.folders import state_folder
from byway.project.files import write_atomic


class Entry(msgspec.Struct):
    original: bytes | None
    projects: list[str] = []

    def others(self, project: str) -> list[str]:
        """The other projects, leaving out those that were deleted without `uninstall`."""
        return [other for other in self.projects if other != project and Path(other).exists()]


class Ledger(msgspec.Struct):
    files: dict[str, Entry] = {}
    folders: list[str] = []

    def note_missing_folders(self, file: Path) -> None:
        missing = (str(folder) for folder in file.parents if not folder.exists())
        self.folders = sorted({*self.folders, *missing})

    def remove_empty_folders(self) -> None:
        for folder in reversed(self.folders):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()


def path(environ: Mapping[str, str]) -> Path:
    return Path(state_folder(environ), "installed.json")


def load(environ: Mapping[str, str]) -> Ledger:
    """Without a ledger, Byway's entries can still be found and removed."""
    try:
        return msgspec.json.decode(path(environ).read_bytes(), type=Ledger)
    except (OSError, msgspec.DecodeError):
        return Ledger()


def save(ledger: Ledger, environ: Mapping[str, str]) -> None:
    file = path(environ)
    if ledger.files:
        ledger.note_missing_folders(file)
        write_atomic(file, msgspec.json.encode(ledger), 0o600)  # Originals can hold keys.
    else:
        file.unlink(missing_ok=True)
