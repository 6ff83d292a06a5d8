"""Reads a change in the forms that other tools use, and refuses one in a form that is unknown."""

import contextlib
import re
from typing import Any

from byway.core import search_replace
from byway.core.errors import Fault
from byway.core.items import CHANGE_FIELDS
from byway.core.record import Action
from byway.core.validation import as_list
from byway.core.vocabulary import spelling

Fields = dict[str, Any]

_SIDE = ("", "string", "str", "text", "code", "content")
# Each field's other names, without case or separators.
_NAMES = {
    "old": (*(f"old{word}" for word in _SIDE), "search", "find", "original", "before"),
    "new": (*(f"new{word}" for word in _SIDE), "replace", "replacement", "updated", "after"),
    "file_path": ("filepath", "path", "file", "filename", "targetfile", "relativepath"),
    "edits": ("edit", "replacements"),
    "patch": ("diff", "unifieddiff", "patchtext"),
    "content": ("contents", "filetext", "filecontent"),
}
_OWN_NAME = {name: own for own, others in _NAMES.items() for name in (own, *others)}
# What editing tools call their operations, in a field that is also named `command`.
_OPERATIONS = ("str_replace", "create")
_PROSE = ("description", "summary", "reason", "explanation", "note", "notes", "details", "steps")
_LIKE_A_CHANGE = r"^(old|new|insert|search|replace)|(diff|patch|edit|hunk|change|code)e?s?$"
_PATCH_START = r"(?m)^\ufeff?[ \t]*(@@|\+\+\+ |diff --|\*\*\* \w+ File:)"
_BLANKS: tuple[Any, ...] = (None, "", [], {}, [""])
_KNOWN_FORMS = "send `edits` with `old` and `new`, a unified diff as `patch`, or `content`"


def gather(body: Fields) -> list[Fault]:
    """Leave the draft's change in `action`, under Byway's own names."""
    action = body["action"] = body["action"] and _without_blanks(_renamed(body["action"]))
    if action.keys().isdisjoint((*CHANGE_FIELDS, "old", "new")):
        _take_from_top_level(body, action)
    if not action:
        return []
    if "old" in action and "new" in action and "edits" not in action:
        action["edits"] = [{"old": action.pop("old"), "new": action.pop("new")}]
    if action.get("command") in _OPERATIONS and ("edits" in action or "content" in action):
        del action["command"]
    if "edits" in action:
        _read_edits(action)
    patch = action.get("patch")
    if isinstance(patch, str) and search_replace.has_blocks(patch) and "edits" not in action:
        try:
            action["edits"] = search_replace.read_blocks(patch, action.get("file_path"))
        except ValueError as error:
            return [Fault("action.patch", str(error))]
        del action["patch"]
    elif isinstance(patch, str) and not re.search(_PATCH_START, patch):
        return [Fault("action.patch", f"is in no form that Byway reads; {_KNOWN_FORMS}")]
    if "file_path" not in action and ("edits" in action or "patch" in action):
        action.update(
            {name: body[key] for key, name in _names(body) if name == "file_path" and body[key]}
        )
    return [
        Fault(f"action.{name}", f"is no form of change that Byway reads; {_KNOWN_FORMS}")
        for name in _unread(action)
    ]


def _names(fields: Fields) -> list[tuple[str, str]]:
    """Each field's name as given, and as Byway has it. Of two for one thing, one stays as it is."""
    taken = {name for name, value in fields.items() if not _is_blank(value)}
    names = []
    for given in sorted(fields, key=lambda name: _is_blank(fields[name])):
        own = _OWN_NAME.get(spelling(given), given)
        names.append((given, given if own in taken else own))
        taken.add(names[-1][1])
    return names


def _renamed(fields: Fields) -> Fields:
    names = dict(_names(fields))
    # A blank under Byway's own name gives way to a value under another.
    displaced = {own for given, own in names.items() if given != own}
    return {names[name]: value for name, value in fields.items() if name not in displaced}


def _is_blank(value: Any) -> bool:
    return value in _BLANKS


def _without_blanks(action: Fields) -> Fields:
    """Blank fields are absent, unless they are the empty side of an edit or an empty new file."""
    filled = {name: value for name, value in action.items() if not _is_blank(value)}
    if filled.get("estimated_duration_minutes") == 0:
        del filled["estimated_duration_minutes"]
    if "old" in filled or "new" in filled:
        filled |= {side: "" for side in ("old", "new") if action.get(side) == ""}
    creates = spelling(str(action.get("type"))) == spelling("create-file")
    meant = creates or set(action) == {"file_path", "content"} == {*filled, "content"}
    if action.get("content") == "" and meant and not {"edits", "patch"} & set(filled):
        filled["content"] = ""
    return filled


def _take_from_top_level(body: Fields, action: Fields) -> None:
    """Words such as `before` are common up there, so a lone side of an edit is left alone."""
    if "command" not in body and _OWN_NAME.keys().isdisjoint(map(spelling, body)):
        return
    given = {own: name for name, own in _names(body)}
    values = {own: body[name] for own, name in given.items()}
    kinds = {"edits": (list, dict), "patch": (str,), "command": (str,)}
    found = [n for n, kind in kinds.items() if values.get(n) and isinstance(values[n], kind)]
    has_file = action.get("file_path") or values.get("file_path")
    sides = [values.get(side) for side in ("old", "new")]
    if has_file and any(sides) and all(isinstance(side, str) for side in sides):
        found += ["old", "new"]
    elif has_file and not found and values.get("content"):
        found = ["content"]
        action.setdefault("file_path", has_file)
    action.update({name: body.pop(given[name]) for name in found})


def _read_edits(action: Fields) -> None:
    with contextlib.suppress(ValueError):  # Validation reports it.
        edits = [_renamed(e) if isinstance(e, dict) else e for e in as_list(action["edits"])]
        action["edits"] = [
            {name: value for name, value in edit.items() if value or name != "file_path"}
            if isinstance(edit, dict)
            else edit
            for edit in edits
            if not (isinstance(edit, dict) and all(map(_is_blank, edit.values())))
        ]
        if not action["edits"]:
            del action["edits"]


def _unread(action: Fields) -> list[str]:
    """The unknown fields that may hold the change, or more of it."""
    unknown = [
        name
        for name, value in action.items()
        if name not in Action.__annotations__ and isinstance(value, str | list | dict) and value
    ]
    if not unknown:
        return []
    kind = str(action.get("type", "edit" if "file_path" in action else ""))
    if re.search("(?i)edit|create", kind) and not any(name in action for name in CHANGE_FIELDS):
        return [name for name in unknown if name not in _PROSE]
    return [name for name in unknown if re.search(_LIKE_A_CHANGE, name.lower())]
