"""The project that a command works on: its worktree, identity, folders and settings."""

import contextlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from byway.core.blobs import short_hash
from byway.core.errors import InvalidInput
from byway.project import locate
from byway.project.files import write_atomic
from byway.project.option import Option
from byway.project.settings import COMMITTED_FILE, LOCAL_FILE, Settings, SettingsFile
from byway.project.user_folders import config_folder

PROJECT_ID = Option("project", "", "The project's name in a shared store, instead of its id.")


class Project:
    def __init__(
        self, location: locate.Location, environ: Mapping[str, str], start: str | None = None
    ) -> None:
        self.environ = environ
        self.root = Path(location.root)
        self.working_folder = Path(start or location.root)
        self.in_git = location.in_git
        self.anchor = Path(location.anchor)
        self.home = Path(location.home)
        self.store_location = location.store
        self.unused_inbox = location.unused
        # Reached through the list of projects, which does not count as using it.
        self.is_visited = False
        # Its file in that list, once this process has found it up to date.
        self.registered_in = ""
        # Settings, backups and logs sit beside the store; with a server, in the local folder.
        self.store_folder = self.home if locate.is_url(location.store) else Path(location.store)
        self._saved_location = locate.saved_location(location.anchor)

    @classmethod
    def find(
        cls, start: str | os.PathLike[str] = ".", environ: Mapping[str, str] | None = None
    ) -> "Project":
        if not os.path.isdir(start):
            raise InvalidInput(f"There is no folder {start}.", "Name a folder in the project.")
        environ = os.environ if environ is None else environ
        return cls(locate.locate(os.fspath(start), environ), environ, os.path.realpath(start))

    @cached_property
    def settings(self) -> Settings:
        own = not self.is_foreign()
        local = {self.store_folder: self.store_folder != self.anchor or own, self.anchor: own}
        files = [SettingsFile(folder / LOCAL_FILE, trusted) for folder, trusted in local.items()]
        files.append(SettingsFile(Path(config_folder(self.environ), LOCAL_FILE), trusted=True))
        files.append(SettingsFile(self.root / COMMITTED_FILE, trusted=False))
        return Settings(files, self.environ)

    @cached_property
    def running_folder(self) -> Path:
        """Holds a marker for each run in progress."""
        return self.home / "running"

    @cached_property
    def builds_folder(self) -> Path:
        """Holds a marker for each build that is under way or waiting."""
        return self.home / "builds"

    @cached_property
    def unfinished_folder(self) -> Path:
        """Holds each long import or batch until all of it is in the store."""
        return self.home / "unfinished"

    def is_foreign(self) -> bool:
        return locate.is_foreign(str(self.anchor))

    def make_home(self) -> Path:
        for folder in (self.store_folder, self.home):
            _make_private(folder)
        return self.home

    def store_has_moved(self) -> bool:
        """Whether `byway migrate` or `git init` moved the store while this process was running."""
        if self.anchor.name == locate.FOLDER_OUTSIDE_GIT:
            git_folder = locate.common_git_folder(str(self.root))
            if git_folder and os.path.isdir(os.path.join(git_folder, "byway")):
                return True
        saved = locate.saved_location(str(self.anchor))
        changed = saved != self._saved_location and not self.environ.get("BYWAY_STORE")
        return changed and (saved or str(self.anchor)) != self.store_location

    def current(self) -> "Project":
        """This project with the store that it has now, for a process that outlives a move."""
        if not self.store_has_moved():
            return self
        start = self.working_folder if self.working_folder.is_dir() else self.root
        return Project.find(start, self.environ)

    def save_store_location(self, location: str | None) -> None:
        """Remember the store, for hosts that start Byway without the environment."""
        saved = self.anchor / locate.SAVED_LOCATION
        if location is None or location == str(self.anchor):
            saved.unlink(missing_ok=True)
        else:
            _make_private(self.anchor)
            write_atomic(saved, os.fsencode(location) + b"\n", 0o600)

    @cached_property
    def id(self) -> str:
        """The same in every full clone. It is kept once used, so rewriting history is safe."""
        if chosen := self.settings.get_or_default(PROJECT_ID):
            return chosen
        kept = self.home / "project"
        with contextlib.suppress(OSError):
            return kept.read_text("utf-8").strip()
        identity = self._first_commit() or short_hash(os.fsencode(self.anchor))
        if self.home.is_dir() and not self.is_foreign():
            with contextlib.suppress(OSError):
                write_atomic(kept, identity)
        return identity

    def has_kept_id(self) -> bool:
        return os.path.exists(self.home / "project")

    def _first_commit(self) -> str:
        from byway.project.git import try_git  # subprocess is slow to import

        arguments = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        return ((try_git(self.root, *arguments) if self.in_git else None) or "")[:16]

    def in_worktree(self, root: Path) -> "Project":
        """Another worktree of the repository, with this one's store."""
        location = locate.Location(str(root), self.in_git, str(self.anchor), self.store_location)
        return Project(location, self.environ)

    def with_store(self, store: str) -> "Project":
        """This checkout, as it would be with another store."""
        location = locate.Location(str(self.root), self.in_git, str(self.anchor), store)
        return Project(location, self.environ)

    def worktrees(self) -> list[Path]:
        """Every worktree of the repository, this one first."""
        return [Path(path) for path in self.worktree_paths()]

    def worktree_paths(self) -> list[str]:
        common = self._git_folder or locate.common_git_folder(str(self.root))
        return locate.worktrees(str(self.root), common)

    @cached_property
    def _git_folder(self) -> str | None:
        return locate.common_git_folder(str(self.root))


def _make_private(folder: Path) -> None:
    if folder.is_dir():
        return
    if folder.name != locate.FOLDER_OUTSIDE_GIT:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return
    # Sealed under another name first, so that no other process takes it for a download.
    draft = folder.with_name(f"{folder.name}-{os.urandom(4).hex()}")
    draft.mkdir(mode=0o700, parents=True)
    (draft / ".gitignore").write_text("*\n", "ascii")
    locate.seal(str(draft))
    try:
        draft.rename(folder)
    except OSError:
        for leftover in draft.iterdir():
            leftover.unlink()
        draft.rmdir()
        if not folder.is_dir():
            raise
