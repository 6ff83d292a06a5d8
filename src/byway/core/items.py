"""Facts that follow from a record: its author, its files, the kind of action it holds."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from byway.core import patch_paths

if TYPE_CHECKING:
    from byway.core.record import Action, Suggestion

ID_PREFIX = "sug-"
DRIFT_PREFIX = "drift-"
_ID_ALPHABET = "abcdefghjkmnpqrstuvwxyz023456789"  # no i, l, o or 1
LINE_SUFFIX = r"(?::\d+(?:[:-]\d+){0,3}|#L\d+(?:-L?\d+)?)"
#: The fields of an action that hold a concrete change. It has at most one.
CHANGE_FIELDS = ("edits", "patch", "content", "command")

# What accepting does: change files, run a command, start an agent or a workflow, take an answer,
# pass the work to an agent, or only record the decision.
Effect = Literal["files", "command", "launch", "question", "handoff", "record"]


def new_id() -> str:
    """Sixty random bits, so that clones and spools never need to agree on one."""
    return ID_PREFIX + "".join(_ID_ALPHABET[byte % 32] for byte in os.urandom(12))


def author(record: Suggestion) -> str:
    return record["metadata"].get("agent", "unknown")


def is_by(record: Suggestion, name: str) -> bool:
    """Whether `name` wrote the item, or filed it under another name."""
    names = (author(record), record["metadata"].get("filed_by", ""))
    return name.casefold() in (known.casefold() for known in names)


def effect(action: Action) -> Effect:
    match action.get("type"):
        case "edit-file" | "create-file":
            concrete = action.get("edits") or action.get("patch") or "content" in action
            return "files" if concrete else "handoff"
        case "delete-file":
            return "files" if action.get("file_path") or action.get("patch") else "handoff"
        case "run-command":
            return "command" if action.get("command") else "handoff"
        case "spawn-agent" | "run-workflow":
            return "launch"
        case "ask-question":
            return "question"
    return "record"


def is_blocking(record: Suggestion, blocking_types: Collection[str]) -> bool:
    return record["priority"] == "P0" and record["type"] in blocking_types


def is_question(record: Suggestion) -> bool:
    return record["action"].get("type") == "ask-question"


def asker(record: Suggestion) -> str:
    """The session that asked a pending question. Empty for any other item."""
    is_open = record["status"] == "pending" and is_question(record)
    return record["metadata"].get("session_id", "") if is_open else ""


def is_left_to_agent(record: Suggestion) -> bool:
    """Accepted work that holds no edit or command for Byway to carry out."""
    return record["status"] == "accepted" and effect(record["action"]) not in ("files", "command")


def awaits_revision(record: Suggestion) -> bool:
    """While a build works on the request, the item does not wait for its author."""
    return "revision_request" in record["metadata"] and record["status"] != "in-progress"


def branch(record: Suggestion) -> str:
    """Where it was filed: a commit's id if HEAD was detached, and empty if that is not known.

    A finding that has gone from there belongs to a branch that still has it.
    """
    metadata = record["metadata"]
    filed_on = metadata.get("branch") or metadata.get("anchor", {}).get("branch", "")
    found = found_on(record)
    return found[0] if filed_on and found and filed_on not in found else filed_on


def found_on(record: Suggestion) -> list[str]:
    """The branches, and the commits of detached worktrees, where its source last found it."""
    places = record["metadata"].get("found_in")
    return [name.partition(":")[0].partition("~")[0] for name in places] if places else []


def is_from_logs(record: Suggestion) -> bool:
    """A private card rests on logs or shell history, which belong to no branch.

    Logs only add weight to a finding of drift, which is in the files.
    """
    metadata = record["metadata"]
    is_mined = "finding_keys" in metadata and bool(metadata.get("private"))
    return is_mined and not metadata.get("detector", "").startswith(DRIFT_PREFIX)


def keys(record: Suggestion) -> list[str]:
    """What snoozes and mutes count by: each finding on a card, else its key, else its id."""
    own = record.get("snooze_key") or record["suggestion_id"]
    return list(record["metadata"].get("finding_keys") or [own])


def files(record: Suggestion) -> list[str]:
    """The paths that an item touches or mentions, without line numbers."""
    action = record["action"]
    named = [action["file_path"]] if "file_path" in action else []
    if "edits" in action:
        named += [edit.get("file_path", "") for edit in action["edits"]]
    if action.get("patch"):
        named += patch_paths.named_in(action["patch"])
    named += map(without_line, record["context"].get("related_files", ()))
    return list(filter(None, dict.fromkeys(named)))


def places(record: Suggestion) -> list[str]:
    """Its files, with the line numbers that it gives."""
    given = record["context"].get("related_files", ())
    with_lines = {without_line(place) for place in given}
    return [*dict.fromkeys(given), *(path for path in files(record) if path not in with_lines)]


def without_line(path: str) -> str:
    return re.sub(f"{LINE_SUFFIX}$", "", path) if path[-1:].isdigit() else path


def as_filed(record: Suggestion) -> dict[str, str]:
    """Git's id for the content of each of its files that existed when it was filed."""
    return record["metadata"].get("anchor", {}).get("files", {})


def further_evidence(record: Suggestion) -> list[str]:
    """The evidence that the description does not give already, as it is or by line number."""
    description, named = record["description"], files(record)[:1]

    def is_told(line: str) -> bool:
        place, _, message = line.partition(": ")
        path, _, number = place.partition(":")
        entry = f"- Line {number}: {message}" if number else f"- {message}"
        return line in description or (named == [path] and entry in description.split("\n"))

    return [line for line in record.get("rationale", {}).get("evidence", []) if not is_told(line)]
