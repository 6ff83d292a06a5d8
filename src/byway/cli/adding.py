"""From `add`'s flags or JSON to a filing, and its reply in words. It loads without click."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from byway.cli.invocation import emit_json, note
from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.core.text import one_line
from byway.inbox.desk import Desk
from byway.inbox.filing import submit
from byway.project.files import MEGABYTE, read_stream, read_text
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.core.record import Filed

INPUT_LIMIT = 64 * MEGABYTE

# Each flag, the field that it sets, and its help.
FLAGS = {
    "title": ("title", "5 to 100 characters."),
    "description": ("description", "What and why, in 10 to 1,000 characters."),
    "type": ("type", "A category, such as security, testing or refactor."),
    "why": ("rationale.why", "The case for it."),
    "confidence": ("impact.confidence", "From 0 to 1."),
    "risk": ("impact.risk_level", "low, medium, high or critical."),
    "complexity": ("effort.complexity", "trivial, simple, moderate, complex or very-complex."),
    "command": ("action.command", "A command to run when it is accepted."),
}
OTHER_FLAGS = ("old", "new", "patch", "key", "what_changed", "revises")
_VERBS = {
    "created": "Filed",
    "revised": "Revised",
    "repeat": "Already filed as",
    "suppressed": "Declined before as",
    "spooled": "Spooled",
}


def add(desk: Desk, source: str | None, flags: dict[str, Any], *, as_json: bool) -> None:
    draft = fields_from(desk.project, flags)
    if flags["key"] is not None:
        draft["snooze_key"] = flags["key"]
    if flags["what_changed"] is not None:
        draft["metadata"] = {"what_changed": flags["what_changed"]}
    if draft and source:
        raise InvalidInput("Both JSON and flags were given.", "Describe the item one way.")
    drafts, is_batch = ([draft], False) if draft else _read_drafts(source)
    if flags["revises"] is not None:
        drafts = [d | {"revises": flags["revises"]} if isinstance(d, dict) else d for d in drafts]
    print_filed(submit.file(desk, drafts), as_json=as_json, is_batch=is_batch)


def _read_drafts(source: str | None) -> tuple[list[Any], bool]:
    values = []
    if source or not sys.stdin.isatty():
        name = "The input" if source in (None, "-") else str(source)
        values = jsontext.load_all(read_input(source or "-"), name)
    if not values:
        raise InvalidInput(
            "There is nothing to file.",
            "Give --title and --description, or JSON in a file or pipe.",
        )
    drafts = [
        draft for value in values for draft in (value if isinstance(value, list) else [value])
    ]
    return drafts, len(values) > 1 or isinstance(values[0], list)


def fields_from(project: Project, flags: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for flag, (path, _) in FLAGS.items():
        if flags[flag] is not None:
            section, _, name = path.rpartition(".")
            (fields.setdefault(section, {}) if section else fields)[name] = flags[flag]
    paths = [typed_path(project, path) for path in flags["files"]]
    if paths:
        fields["context"] = {"related_files": paths}
    if (flags["old"] is None) != (flags["new"] is None):
        raise InvalidInput("--old and --new go together.", "Give both. --new may be empty.")
    if flags["old"] is not None:
        action = fields.setdefault("action", {})
        action["edits"] = [{"old": flags["old"], "new": flags["new"]}]
        if paths:
            action["file_path"] = paths[0]
    if flags["patch"] is not None:
        fields.setdefault("action", {})["patch"] = read_input(flags["patch"])
    return fields


def typed_path(project: Project, path: str) -> str:
    """It is in the working folder, unless the root has it too: filing then decides."""
    return path if os.path.lexists(project.root / path) else os.path.abspath(path)


def read_input(source: str, limit: int = INPUT_LIMIT) -> str:
    if source == "-":
        return read_stream(sys.stdin.buffer, "Standard input", limit)
    return read_text(Path(source), limit)


def print_filed(filed: list[Filed], *, as_json: bool, is_batch: bool = False) -> None:
    if as_json:
        emit_json(filed if is_batch else filed[0])
        return
    if filed:
        print(*(line for record in filed for line in _reply(record)), sep="\n", flush=True)
    if any(record["outcome"] == "spooled" for record in filed):
        note("The store is busy or out of reach. This is saved, and moves in with a later command.")


def _reply(record: Filed) -> Iterator[str]:
    verb, title = _VERBS[record["outcome"]], one_line(record["title"])
    yield f"{verb} {record['suggestion_id']} ({record['priority']})  {title}"
    response = record.get("user_response", {})
    if said := response.get("answer") or response.get("notes"):
        label = "Answer" if "answer" in response else record["status"].capitalize()
        yield f"  {label}: {one_line(said)}"
    if request := record["metadata"].get("revision_request"):
        yield f"  Waits for a revision, filed with --revises: {one_line(request['text'])}"
    if stale := record["metadata"].get("stale"):
        yield f"  Warning: {one_line(stale)}"
    for other in record["similar"]:
        reason = f": {other['reason']}" if other["reason"] else ""
        about = f"{other['suggestion_id']}, {other['title']} ({other['status']}{reason})"
        yield f"  Similar: {one_line(about)}"
