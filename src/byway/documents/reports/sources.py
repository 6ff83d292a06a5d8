"""The project's files, as a report names them. Nothing outside the project is read."""

import contextlib
import math
import os
import re
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from byway.core.drafts import LONGEST_PATH
from byway.core.text import decode
from byway.project.files import TEXT_LIMIT

_LONGEST_CODE = 10_000
_INSTALLED = {"site-packages", "dist-packages", "node_modules"}


class Text(NamedTuple):
    """A file's text with plain newlines. `starts` has each line's offset, and then the length."""

    content: str
    starts: list[int]

    def line(self, number: int) -> str:
        inside = 0 < number < len(self.starts)
        return self.content[self.starts[number - 1] : self.starts[number]] if inside else ""


class Sources:
    def __init__(self, root: Path, reported_at: float = math.inf) -> None:
        self._root = root
        self._reported_at = reported_at
        self._ambiguous: set[str] = set()
        #: The files that the report names by their full path on this machine.
        self.read_here: set[str] = set()
        self.relative = cache(self._relative)
        self.has = cache(self._has)
        # Reports go file by file, so a few are enough to keep.
        self.data = lru_cache(64)(self._data)
        self.text = lru_cache(64)(self._text)

    def code(self, path: str, line: int) -> str:
        return self.text(path).line(line)[:_LONGEST_CODE].strip()

    def may_be_edited(self, path: str) -> bool:
        """Not if the tool may have read another file, or this one as it was before."""
        if path in self._ambiguous or not self.has(path):
            return False
        return (self._root / path).stat().st_mtime <= self._reported_at

    def _relative(self, path: str) -> str:
        if not _can_be_path(path):
            return ""
        # A relative path is from where the tool ran: here, or else the root.
        places = [Path(os.path.realpath(start / path)) for start in (Path(), self._root)]
        if found := [p for p in places if p.is_relative_to(self._root) and os.path.exists(p)]:
            name = found[0].relative_to(self._root).as_posix()
            if found[0] != found[-1]:
                self._ambiguous.add(name)
            if os.path.isabs(path):
                self.read_here.add(name)
            return name
        parts = PurePosixPath(path.replace("\\", "/")).parts
        if not is_absolute(path):
            return "/".join(parts)
        # Reported on another machine: the longest ending that exists here.
        last = next((i for i, part in enumerate(parts) if part in _INSTALLED), len(parts) - 1)
        endings = ("/".join(parts[start:]) for start in range(1, last + 1))
        name = next(filter(self.has, endings), path)
        if not path.startswith(("//", "\\\\")) and os.path.isfile(path):
            self._ambiguous.add(name)  # another checkout's file, which may differ
        return name

    def _has(self, path: str) -> bool:
        if not (_can_be_path(path) and os.path.isfile(self._root / path)):
            return False
        return Path(os.path.realpath(self._root / path)).is_relative_to(self._root)

    def _data(self, path: str) -> bytes:
        """Empty if the file is missing, unreadable or too large, or its lines mean nothing."""
        if path.lower().endswith(".ipynb"):  # tools count the lines of its cells, not of its JSON
            return b""
        with contextlib.suppress(OSError):
            if self.has(path) and (self._root / path).stat().st_size <= TEXT_LIMIT:
                return (self._root / path).read_bytes()
        return b""

    def _text(self, path: str) -> Text:
        content = decode(self.data(path))
        return Text(content, [0, *accumulate(map(len, re.findall(r".*\n|.+", content)))])


def is_absolute(path: str) -> bool:
    """On any system, since a report may come from another."""
    return path.startswith(("/", "\\")) or PureWindowsPath(path).is_absolute()


def _can_be_path(path: str) -> bool:
    return 0 < len(path) <= LONGEST_PATH and not re.search("[\0\ud800-\udfff]", path)
