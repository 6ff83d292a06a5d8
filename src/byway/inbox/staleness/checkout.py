"""A worktree's branch and files. Only `git` and a reftable branch start a process."""

import os
import posixpath
import stat
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from byway.core.blobs import blob_id, short_hash
from byway.project.files import MEGABYTE, names_in
from byway.project.locate import REFTABLE_HEAD, first_line, head_of, own_git_folder

_LARGEST_HASHED = 2 * MEGABYTE
_BRANCHES = "ref: refs/heads/"
_GIT_SECONDS = 5
_PATIENT_SECONDS = 3600
_MOST_LOOKALIKES = 20


class Checkout:
    """It remembers what it read, so make a new one for each look."""

    def __init__(self, root: Path, *, patient: bool = False) -> None:
        self.root = root
        self._git_seconds = _PATIENT_SECONDS if patient else _GIT_SECONDS
        self._statuses: dict[str, os.stat_result | None] = {}
        self._content_ids: dict[str, str] = {}
        self._lines: dict[str, set[str]] = {}
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._folders: dict[str, dict[str | int, list[str]]] = {}

    def git(self, *arguments: str) -> str | None:
        """Git's output, or None if it fails or is slow."""
        from byway.project.git import try_git  # subprocess is slow to import

        if arguments not in self._answers:
            self._answers[arguments] = try_git(self.root, *arguments, timeout=self._git_seconds)
        return self._answers[arguments]

    @cached_property
    def git_folder(self) -> Path:
        return Path(own_git_folder(str(self.root)))

    @cached_property
    def branch(self) -> str:
        """The commit's id when HEAD is detached, and empty outside git."""
        if (head := head_of(str(self.root))) != REFTABLE_HEAD:
            return head
        return (self.git("symbolic-ref", "--short", "HEAD") or self.head).strip()

    @cached_property
    def head(self) -> str:
        """The id of the commit that is checked out. Empty before the first, and outside git."""
        head = first_line(str(self.git_folder / "HEAD"))
        if head == _BRANCHES + REFTABLE_HEAD:
            return (self.git("rev-parse", "--verify", "-q", "HEAD") or "").strip()
        if not head.startswith("ref: "):
            return head
        ref = head.removeprefix("ref: ")
        common = self.git_folder / first_line(str(self.git_folder / "commondir"))
        if loose := first_line(str(common / ref)):
            return loose
        try:
            packed = (common / "packed-refs").read_bytes()
        except OSError:
            return ""
        before, found, _ = packed.partition(b" %b\n" % os.fsencode(ref))
        return os.fsdecode(before.rpartition(b"\n")[2]) if found else ""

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

    def id_in_git(self, path: str) -> str:
        """The same, for the bytes that git stores where it converts line endings."""
        data = self.read(path) or b""
        return blob_id(data.replace(b"\r\n", b"\n")) if b"\r\n" in data else self.content_id(path)

    def holds(self, path: str, content: str) -> bool:
        """Whether the file has this content, with the line endings that git may have given it."""
        if not content or not self.content_id(path):
            return False
        if content in (self.content_id(path), self.id_in_git(path)):
            return True
        data = self.read(path) or b""
        return content == blob_id(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))

    def has_line(self, path: str, code: str) -> bool:
        """`code` is the hash by which a report's finding knows its line."""
        if path not in self._lines:
            lines = (self.read(path) or b"").decode("utf-8-sig", "replace").splitlines()
            self._lines[path] = {short_hash(line) for line in map(str.strip, lines) if line}
        return code in self._lines[path]

    def lookalikes(self, path: str) -> list[str]:
        """What may be a copy of the file: others in its folder with its size or its stem."""
        folder = posixpath.dirname(path)
        if folder not in self._folders:
            self._folders[folder] = defaultdict(list)
            for name in names_in(self.root / folder):
                for trait in self._traits(other := posixpath.join(folder, name)):
                    self._folders[folder][trait].append(other)
        alike = (self._folders[folder][trait][:_MOST_LOOKALIKES] for trait in self._traits(path))
        return sorted({other for group in alike for other in group} - {path})

    def _traits(self, path: str) -> list[str | int]:
        status = self.status(path)
        if not (status and stat.S_ISREG(status.st_mode)):
            return []
        return [status.st_size, posixpath.basename(path).lstrip(".").partition(".")[0]]
