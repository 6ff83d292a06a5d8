"""The project's files as a change would leave them, held in memory until they become a plan."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from byway.actions import disk
from byway.actions.errors import AlreadyApplied, MissingFile
from byway.actions.paths import as_named, confine, entry
from byway.actions.plan import FileChange, Plan
from byway.actions.textfile import TextFile
from byway.core.blobs import blob_id
from byway.core.errors import Refused


class StagedFiles:
    """Later steps of a change see what earlier ones wrote.

    `as_filed` gives git's id for each file's content when the change was filed.
    """

    def __init__(self, root: Path, as_filed: Mapping[str, str] | None = None) -> None:
        self.as_filed = as_filed or {}
        self.root = Path(os.path.realpath(root))
        self._files: dict[str, FileChange] = {}

    def file(self, name: str, *, follow: bool = True) -> FileChange:
        """The draft of one file. Without `follow`, a link stands for itself."""
        real = (confine if follow else entry)(self.root, name)
        path = real.relative_to(self.root).as_posix()
        if path not in self._files:
            data, mode = disk.read(self.root, path)
            self._files[path] = FileChange(path, data, data, mode)
        named = Path(os.path.normpath(as_named(self.root, name)))
        if named != real and named.is_relative_to(self.root):
            via = {*self._files[path].via, named.relative_to(self.root).as_posix()}
            self._files[path] = replace(self._files[path], via=tuple(sorted(via)))
        return self._files[path]

    def exists(self, name: str) -> bool:
        try:
            return self.file(name).after is not None
        except Refused:
            return False

    def has_changed(self, name: str) -> bool:
        """Whether the file is known to have changed since filing, beyond its line endings."""
        file = self.file(name)
        filed_id = self.as_filed.get(file.path)
        if not filed_id or file.before is None or blob_id(file.before) == filed_id:
            return False
        plain = file.before.replace(b"\r\n", b"\n")
        return filed_id not in (blob_id(plain), blob_id(plain.replace(b"\n", b"\r\n")))

    def read(self, name: str) -> bytes:
        data = self.file(name).after
        if data is None:
            raise MissingFile(
                f"{name} does not exist.",
                "If it has moved, give the item its new path, relative to the project root.",
            )
        return data

    def read_text(self, name: str, change: Iterable[str]) -> TextFile:
        """`change` is the text to be looked for and written."""
        text = TextFile.decode(self.read(name))
        if text is None:
            raise Refused(f"{name} is a binary file.", "Only text can be edited.")
        unusual = (char for part in change for char in part if not char.isascii())
        if not text.is_unicode and (char := next(unusual, None)):
            raise Refused(
                f"{name} is not UTF-8, UTF-16 or UTF-32, so its bytes for {char!r} are unknown.",
                "Quote and write only ASCII, or convert the file to UTF-8.",
            )
        return text

    def write(self, name: str, data: bytes) -> None:
        file = self.file(name)
        self._files[file.path] = replace(file, after=data)

    def create(self, name: str, data: bytes, mode: int | None = None) -> None:
        file = self.file(name)
        if file.after == data:
            raise AlreadyApplied(f"{name} already exists, with this very content.")
        if file.after is not None:
            raise Refused(
                f"{name} already exists, and creating it would overwrite it.",
                "Choose another path, or describe the change as `edits` or a `patch`.",
            )
        if name.endswith(("/", "\\")):
            raise Refused(f"{name} names a folder.", "Name the file to create in it.")
        self.write(name, data)
        if mode is not None:
            self.set_mode(name, mode)

    def delete(self, name: str) -> None:
        file = self.file(name, follow=False)
        if file.after is None:
            raise AlreadyGone(f"{name} does not exist, so there is nothing to delete.")
        self._files[file.path] = replace(file, after=None, new_mode=None)

    def set_mode(self, name: str, mode: int) -> None:
        file = self.file(name)
        if file.before is None:
            self._files[file.path] = replace(file, mode=mode)
        else:
            self._files[file.path] = replace(file, new_mode=None if mode == file.mode else mode)

    def changes(self) -> list[FileChange]:
        return [file for file in self._files.values() if file.has_effect]

    def plan(self) -> Plan:
        changes = self.changes()
        created = [change.path for change in changes if change.before is None]
        folders = disk.missing_folders(self.root, created)
        for folder in folders:
            if folder in created or os.path.lexists(self.root / folder):
                raise Refused(
                    f"{folder} is a file, but the change needs a folder of that name.",
                    "Choose another path, or remove the file first.",
                )
        return Plan(self.root, changes, folders)


class AlreadyGone(MissingFile, AlreadyApplied):
    """The file to delete does not exist."""


def encoded(name: str, text: TextFile) -> bytes:
    if any("\0" in line for line in text.lines):
        raise Refused(
            f"The change puts a NUL character in {name}, which no diff could then show.",
            "Leave it out, or write it as an escape such as \\0.",
        )
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise Refused(
            f"The change puts half a character, {error.object[error.start]!r}, in {name}.",
            "Send the whole character, or leave it out.",
        ) from error
