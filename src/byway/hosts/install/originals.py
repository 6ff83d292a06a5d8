"""What each file held before `init`, which projects rely on it, and which folders were made."""

import contextlib
import os
from collections.abc import Container, Mapping
from pathlib import Path

import msgspec

from byway.hosts.settings_files import has_hooks, main_checkout, read_leniently
from byway.project.files import write_atomic
from byway.project.project import Project
from byway.project.user_folders import state_folder

EVERY_PROJECT = "*"  # stands in an entry's `projects` for `init --global`


class Entry(msgspec.Struct):
    original: bytes | None
    projects: list[str] = []

    def others(self, own: Container[str]) -> list[str]:
        """The other projects, leaving out those that were deleted without `uninstall`."""
        others = (other for other in self.projects if other not in own)
        return [other for other in others if other == EVERY_PROJECT or Path(other).exists()]


class Originals(msgspec.Struct):
    files: dict[str, Entry] = {}
    folders: list[str] = []

    def projects(self) -> set[str]:
        return {one for entry in self.files.values() for one in entry.projects}

    def note_missing_folders(self, file: Path) -> None:
        missing = (str(folder) for folder in file.parents if not folder.exists())
        self.folders = sorted({*self.folders, *missing})

    def former_place(self, project: Project) -> Path | None:
        """Where a project was at `init`, if it has moved and only one recorded place is gone."""
        known = {Path(one) for one in self.projects() - {EVERY_PROJECT}}
        gone = [place for place in known if not os.path.lexists(place)]
        if len(gone) != 1 or (checkout := main_checkout(project)) in known:
            return None
        inside = (Path(name) for name in self.files if Path(name).is_relative_to(gone[0]))
        carried = (read_leniently(checkout, file.relative_to(gone[0])) for file in inside)
        return gone[0] if any(map(has_hooks, carried)) else None

    def follow_move(self, old: Path, new: Path) -> None:
        def moved(name: str) -> str:
            return (
                str(new / Path(name).relative_to(old)) if Path(name).is_relative_to(old) else name
            )

        self.files = {moved(name): entry for name, entry in self.files.items()}
        self.folders = sorted(map(moved, self.folders))
        for entry in self.files.values():
            entry.projects = sorted(map(moved, entry.projects))

    def remove_empty_folders(self) -> None:
        for folder in reversed(self.folders):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()


def path(environ: Mapping[str, str]) -> Path:
    return Path(state_folder(environ), "installed.json")


def load(project: Project) -> Originals:
    kept = _stored(project.environ)
    if old := kept.former_place(project):
        kept.follow_move(old, main_checkout(project))
    return kept


def former_place(project: Project) -> Path | None:
    return _stored(project.environ).former_place(project)


def _stored(environ: Mapping[str, str]) -> Originals:
    """Without this file, Byway's entries can still be found and removed."""
    try:
        return msgspec.json.decode(path(environ).read_bytes(), type=Originals)
    except (OSError, msgspec.DecodeError):
        return Originals()


def save(kept: Originals, environ: Mapping[str, str]) -> None:
    file = path(environ)
    if kept.files:
        kept.note_missing_folders(file)
        write_atomic(file, msgspec.json.encode(kept), 0o600)  # Originals can hold keys.
    else:
        file.unlink(missing_ok=True)
