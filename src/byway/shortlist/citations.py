"""What an idea is tied to: a file, a line of one, or an open issue."""

import posixpath
import re
from typing import NamedTuple

from byway.shortlist.envelope import Source, redact_lines
from byway.shortlist.target import Target

SHORTEST_QUOTE = 12
LINES_BEFORE, LINES_AFTER = 30, 120

_ISSUE = re.compile(r"(?:(?:issue|gh)[ :#-]*|#)?(\d{1,9})", re.I)
_PLACE = re.compile(r"(.+?)(?::L?|#L|,? lines? )(\d{1,9})(?:[-–]L?(\d{1,9}))?")
_NAMED = re.compile(r"(.+?)(?::+|#| [(§—–-])(.+)", re.S)


class Anchor(NamedTuple):
    path: str = ""
    line: int = 0
    issue: int = 0

    def __str__(self) -> str:
        if not self.path:
            return f"#{self.issue}"
        return f"{self.path}:{self.line}" if self.line else self.path


class Ungrounded(Exception):
    """An anchor names nothing that exists."""


def parse(text: str) -> Anchor:
    text = text.strip().strip("`\"'")
    if issue := _ISSUE.fullmatch(text):
        return Anchor(issue=int(issue[1]))
    place = _PLACE.fullmatch(text)
    path = posixpath.normpath((place[1] if place else text).replace("\\", "/"))
    # Line 0 exists in no file, and must not pass for "no line given".
    return Anchor(path, (int(place[2]) or -1) if place else 0)


def verify(text: str, target: Target) -> Anchor:
    """The anchor in its plain form. It is checked against the project, never against the prompt."""
    anchor = Anchor(text) if text in target.files else parse(text)
    if not anchor.path:
        if anchor.issue not in target.issues:
            raise Ungrounded(f"{anchor} is not an open issue")
        return anchor
    if anchor.path not in target.files:
        anchor = anchor._replace(path=target.scope + anchor.path)
    if anchor.path not in target.files or target.tree.real_path(anchor.path) not in target.files:
        return _named_line(text, target) or _quoted_plan_line(text, target)
    if anchor.line and not has_line(target.read(anchor.path) or "", anchor.line):
        raise Ungrounded(f"{anchor.path} has no line {max(anchor.line, 0)}")
    return anchor


def has_line(text: str, line: int) -> bool:
    return bool(text) and 1 <= line <= text.removesuffix("\n").count("\n") + 1


def _named_line(text: str, target: Target) -> Anchor | None:
    """The line that `plan.md: Step 3`, `plan.md#step-3` or `cart.py::total` names, if any."""
    named = _NAMED.fullmatch(text.strip().strip("`\"'"))
    if named is None or not (wanted := _words(named[2])).strip():
        return None
    path = parse(named[1]).path
    path = path if path in target.files else target.scope + path
    lines = (target.read(path) or "").split("\n")
    found = [number for number, line in enumerate(lines, start=1) if wanted in _words(line)]
    headings = (number for number in found if path.endswith(".md") and lines[number - 1][0] == "#")
    return Anchor(path, next(headings, found[0])) if found else None


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])


def _quoted_plan_line(quote: str, target: Target) -> Anchor:
    wanted = _bare(quote)
    for path, text in target.plans.items() if len(wanted) >= SHORTEST_QUOTE else ():
        for number, line in enumerate(text.split("\n"), start=1):
            if _bare(line) == wanted:
                return Anchor(path, number)
    raise Ungrounded(f"{quote or 'an empty anchor'} is not a file, plan line or open issue here")


def _bare(line: str) -> str:
    return line.strip().lstrip("#-*[] ").rstrip("* ")


def excerpt(anchor: Anchor, target: Target, room: int) -> Source:
    """What a judge needs to see of the anchor. In a small `room`, it starts nearer to its line."""
    if not anchor.path:
        return Source("anchor", str(anchor), target.issues[anchor.issue].text)
    text = target.read(anchor.path) or "(not a text file)"
    if not anchor.line:
        return Source("anchor", anchor.path, text, numbered=True, outlined=True)
    lines = enumerate(redact_lines(text).split("\n"), start=1)
    near = range(anchor.line - min(LINES_BEFORE, room // 300), anchor.line + LINES_AFTER + 1)
    kept = [f"{number}| {line}" for number, line in lines if number in near and line.strip()]
    return Source("anchor", str(anchor), "\n".join(kept))
