"""Turns a change into numbered, highlighted lines."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from byway.actions.diffing import opcodes
from byway.actions.plan import FileChange, Plan
from byway.core.record import Action
from byway.core.text import printable
from byway.web.highlight import Span, changed_spans, highlighted, lexer_for

MOST_LINES = 5000
_HUNK = re.compile(r"^@@ -(\d+)\S* \+(\d+)\S* @@\n", re.MULTILINE)
_FILE_HEADERS = ("diff --git ", "--- ", "+++ ")
_GAP = "⋯"
_WHOLE = "The whole file. Its text is not at hand here."
_KINDS = {"+": "added", "-": "removed", " ": "same"}
_HIGHLIGHTED_UP_TO = 60_000  # characters
_HIGHLIGHTING_SECONDS = 0.3


@dataclass
class Line:
    """`kind` is added, removed, same, or note: a line about the change, not of the file."""

    kind: str
    text: str
    old: int | None = None
    new: int | None = None
    html: Markup = field(default_factory=Markup)


@dataclass
class FileDiff:
    path: str
    lines: list[Line] = field(default_factory=list)
    fate: str = ""

    def count(self, kind: str) -> int:
        return sum(line.kind == kind for line in self.lines)


@dataclass
class Diff:
    """`cut` counts the lines past the limit, which are not shown."""

    files: list[FileDiff]
    cut: int = 0


def planned(plan: Plan) -> Diff:
    return _finished([_planned_file(plan, change) for change in plan.changes])


def proposed(action: Action) -> Diff:
    """From the action as filed, for when there are no files to compare it with."""
    path = action.get("file_path", "")
    if patch := action.get("patch"):
        # An author's line counts cannot be relied on, so each line is taken at face value.
        return _finished([FileDiff(path or "Patch", list(map(_patch_line, _lines(patch))))])
    if "content" in action:
        return _finished([FileDiff(path, list(_compared("", action["content"])), "new file")])
    files: dict[str, FileDiff] = {}
    for edit in action.get("edits", ()):
        name = edit.get("file_path", path)
        lines = files.setdefault(name, FileDiff(name)).lines
        lines += [Line("note", _GAP)] if lines else []
        lines += _compared(edit["old"], edit["new"])
    return _finished(list(files.values()) or [FileDiff(path, [Line("note", _WHOLE)], "deleted")])


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _patch_line(text: str) -> Line:
    if text.startswith(("--- ", "+++ ")) or text[:1] not in _KINDS:
        return Line("note", text)
    return Line(_KINDS[text[0]], text[1:])


def _compared(before: str, after: str) -> Iterator[Line]:
    old, new = _lines(before), _lines(after)
    for tag, old_from, old_to, new_from, new_to in opcodes(old, new):
        if tag != "equal":
            yield from (Line("removed", text) for text in old[old_from:old_to])
        kind = "same" if tag == "equal" else "added"
        yield from (Line(kind, text) for text in new[new_from:new_to])


def _planned_file(plan: Plan, change: FileChange) -> FileDiff:
    fate = "deleted" if change.after is None else "new file" if change.before is None else ""
    # Alone and unnamed, so that neither its name nor its lines can pass for another file's header.
    text = replace(plan, changes=[replace(change, path="")]).diff()
    head, *hunks = _HUNK.split(text)
    lines = [Line("note", row) for row in _lines(head) if not row.startswith(_FILE_HEADERS)]
    for place in range(0, len(hunks), 3):
        old, new, rows = hunks[place : place + 3]
        lines += [Line("note", _GAP)] if place else []
        lines += _numbered(rows.removesuffix("\n").split("\n"), int(old), int(new))
    return FileDiff(change.path, lines, fate)


def _numbered(rows: list[str], old: int, new: int) -> Iterator[Line]:
    for row in rows:
        if row[:1] not in _KINDS:
            yield Line("note", row)
            continue
        in_old, in_new = row[0] != "+", row[0] != "-"
        yield Line(_KINDS[row[0]], row[1:], old if in_old else None, new if in_new else None)
        old, new = old + in_old, new + in_new


def _finished(files: list[FileDiff]) -> Diff:
    """Every file stays listed, even when its lines are past the limit."""
    room, cut = MOST_LINES, 0
    small = sum(len(line.text) for file in files for line in file.lines) <= _HIGHLIGHTED_UP_TO
    deadline = time.thread_time() + _HIGHLIGHTING_SECONDS
    for file in files:
        cut += max(len(file.lines) - room, 0)
        file.lines = file.lines[:room]
        room -= len(file.lines)
        for line in file.lines:
            line.text = printable(line.text, code=True)
        _colour(file, deadline, thoroughly=small)
    return Diff(files, cut)


def _colour(file: FileDiff, deadline: float, *, thoroughly: bool) -> None:
    lexer = lexer_for(file.path) if thoroughly else None
    spans = dict(_changed_parts(file.lines)) if thoroughly else {}
    for side in ("removed", "added"):
        places = [n for n, line in enumerate(file.lines) if line.kind in (side, "same")]
        texts = [file.lines[n].text for n in places]
        coloured = highlighted(texts, lexer, [spans.get(n) for n in places], deadline)
        for n, html in zip(places, coloured, strict=True):
            file.lines[n].html = html


def _changed_parts(lines: list[Line]) -> Iterator[tuple[int, Span]]:
    """Where lines were replaced one for one, the part of each that differs."""
    shape = "".join(line.kind[0] for line in lines)
    for run in re.finditer("(r+)(a*)", shape):
        if len(run[1]) != len(run[2]):
            continue
        for pair in zip(range(*run.span(1)), range(*run.span(2)), strict=True):
            if spans := changed_spans(lines[pair[0]].text, lines[pair[1]].text):
                yield from zip(pair, spans, strict=True)
