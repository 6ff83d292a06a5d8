"""One hunk of a patch: its header and its lines."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_RANGES = re.compile(r"@@+ *-(\d{1,9})(?:,(\d{1,9}))? +\+(\d{1,9})(?:,(\d{1,9}))? *(?:@@+)?")


class HunkLine(NamedTuple):
    mark: str  # "+", "-" or " "
    text: str
    ending: str
    marked: bool = True


@dataclass
class Hunk:
    """`old_start` and `new_start` count from zero. They are only hints.

    `headings` name the places that hold the hunk, outermost first. A `remark` may be one too.
    """

    lines: list[HunkLine] = field(default_factory=list)
    old_start: int | None = None
    new_start: int | None = None
    headings: list[str] = field(default_factory=list)
    remark: str = ""
    old_lacks_newline: bool = False
    new_lacks_newline: bool = False
    at_end: bool = False
    outdated: bool = False  # the file has changed since the line numbers were written

    @property
    def old(self) -> list[str]:
        return [line.text for line in self.lines if line.mark != "+"]

    @property
    def new(self) -> list[str]:
        return [line.text for line in self.lines if line.mark != "-"]


def size(body: list[str]) -> tuple[int, int]:
    """How many old and new lines a hunk has."""
    marks = [line[:1] for line in body if not line.startswith("\\ ")]
    return len(marks) - marks.count("+"), len(marks) - marks.count("-")


def open_hunk(header: str) -> tuple[Hunk, tuple[int, int] | None]:
    ranges = _RANGES.match(header)
    if ranges is None:
        parts = re.fullmatch(r"@*(?:(.*) @@+(?= |$))?(.*)", header, re.DOTALL)
        remark, heading = (part.strip() for part in parts.groups("")) if parts else ("", "")
        is_named = heading.strip(".…+-, 0123456789")
        return Hunk(headings=[heading] if is_named else [], remark=remark.strip(". ")), None
    old_start, old_count, new_start, new_count = (int(n or 1) for n in ranges.groups())
    # An empty range names the line before it, a full one its own first line.
    hunk = Hunk(
        old_start=max(0, old_start - bool(old_count)),
        new_start=max(0, new_start - bool(new_count)),
        remark=header[ranges.end() :].strip(),
    )
    return hunk, (old_count, new_count)


def add_line(hunk: Hunk, line: str) -> None:
    # Other programs than git translate the words.
    if line.startswith("\\ No newline" if hunk.old_start is None else "\\ "):
        mark = hunk.lines[-1].mark if hunk.lines else ""
        hunk.old_lacks_newline |= mark in ("-", " ")
        hunk.new_lacks_newline |= mark in ("+", " ")
        return
    ending = "\r\n" if line.endswith("\r") else "\n"
    line = line.removesuffix("\r")
    if line.startswith(("+", "-", " ")):
        hunk.lines.append(HunkLine(line[0], line[1:], ending))
    else:
        hunk.lines.append(HunkLine(" ", line, ending, marked=False))
