"""A worktree's branch and files. Only `git` and a reftable branch start a process."""

import os
import stat
from functools import cached_property
from pathlib import Path

from byway.core.blobs import blob_id
from byway.project.files import MEGABYTE
from byway.project.locate import first_line, own_git_folder

_LARGEST_HASHED = 2 * MEGABYTE
_BRANCHES = "ref: refs/heads/"
_GIT_SECONDS = 5


class Checkout:
    """It remembers what it read, so make a new one for each look."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._statuses: dict[str, os.stat_result | None] = {}
        self._content_ids: dict[str, str] = {}
        self._answers: dict[tuple[str, ...], str] = {}

    def git(self, *arguments: str) -> str:
        """Git's output, or nothing if it fails or is slow."""
        from byway.project.git import try_git  # subprocess is slow to import

        if arguments not in self._answers:
            self._answers[arguments] = try_git(self.root, *arguments, timeout=_GIT_SECONDS) or ""
        return self._answers[arguments]

    @cached_property
    def git_folder(self) -> Path:
        return Path(own_git_folder(str(self.root)))

    @cached_property
    def branch(self) -> str:
        """The commit's id when HEAD is detached, and empty outside git."""
        head = first_line(str(self.git_folder / "HEAD")).removeprefix(_BRANCHES)
        if head != ".invalid":
            return head
        # With reftable storage, only git knows.
        return (
            self.git("symbolic-ref", "--short", "HEAD") or self.git("rev-parse", "HEAD")
        ).strip()

    def status(self, path: str) -> os.stat_result | None:
        """None for what is absent, and for a path that leads out of the worktree."""
        if path not in self._statuses:
            inside = not os.path.isabs(path) and ".." not in path.replace("\\", "/").split("/")
            try:
                self._statuses[path] = os.lstat(os.path.join(self.root, path)) if inside else None
            except (OSError, ValueError):
                self._statuses[path] = None
        return self._statuses[path]

    def has(self, path: str) -> bool:
        return self.status(path) is not None

    def read(self, path: str) -> bytes | None:
        """A plain file of modest size."""
        status = self.status(path)
        if not (status and stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_HASHED):
            return None
        try:
            with open(os.path.join(self.root, path), "rb") as file:
                return file.read()
        except OSError:
            return None

    def content_id(self, path: str) -> str:
        """Git's name for the file's bytes, so that history can be searched for them. Or empty."""
        if path not in self._content_ids:
            data = self.read(path)
            self._content_ids[path] = "" if data is None else blob_id(data)
        return self._content_ids[path]
