"""What an item's last version changed, in the words of its card."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from byway.core.record import Suggestion

_LABELS = {
    "risk_level": "Risk",
    "breaking_change": "Breaking",
    "time_estimate": "Takes",
    "related_files": "Where",
    "prerequisites": "Waits for",
    "assumption": "Assuming",
    "risks_of_inaction": "If ignored",
    "alternatives": "Other ways",
    "task_template": "Task",
}
_PROSE = ("Description", "Why")
_OF_THE_EDIT = ("file_path", "edits", "patch", "content")
_SIGNS = {"+": "adds   ", "-": "removes", " ": "keeps  "}
_HEADER = re.compile(r"(?m)^--- (?:a/)?(.*)\n\+\+\+ (?:b/)?(.*)\n(?=@@)")
_WORD = re.compile(r"[\w.-]{1,20}")


class Difference(NamedTuple):
    """Each line starts with `-`, `+` or a space. The heading alone tells of a change of a word."""

    heading: str
    lines: list[str]


def since_last_version(record: Suggestion) -> list[Difference]:
    """The record must have its audit trail."""
    was = _replaced(record)
    before, after = _fields(was), _fields({name: record.get(name) for name in was})
    found = []
    for label in after | before:
        old, new = before.get(label, []), after.get(label, [])
        if old == new:
            continue
        if all(_WORD.fullmatch("\n".join(side)) for side in (old, new) if side):
            found.append(
                Difference(f"{label}: {''.join(old) or 'none'} → {''.join(new) or 'none'}", [])
            )
        else:
            diff = list(difflib.unified_diff(old, new, n=2, lineterm=""))[3:]
            found.append(Difference(label, [" …" if line[0] == "@" else line for line in diff]))
    return found


def _replaced(record: Suggestion) -> dict[str, Any]:
    revised = [entry for entry in record.get("audit_trail", ()) if entry["action"] == "revised"]
    if not (revised and isinstance(was := revised[-1]["details"].get("was"), dict)):
        return {}
    if "build" not in revised[-1]["details"]:
        return was
    # Beside a note, all of a build's change is new, and the card shows that already.
    old = was.get("action")
    return {"action": old} if isinstance(old, dict) and "patch" in old else {}


def _fields(content: Mapping[str, Any]) -> dict[str, list[str]]:
    """The lines under each label. An imported history may hold any shape."""
    fields: dict[str, list[str]] = {}
    for group, value in content.items():
        parts = dict(value) if isinstance(value, Mapping) else {group: value}
        if group == "action":
            fields["Edit"] = list(_edit({name: parts.pop(name, None) for name in _OF_THE_EDIT}))
            parts["action"] = parts.pop("type", None)
        for name, part in parts.items():
            label = _LABELS.get(name) or _label(name)
            if label in _PROSE and isinstance(part, str):
                part = re.split(r"(?<=[.!?]) +", part)  # so that one new word repeats one sentence
            fields.setdefault(label, []).extend(_lines(part))
    return fields


def _edit(action: dict[str, Any]) -> Iterator[str]:
    """A diff of two diffs is unreadable, and their hashes and line numbers always differ."""
    yield from (f"in {path}" for path in _lines(action["file_path"]))
    for edit in action["edits"] if isinstance(action["edits"], list) else ():
        if isinstance(edit, Mapping):
            yield from (f"in {path}" for path in _lines(edit.get("file_path")))
            yield from _signed("-", edit.get("old"))
            yield from _signed("+", edit.get("new"))
    yield from _signed("+", action["content"])
    for line in _lines(_HEADER.sub(_place, str(action["patch"] or ""))):
        if line[:1] in _SIGNS:
            yield f"{_SIGNS[line[0]]} {line[1:]}"
        elif not line.startswith(("diff --git ", "index ", "@@")):
            yield line


def _place(header: re.Match[str]) -> str:
    old, new = header.groups()
    return f"in {new}\n" if old == new else f"from {old} to {new}\n"


def _signed(sign: str, text: Any) -> Iterator[str]:
    return (f"{_SIGNS[sign]} {line}" for line in _lines(text))


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name in sorted(value):  # the order in which an author gives fields is no change
            lead = "" if name == "description" else f"{_label(name)}: "
            yield from (lead + line for line in _lines(value[name]))
    elif isinstance(value, list):
        for part in value:
            yield from _lines(part)
    elif isinstance(value, bool):
        yield "yes" if value else "no"
    elif value not in (None, ""):
        yield from str(value).removesuffix("\n").split("\n")
