"""Turns replacements by line and column into an edit by text, which survives other edits."""

import os
import re
from pathlib import Path, PurePosixPath

from byway.core.record import Edit
from byway.core.text import decode
from byway.documents.reports.sarif_format import Region, Replacement
from byway.project.files import TEXT_LIMIT


class Sources:
    """The project's files, as a report names them. Nothing outside the project is read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._contents: dict[str, bytes | None] = {}
        self._lines: dict[str, list[str]] = {}

    def relative(self, path: str) -> str:
        if not path or "\0" in path:
            return ""
        # A relative path is from where the tool ran: here, or else the root.
        for full in (Path(os.path.realpath(start / path)) for start in (Path(), self._root)):
            if full.is_relative_to(self._root) and os.path.exists(full):
                return full.relative_to(self._root).as_posix()
        parts = PurePosixPath(path.replace("\\", "/")).parts
        if os.path.isabs(path):
            # Reported on another machine: the longest ending that exists here.
            endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
            return next((ending for ending in endings if self.data(ending) is not None), path)
        return "/".join(parts)

    def data(self, path: str) -> bytes | None:
        if path not in self._contents:
            full = Path(os.path.realpath(self._root / path))
            inside = full.is_relative_to(self._root) and os.path.isfile(full)
            readable = inside and full.stat().st_size <= TEXT_LIMIT and os.access(full, os.R_OK)
            self._contents[path] = full.read_bytes() if readable else None
        return self._contents[path]

    def lines(self, path: str) -> list[str]:
        """With their endings, which are all newlines."""
        if path not in self._lines:
            self._lines[path] = re.findall(r"[^\n]*\n|[^\n]+", decode(self.data(path) or b""))
        return self._lines[path]

    def line(self, path: str, number: int) -> str:
        lines = self.lines(path) if path else []
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""


def edit_for(
    sources: Sources, path: str, replacements: list[Replacement], utf16_columns: bool
) -> Edit | None:
    """None if the replacements do not fit the file."""
    if not path or not replacements or not sources.lines(path):
        return None
    before = "".join(sources.lines(path))
    spans = []
    for replacement in replacements:
        region, content = replacement.deleted_region, replacement.inserted_content
        span = _span(sources, path, region, utf16_columns)
        if span is None or (content and content.binary) or not _fits(region, before[slice(*span)]):
            return None
        spans.append((*span, ((content and content.text) or "").replace("\r\n", "\n")))
    spans.sort(key=lambda span: span[:2])
    after, done = "", 0
    for start, end, text in spans:
        if not done <= start <= end <= len(before):
            return None
        after, done = after + before[done:start] + text, end
    after += before[done:]
    return None if after == before else _unique_edit(path, before, after, spans[0][0], done)


def _fits(region: Region, deleted: str) -> bool:
    quoted = region.snippet and region.snippet.text
    return not quoted or deleted.strip() in quoted.replace("\r\n", "\n")


def _span(sources: Sources, path: str, region: Region, utf16: bool) -> tuple[int, int] | None:
    lines, data = sources.lines(path), sources.data(path) or b""
    if region.start_line > 0:
        start = _offset(lines, region.start_line, region.start_column, utf16)
        end = _offset(lines, region.end_line or region.start_line, region.end_column, utf16)
        return None if start is None or end is None else (start, end)
    if region.byte_offset >= 0:
        raw = (region.byte_offset, region.byte_offset + region.byte_length)
        return (
            (len(decode(data[: raw[0]])), len(decode(data[: raw[1]])))
            if raw[1] <= len(data)
            else None
        )
    if region.char_offset >= 0:
        # These offsets count a Windows line ending as two characters.
        text = data.decode("utf-8-sig", "replace")
        raw = (region.char_offset, region.char_offset + region.char_length)
        return raw[0] - text.count("\r\n", 0, raw[0]), raw[1] - text.count("\r\n", 0, raw[1])
    return None


def _offset(lines: list[str], number: int, column: int, utf16: bool) -> int | None:
    """Column 0 is the end of the line's text."""
    if not 0 < number <= len(lines) + 1 or column < 0:
        return None
    line = lines[number - 1] if number <= len(lines) else ""
    within = column - 1 if column else len(line.rstrip("\n"))
    if utf16 and column:
        within = len(line.encode("utf-16-le")[: 2 * within].decode("utf-16-le", "ignore"))
    return sum(map(len, lines[: number - 1])) + within if within <= len(line) else None


def _unique_edit(path: str, before: str, after: str, start: int, end: int) -> Edit:
    """Whole lines, and no more of them than it takes to match in one place."""
    start = before.rfind("\n", 0, start) + 1
    if end == start or before[end - 1] != "\n":
        end = before.find("\n", end) + 1 or len(before)
    while not before[start:end].strip() or before.find(before[start:end]) != before.rfind(
        before[start:end]
    ):
        if (start, end) == (0, len(before)):
            break
        start = before.rfind("\n", 0, max(start - 1, 0)) + 1
        end = before.find("\n", end) + 1 or len(before)
    new = after[start : len(after) - (len(before) - end)]
    return {"file_path": path, "old": before[start:end], "new": new}
