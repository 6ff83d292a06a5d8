"""A change worked out to the byte: what is previewed, approved, written and undone."""

import hashlib
import json
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from byway.actions.diffing import unified_hunks
from byway.actions.sensitive import SettingsFiles
from byway.actions.textfile import BOM, TextFile

SYMLINK = stat.S_IFLNK
# Cyrillic, then Greek.
_LIKE_LATIN = (
    "[\u0405\u0406\u0408\u0410\u0412\u0415\u041a\u041c-\u041e\u0420-\u0422\u0425\u0430\u0435"
    "\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u04bb\u0501"
    "\u0391\u0392\u0395-\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7\u03bf]"
)
_DISGUISED = f"^(?=.*[A-Za-z])(?=.*{_LIKE_LATIN})(?:[A-Za-z0-9_]|{_LIKE_LATIN})+$"


@dataclass(frozen=True)
class FileChange:
    """One file's bytes before and after, where None means that it does not exist.

    `path` is relative to the root, with forward slashes and links resolved; `via` holds other
    names by which the action reached it. `mode` is its permission bits (None: the default for a
    new file), or `SYMLINK` when the bytes are a link's target. `new_mode` changes them.
    """

    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None = None
    new_mode: int | None = None
    via: tuple[str, ...] = ()

    @property
    def has_effect(self) -> bool:
        return self.before != self.after or self.new_mode is not None


@dataclass(frozen=True)
class Head:
    """What git has checked out. `branch` is a full name, or `HEAD` when it is detached."""

    commit: str
    branch: str


@dataclass(frozen=True)
class Plan:
    """`new_folders` come into being with the plan; `old_folders` go with it, if left empty.

    `head` is where it was applied, for a plan that was read from a journal.
    """

    root: Path
    changes: Sequence[FileChange]
    new_folders: tuple[str, ...] = ()
    old_folders: tuple[str, ...] = ()
    head: Head | None = None

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    def diff(self) -> str:
        """A unified diff for people. Control characters in it are not escaped."""
        return "".join(line for change in self.changes for line in _file_diff(change))

    def digest(self) -> str:
        """Differs whenever a path, either content or a change of mode does."""
        facts = [
            (change.path, _hash(change.before), _hash(change.after), _mode_set(change))
            for change in sorted(self.changes, key=lambda change: change.path)
        ]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()

    def disguised_words(self) -> list[str]:
        """New words, in the paths too, that mix Latin letters with others that look like them."""
        words: dict[str, None] = {}
        for change in self.changes:
            before, after = (
                (data or b"").decode("utf-8", "replace") for data in (change.before, change.after)
            )
            if not (change.path + after).isascii():
                known = set(re.findall(r"\w+", before))
                written = re.findall(r"\w+", f"{change.path} {after}")
                words |= {word: None for word in written if word not in known}
        return [word for word in words if re.search(_DISGUISED, word)]

    def sensitive(self, *also: Path) -> list[str]:
        """The paths that hold agent, git-hook or Byway settings, or lie in `also`."""
        settings = SettingsFiles(self.root, *also)
        return [
            change.path
            for change in self.changes
            if any(name in settings for name in (change.path, *change.via))
        ]


def _hash(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _mode_set(change: FileChange) -> int | None:
    return change.mode if change.before is None else change.new_mode


def _file_diff(change: FileChange) -> Iterator[str]:
    old_name = "/dev/null" if change.before is None else f"a/{change.path}"
    new_name = "/dev/null" if change.after is None else f"b/{change.path}"
    yield from _git_header(change)
    yield f"--- {old_name}\n+++ {new_name}\n"
    before, after = change.before or b"", change.after or b""
    old, new = TextFile.decode(before), TextFile.decode(after)
    if old is None or new is None:
        yield f"Binary file: {len(before):,} bytes before, {len(after):,} after\n"
        return
    # Line endings and a byte order mark are noise in a file that has one kind and keeps it.
    endings = {*old.endings, *new.endings}
    exact = bool(after) and (len(endings) > 1 or old.bom != new.bom)
    yield from unified_hunks(_shown(old, exact), _shown(new, exact))


def _git_header(change: FileChange) -> Iterator[str]:
    """Say what hunks cannot: a mode, or that the file is empty or a link."""
    mode = _git_mode(change.mode)
    if change.new_mode is not None:
        note = f"old mode {mode}\nnew mode {_git_mode(change.new_mode)}"
    elif change.before is None and (not change.after or mode != "100644"):
        note = f"new file mode {mode}"
    elif change.after is None and (not change.before or change.mode == SYMLINK):
        note = f"deleted file mode {mode}"
    else:
        return
    yield f"diff --git a/{change.path} b/{change.path}\n{note}\n"


def _git_mode(mode: int | None) -> str:
    if mode == SYMLINK:
        return "120000"
    return "100755" if mode and mode & stat.S_IXUSR else "100644"


def _shown(text: TextFile, exact: bool) -> list[str]:
    pairs = text.pairs()[:-1]
    lines = [line + (ending.rstrip("\n") if exact else "") + "\n" for line, ending in pairs]
    if text.lines[-1]:
        lines.append(text.lines[-1])
    if exact and text.bom and lines:
        lines[0] = BOM + lines[0]
    return [line.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for line in lines]
