"""Turns replacements by line and column into an edit by text, which survives other edits."""

from typing import NamedTuple

from byway.core.record import Edit
from byway.core.text import decode
from byway.documents.reports.sarif_format import Region, Replacement
from byway.documents.reports.sources import Sources, Text

_MOST_CONTEXT = 30  # lines on each side of a fix
_LONGEST_EDIT = 100_000


class Conventions(NamedTuple):
    """How a tool counts columns, if that is known, and whether it is known to keep to SARIF."""

    column_kind: str
    is_exact: bool


def edit_for(
    sources: Sources, path: str, replacements: list[Replacement], conventions: Conventions
) -> Edit | None:
    """None if the replacements do not fit the file, or could be read in two ways."""
    before = sources.text(path).content
    if not (before and replacements and sources.may_be_edited(path)):
        return None
    spans = []
    for replacement in replacements:
        region, content = replacement.deleted_region, replacement.inserted_content
        span = _span(sources, path, region, conventions.column_kind)
        if span is None or (content and content.binary) or not _fits(region, before[slice(*span)]):
            return None
        inserted = ((content and content.text) or "").replace("\r\n", "\n")
        if not conventions.is_exact and _may_be_whole_lines(before, *span, inserted):
            return None
        spans.append((*span, inserted))
    spans.sort(key=lambda span: span[:2])
    first = done = spans[0][0]
    pieces = []
    for start, end, text in spans:
        if not 0 <= done <= start <= end <= len(before):
            return None
        pieces += [before[done:start], text]
        done = end
    new = "".join(pieces)
    return None if new == before[first:done] else _unique_edit(path, before, first, done, new)


def _fits(region: Region, deleted: str) -> bool:
    quoted = region.snippet and region.snippet.text
    return not quoted or deleted.strip() in quoted.replace("\r\n", "\n")


def is_as_quoted(sources: Sources, path: str, region: Region) -> bool:
    """Whether the lines still hold what the report quotes from them, if it quotes."""
    quoted = "".join(((region.snippet and region.snippet.text) or "").split())
    if not quoted or region.start_line <= 0:
        return True
    lines = sources.text(path)
    numbers = range(region.start_line, min(region.end_line, len(lines.starts)) + 1)
    found = "".join("".join(map(lines.line, numbers or [region.start_line])).split())
    return bool(found) and (quoted in found or found in quoted)


def _may_be_whole_lines(text: str, start: int, end: int, inserted: str) -> bool:
    """Semgrep deletes only its match, but gives the whole fixed line to insert."""
    head = text[text.rfind("\n", 0, start) + 1 : start]
    tail = text[end : text.find("\n", end) + 1 or None].rstrip()
    if end > start and text[end - 1] == "\n":
        tail = ""
    return bool(head or tail) and inserted.startswith(head) and inserted.rstrip().endswith(tail)


def _span(sources: Sources, path: str, region: Region, kind: str) -> tuple[int, int] | None:
    if region.start_line > 0:
        lines = sources.text(path)
        start = _offset(lines, region.start_line, region.start_column, kind)
        end = _offset(lines, region.end_line or region.start_line, region.end_column, kind)
        return None if start is None or end is None else (start, end)
    data = sources.data(path)
    if b"\r\n" in data and path not in sources.read_here:
        return None  # offsets count line endings, which another checkout may not share
    if region.byte_offset >= 0:
        start, end = region.byte_offset, region.byte_offset + region.byte_length
        return (len(decode(data[:start])), len(decode(data[:end]))) if end <= len(data) else None
    text = data.decode("utf-8-sig", "replace")
    start = _index(text, region.char_offset, kind)
    end = _index(text, region.char_offset + region.char_length, kind)
    if start is None or end is None:
        return None
    return start - text.count("\r\n", 0, start), end - text.count("\r\n", 0, end)


def _offset(lines: Text, number: int, column: int, kind: str) -> int | None:
    """Column 0 is the end of the line's text."""
    if not 0 < number <= len(lines.starts):
        return None
    line = lines.line(number)
    within = _index(line, column - 1, kind) if column else len(line.rstrip("\n"))
    return None if within is None else lines.starts[number - 1] + within


def _index(text: str, count: int, kind: str) -> int | None:
    """Where `count` columns end. Of an unknown kind they may be bytes, so only ASCII is sure."""
    if kind == "utf16CodeUnits":
        units = text.encode("utf-16-le")
        inside = 0 <= 2 * count <= len(units)
        return len(units[: 2 * count].decode("utf-16-le", "ignore")) if inside else None
    is_sure = kind == "unicodeCodePoints" or text[:count].isascii()
    return count if is_sure and 0 <= count <= len(text) else None


def _unique_edit(path: str, text: str, first: int, last: int, new: str) -> Edit | None:
    """Whole lines, and no more of them than it takes to match in one place."""
    start, end = text.rfind("\n", 0, first) + 1, last
    if end == start or text[end - 1] != "\n":
        end = text.find("\n", end) + 1 or len(text)
    for _ in range(_MOST_CONTEXT):
        if end - start + len(new) > _LONGEST_EDIT:
            break
        old = text[start:end]
        if old == text or (old.strip() and text.find(old) == text.rfind(old)):
            return {"file_path": path, "old": old, "new": text[start:first] + new + text[last:end]}
        start = text.rfind("\n", 0, max(start - 1, 0)) + 1
        end = text.find("\n", end) + 1 or len(text)
    return None
