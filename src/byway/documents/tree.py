"""The files of a working tree, as git sees them or, outside git, as a walk finds them."""

import contextlib
import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from byway.core.errors import InvalidInput
from byway.core.text import decode, shorten
from byway.project.git import try_git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILE_BYTES = 2_000_000
MAX_WALKED_FILES = 200_000
MAX_WILDCARDS = 5
NOT_UNICODE = "it is not Unicode text. Save it as UTF-8"

_NEVER_WALKED = {".git", ".hg", ".svn", ".byway", ".venv", "venv", "node_modules", "__pycache__"}


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with "" for the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def join(folder: str, path: str) -> str | None:
    """`path` seen from `folder`, relative to the root; None when it leaves the project."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    if joined == ".." or joined.startswith(("../", "/")):
        return None
    return "" if joined == "." else joined


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        index[path.rpartition("/")[2]].append(path)
    return index


class FileTree:
    """Every path here is relative to the root and uses forward slashes.

    `cut_short` says that `files` came from a walk which stopped at its limit.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.cut_short = False
        self._ignore_rules: dict[str, GitIgnoreSpec | None] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        """Tracked and untracked files that are on disk, without the ignored ones."""
        if self._listing is None:
            return frozenset(self._walk())
        return frozenset(path for tag, path in self._listing if tag != "R") - self.deleted

    @cached_property
    def deleted(self) -> frozenset[str]:
        """Files that git's index has and the disk lacks."""
        return frozenset(path for tag, path in self._listing or () if tag == "R")

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder that holds a file."""
        parents = {path.rpartition("/")[0] for path in self.files}
        return frozenset(parents.union(*map(ancestors, parents)) - {""})

    @cached_property
    def paths(self) -> frozenset[str]:
        """The files and the folders."""
        return self.files | self.folders

    def named(self, name: str) -> list[str]:
        """The files and folders whose last part is `name`."""
        return self._by_name.get(name, [])

    def ending_with(self, path: str) -> list[str]:
        """The files and folders that are `path`, seen from some folder."""
        named = self.named(path.rpartition("/")[2])
        return [found for found in named if found == path or found.endswith("/" + path)]

    def ignoring_case(self, path: str) -> str | None:
        """The file or folder that has this path in any mix of upper and lower case."""
        return self._by_lower_case.get(path.lower())

    def exists(self, path: str) -> bool:
        """Whether the path is there, be it ignored or behind a symbolic link."""
        return path in self.files or path in self.folders or os.path.exists(self.on_disk(path))

    def on_disk(self, path: str) -> Path:
        """Paths here are UTF-8, as documents and git spell them, even where the locale is not."""
        return self.root / os.fsdecode(path.encode("utf-8", "surrogateescape"))

    def relative(self, file: Path) -> str:
        """The reverse of `on_disk`."""
        return _as_utf8(file.relative_to(self.root).as_posix())

    def size(self, path: str) -> int | None:
        """A file's length in bytes, or None if the disk has no plain file there."""
        file = self.on_disk(path)
        return os.path.getsize(file) if os.path.isfile(file) else None

    def read(self, path: str) -> str | None:
        """A file's text, to search. None if it is unreadable, too large or outside the project."""
        data = self._bytes(path)
        return None if data is None else decode(data)

    def read_exactly(self, path: str) -> str | None:
        """For a document whose every word counts, so also None if it is not Unicode."""
        with contextlib.suppress(UnicodeDecodeError):
            data = self._bytes(path)
            return None if data is None else decode(data, errors="strict")
        return None

    def is_not_unicode(self, path: str) -> bool:
        return self.read_exactly(path) is None and self.read(path) is not None

    def _bytes(self, path: str) -> bytes | None:
        real = self.real_path(path)
        try:
            if real is None or (size := self.size(real)) is None or size > MAX_FILE_BYTES:
                return None
            return self.on_disk(real).read_bytes()
        except OSError:
            return None

    def real_path(self, path: str) -> str | None:
        """The path with symbolic links followed, or None when they lead out of the project."""
        try:
            real = Path(os.path.realpath(self.on_disk(path)))
            return _as_utf8(real.relative_to(self._real_root).as_posix())
        except ValueError:
            return None

    def is_ignored(self, path: str) -> bool:
        """Whether a .gitignore covers the file, or all that the folder would hold.

        It need not exist. A project that ignores `*` and lists exceptions would ignore a file
        named `src`, but not the folder, so a name without a dot is taken for a folder's.
        """
        dotted = "." in posixpath.basename(path)
        return (dotted and self._ignores(path)) or self._ignores(f"{path}/{self._usual_file}")

    @cached_property
    def _usual_file(self) -> str:
        endings = Counter(posixpath.splitext(path)[1] for path in self.files)
        return "any" + max(sorted(endings), key=endings.__getitem__, default="")

    @cached_property
    def _real_root(self) -> Path:
        return self.root.resolve()

    @cached_property
    def _listing(self) -> list[tuple[str, str]] | None:
        output = try_git(self.root, "ls-files", "-z", "-t", "-cdo", "--exclude-standard")
        if not output:
            return None
        return [(entry[0], entry[2:].rstrip("/")) for entry in output.split("\0") if entry]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return by_name(sorted(self.paths))

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted(self.paths)}

    def _walk(self) -> Iterator[str]:
        count = 0
        for folder, subfolders, names in os.walk(self.root):
            prefix = f"{self.relative(Path(folder))}/".removeprefix("./")
            subfolders[:] = sorted(
                name
                for name in subfolders
                if name not in _NEVER_WALKED and not self._ignores(f"{prefix}{_as_utf8(name)}/")
            )
            paths = (prefix + _as_utf8(name) for name in names)
            yield from (path for path in paths if not self._ignores(path))
            count += len(names)
            if count > MAX_WALKED_FILES:
                self.cut_short = True
                return

    def _ignores(self, path: str) -> bool:
        for folder in ancestors(path.rstrip("/")):
            rules = self._rules_in(folder)
            verdict = rules and rules.check_file(path[len(folder) :].lstrip("/")).include
            if isinstance(verdict, bool):
                return verdict
        return False

    def _rules_in(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._ignore_rules:
            text = self.read(posixpath.join(folder, ".gitignore")) or ""
            lines = [line for line in text.splitlines() if not has_too_many_wildcards(line)]
            self._ignore_rules[folder] = compile_patterns(lines) if lines else None
        return self._ignore_rules[folder]


def _as_utf8(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def has_too_many_wildcards(pattern: str) -> bool:
    """pathspec would backtrack for minutes. A name's only `*` fits in one way, and is free."""
    names = [name for name in pattern.split("/") if name.count("*") > 1]
    return pattern[:1] != "#" and len(re.findall(r"\*+", "/".join(names))) > MAX_WILDCARDS


def compile_patterns(lines: list[str]) -> "GitIgnoreSpec":
    """Patterns in .gitignore syntax. Like git, this passes over a malformed line."""
    from pathspec import GitIgnoreSpec

    if pattern := next(filter(has_too_many_wildcards, lines), None):
        raise InvalidInput(
            f"The pattern {shorten(pattern, 80)!r} has more than {MAX_WILDCARDS} wildcards.",
            "Write it with fewer in Byway's settings.",
        )
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError:
        if len(lines) == 1:
            return GitIgnoreSpec([])
        return GitIgnoreSpec([rule for line in lines for rule in compile_patterns([line]).patterns])
