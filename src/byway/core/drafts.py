"""Turns what an author sent into a valid record body, or lists everything wrong with it."""

from collections.abc import Iterator, Mapping
from typing import Any

from byway.core import jsontext, near_misses
from byway.core.clock import parse_time, stamp
from byway.core.errors import Fault
from byway.core.record import Draft, Suggestion
from byway.core.validation import conform
from byway.core.vocabulary import spelling

MAX_SIZE = 2_000_000
LONGEST_PATH = 1024
MOST_EDITS = 1000  # each one searches its whole file
_MOST_RELATED = 10_000
_FILED_DEPTH = 2 * jsontext.MAX_DEPTH  # an audit trail quotes parts of its record
SECTIONS = ("context", "action", "impact", "effort", "metadata")

_ACTION_ALIASES = {
    "fileedit": "edit-file",
    "command": "run-command",
    "clarification": "ask-question",
    "agentswitch": "spawn-agent",
}
_IMPLIED_ACTIONS = {
    "edits": "edit-file",
    "patch": "edit-file",
    "content": "create-file",
    "command": "run-command",
    "question": "ask-question",
    "workflow": "run-workflow",
    "agent": "spawn-agent",
    "file_path": "edit-file",
}
_FILE_CHANGES = ("edits", "patch", "content")
_TIMES = {
    "": ("created_at", "updated_at", "expires_at"),
    "user_response": ("responded_at", "defer_until"),
    "execution": ("started_at", "completed_at"),
    "metadata": ("shown_at",),
}


def read_draft(data: Any, *, filed: bool = False) -> tuple[dict[str, Any], list[Fault]]:
    """One that was `filed` has met the limits, and Byway's own fields may have taken it past."""
    try:
        body = _plain_copy(data, filed)
    except ValueError as error:
        return {}, [Fault("", str(error))]
    unread = _tidy(body, filed)
    body, faults = conform(body, Draft)
    faults += unread
    _settle(body, faults)
    action = body.get("action")
    if isinstance(action, dict):
        faults.extend(_action_faults(action))
    if not (faults or filed):
        faults.extend(_unused_changes(body["action"]))
        faults.extend(_path_faults(body["action"], body["context"].get("related_files", [])))
    return body, faults


def read_record(data: Any) -> tuple[dict[str, Any], list[Fault]]:
    """A whole record, decoded from an export, which this may change. Its action need not run."""
    from byway.core.strict import is_exact

    try:
        body = _shallow_object(data, _FILED_DEPTH)
    except ValueError as error:
        return {}, [Fault("", str(error))]
    _tidy(body, filed=True)
    faults: list[Fault] = []
    if not is_exact(body, Suggestion):
        body, faults = conform(jsontext.decode(jsontext.dumps(body)), Suggestion)
    _settle(body, faults)
    return body, faults


def _settle(body: dict[str, Any], faults: list[Fault]) -> None:
    """Give the action a type, and each time one spelling."""
    if isinstance(body["action"], dict) and "type" not in body["action"]:
        implied = (kind for field, kind in _IMPLIED_ACTIONS.items() if field in body["action"])
        body["action"]["type"] = next(implied, "manual")
    faults.extend(_read_times(body, {fault.field for fault in faults}))


def _shallow_object(data: Any, levels: int) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise ValueError("an item must be an object with a title and a description")
    if jsontext.too_deep(fields := dict(data), levels):
        raise ValueError(f"it is nested more than {levels} levels deep")
    return fields


def _plain_copy(data: Any, filed: bool) -> dict[str, Any]:
    try:
        text = jsontext.dumps(_shallow_object(data, _FILED_DEPTH if filed else jsontext.MAX_DEPTH))
    except TypeError as error:
        raise ValueError(f"it holds a value that is not JSON: {error}") from None
    if len(text) > MAX_SIZE and not filed:
        raise ValueError(f"it is longer than the limit of {MAX_SIZE:,} characters")
    copy: dict[str, Any] = jsontext.decode(text)
    return copy


def _tidy(body: dict[str, Any], filed: bool) -> list[Fault]:
    for section in SECTIONS:
        if body.get(section) in (None, "", []):
            body[section] = {}
    if isinstance(body.get("title"), str):
        body["title"] = " ".join(body["title"].split())
    if isinstance(body.get("description"), str):
        body["description"] = body["description"].replace("\r\n", "\n").strip()
    if isinstance(body.get("rationale"), str) and body["rationale"][:1] not in ("{", ""):
        body["rationale"] = {"why": body["rationale"]}
    unread = [] if filed else near_misses.put_right(body)
    _resolve_action_alias(body)
    return unread


def _resolve_action_alias(body: dict[str, Any]) -> None:
    action = body["action"]
    if not isinstance(action, dict):
        return
    if alias := _ACTION_ALIASES.get(spelling(str(body.get("type")))):
        # An action's name where the category belongs.
        del body["type"]
        action.setdefault("type", alias)
    if alias := _ACTION_ALIASES.get(spelling(str(action.get("type")))):
        action["type"] = alias


def _read_times(body: dict[str, Any], reported: set[str]) -> Iterator[Fault]:
    places: list[tuple[str, Any, tuple[str, ...]]]
    places = [(name, body.get(name) if name else body, fields) for name, fields in _TIMES.items()]
    if isinstance(runs := body.get("earlier_runs"), list):
        places += [(f"earlier_runs[{n}]", run, _TIMES["execution"]) for n, run in enumerate(runs)]
    for section, holder, fields in places:
        for field in fields if isinstance(holder, dict) else ():
            if field not in holder or (path := f"{section}.{field}".lstrip(".")) in reported:
                continue
            try:
                moment = parse_time(str(holder[field]))
            except (ValueError, OverflowError):
                yield Fault(path, "must be a time such as 2031-01-20T09:00:00Z")
                continue
            if holder[field][10:11] != "T" or not holder[field].endswith("Z"):
                holder[field] = stamp(moment)


def _action_faults(action: dict[str, Any]) -> Iterator[Fault]:
    if action["type"] == "run-command" and not str(action.get("command", "")).strip():
        yield Fault("action.command", "is required to run a command")
    changes = [field for field in ("edits", "patch") if action.get(field)]
    changes += ["content"] if "content" in action else []
    if len(changes) > 1:
        yield Fault("action", f"has both {' and '.join(changes)}; give the change one way")
    if action.get("file_path"):
        return
    edits = action.get("edits")
    placed = not isinstance(edits, list) or all(
        not isinstance(edit, dict) or edit.get("file_path") for edit in edits
    )
    if "content" in action or not placed or (action["type"] == "delete-file" and not changes):
        yield Fault("action.file_path", "is required to say which file changes")


def _unused_changes(action: dict[str, Any]) -> Iterator[Fault]:
    """Accepting would report success without having made them."""
    usable = {"edit-file": _FILE_CHANGES, "create-file": _FILE_CHANGES, "delete-file": ("patch",)}
    for field in (*_FILE_CHANGES, *(["command"] if action["type"] in usable else [])):
        if field in action and field not in usable.get(action["type"], ()):
            yield Fault(f"action.{field}", f"has no effect when the type is {action['type']}")


def _path_faults(action: dict[str, Any], related: list[str]) -> Iterator[Fault]:
    edits = action.get("edits", [])
    if len(edits) > MOST_EDITS:
        yield Fault("action.edits", f"has more than {MOST_EDITS:,} entries; send a patch")
    if len(related) > _MOST_RELATED:
        yield Fault("context.related_files", f"has more than {_MOST_RELATED:,} entries")
    paths = [*related, *(holder.get("file_path", "") for holder in (action, *edits))]
    if max(map(len, paths)) > LONGEST_PATH:
        yield Fault("", f"a path is longer than {LONGEST_PATH:,} characters")
