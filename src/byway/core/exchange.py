"""What a reviewer and an author said over an item's versions, and what the last one changed."""

import difflib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from byway.core import trail
from byway.core.record import Suggestion

ASKED = "asked for a revision"
_SIGNS = {"+": "adds   ", "-": "removes", " ": "keeps  "}
_HEADER = re.compile(r"(?m)^--- (.*\n)\+\+\+ (.*\n)(?=@@)")


class Turn(NamedTuple):
    timestamp: str
    who: str
    did: str
    text: str


class Difference(NamedTuple):
    """Each line starts with `-`, `+` or a space."""

    field: str
    lines: list[str]


def turns(record: Suggestion) -> list[Turn]:
    """Oldest first. The record must have its audit trail."""
    found = []
    for entry in record.get("audit_trail", ()):
        details = entry["details"]
        if entry["action"] in ("revision_requested", "revised"):
            made = f"{'built' if 'build' in details else 'filed'} version {details.get('version')}"
            did = ASKED if entry["action"] == "revision_requested" else made
            found.append(Turn(entry["timestamp"], trail.who(entry), did, trail.remark(entry)))
    return found


def differences(record: Suggestion) -> list[Difference]:
    """From the version before this one to the item as it stands."""
    revised = [entry for entry in record.get("audit_trail", ()) if entry["action"] == "revised"]
    was = revised[-1]["details"].get("was") if revised else None
    if isinstance(was, dict) and "build" in revised[-1]["details"]:
        # Beside a note, all of the change is new, and the card shows that already.
        old = was.get("action")
        was = {"action": old} if isinstance(old, dict) and "patch" in old else None
    found = []
    for name, old in was.items() if isinstance(was, dict) else ():
        before, after = list(_lines(old)), list(_lines(record.get(name)))
        diff = list(difflib.unified_diff(before, after, n=2, lineterm=""))[3:]
        if diff:
            found.append(Difference(name, [" …" if line[0] == "@" else line for line in diff]))
    return found


def _in_words(patch: str) -> Iterator[str]:
    """A diff of two diffs is unreadable, and their hashes and line numbers always differ."""
    for line in _HEADER.sub(r"from \1to \2", patch).splitlines():
        if line[:1] in _SIGNS:
            yield f"{_SIGNS[line[0]]} {line[1:]}"
        elif not line.startswith(("diff --git ", "index ", "@@")):
            yield line


def _lines(value: Any) -> Iterator[str]:
    """Text keeps its own lines, so that a change to code reads as one."""
    if isinstance(value, Mapping):
        # The order in which an author gives fields is no change. `new` reads best after `old`.
        for name in sorted(value, key=lambda name: (name == "new", name)):
            is_patch = name == "patch" and isinstance(value[name], str)
            lines = list(_in_words(value[name]) if is_patch else _lines(value[name]))
            if len(lines) == 1:
                yield f"{name}: {lines[0]}"
            else:
                yield f"{name}:"
                yield from (f"  {line}" for line in lines)
    elif isinstance(value, list):
        for part in value:
            yield from _lines(part)
    elif isinstance(value, str):
        yield from value.split("\n")
    elif value is not None:
        yield json.dumps(value)
