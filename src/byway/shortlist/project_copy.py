"""The project as an agent may read it: only the files that may be sent, with secrets redacted."""

import posixpath
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from byway.llm.model import Reading
from byway.shortlist.envelope import MAX_LINE, Source, fit, redact_lines
from byway.shortlist.outline import LONGEST_LINE
from byway.shortlist.target import Target

PROPOSER_READS, JUDGE_READS = 40, 10
RESULT_SHARE = 12  # of the budget, for what one use of a tool returns
SMALLEST_RESULT = 2000
MATCHES_A_FILE = 12


class Read(Struct):
    """Read a file from a line onwards, or list a folder. Paths start at the project's root."""

    path: str = ""
    line: int = 1


class Search(Struct):
    """Find lines that hold some text, in any case. No patterns, but `a|b` finds either.

    `path` is the file or folder to search, or "" for all.
    """

    text: str
    path: str = ""


class ProjectCopy:
    """A path from a model is only looked up in the list of files, and never opened as given."""

    def __init__(self, target: Target, budget: int) -> None:
        self._target = target
        self._room = max(budget // RESULT_SHARE, SMALLEST_RESULT)
        self._redacted: dict[str, str] = {}

    def reading(self, limit: int) -> Reading:
        return Reading({"read": Read, "search": Search}, self._use, limit, self._files)

    def _files(self) -> Iterator[tuple[str, str]]:
        """Smallest first. Not instruction files, which a session would load as its own orders."""
        target = self._target
        orders = {
            name
            for file in target.context_files
            if file.kind == "instructions"
            for name in (file.path, *file.aliases)
        }
        for path in sorted(target.files - orders, key=lambda path: target.tree.size(path) or 0):
            if (text := target.read(path)) is not None:
                yield path, redact_lines(text)

    def _use(self, asked: Any) -> str:
        place = posixpath.normpath(asked.path.strip().replace("\\", "/")).removesuffix(".")
        paths = sorted(
            path
            for path in self._target.files
            if not place or path == place or path.startswith(f"{place}/")
        )
        if not paths:
            return "The copy has no such file or folder. Paths start at the project's root."
        if isinstance(asked, Search):
            found = Source("search", place, self._search(asked.text, paths) or "No line has it.")
        elif paths == [place]:
            lines = enumerate(self._text(place).split("\n"), start=1)
            rest = [f"{n}| {line[:MAX_LINE]}" for n, line in lines if n >= asked.line and line]
            found = Source(
                "source", place, "\n".join(rest) or "There is no text from this line on."
            )
        else:
            inner = (path.removeprefix(f"{place}/").partition("/") for path in paths)
            names = sorted({name + slash for name, slash, _ in inner})
            found = Source("tree", place, "\n".join(names))
        return fit(found, self._room)[0]

    def _text(self, path: str) -> str:
        if path not in self._redacted:
            self._redacted[path] = redact_lines(self._target.read(path) or "")
        return self._redacted[path]

    def _search(self, text: str, paths: list[str]) -> str:
        wanted = [part for part in text.lower().split("|") if part.strip()]

        def holds(text: str) -> bool:
            return any(map(text.lower().__contains__, wanted))

        found, size = [], 0
        # Redacting is slow, so it waits for a match. Only a match in redacted text is reported.
        for path in (path for path in paths if holds(self._target.read(path) or "")):
            lines = enumerate(self._text(path).split("\n"), start=1)
            hits = [f"{n}| {line.strip()[:LONGEST_LINE]}" for n, line in lines if holds(line)]
            if len(paths) > 1 and len(hits) > MATCHES_A_FILE:
                hits[MATCHES_A_FILE:] = [f"and {len(hits) - MATCHES_A_FILE} more in this file"]
            found += [path, *hits] if hits else []
            size += sum(map(len, hits))
            if size > self._room:
                break
        return "\n".join(found)
