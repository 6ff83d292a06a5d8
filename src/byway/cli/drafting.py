"""The flags that describe a suggestion, shared by `add` and `modify`, and a filing's reply."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from byway.cli.context import colour, warn
from byway.core.errors import InvalidInput
from byway.core.text import one_line
from byway.project.files import MEGABYTE, read_stream, read_text
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.core.record import Filed

Command = TypeVar("Command", bound=Callable[..., Any])
INPUT_LIMIT = 64 * MEGABYTE

# Each flag, the field that it sets, and its help.
_FLAGS = {
    "title": ("title", "5 to 100 characters."),
    "description": ("description", "What and why, in 10 to 1,000 characters."),
    "type": ("type", "A category, such as security, testing or refactor."),
    "why": ("rationale.why", "The case for it."),
    "confidence": ("impact.confidence", "From 0 to 1."),
    "risk": ("impact.risk_level", "low, medium, high or critical."),
    "complexity": ("effort.complexity", "trivial, simple, moderate, complex or very-complex."),
    "command": ("action.command", "A command to run when it is accepted."),
}


def field_options(command: Command) -> Command:
    options = [click.option(f"--{flag}", help=text) for flag, (_, text) in _FLAGS.items()]
    options += [
        click.option("--file", "files", multiple=True, metavar="PATH", help="A file it concerns."),
        click.option("--old", help="Text in the file to replace. Goes with --new."),
        click.option("--new", help="What to put in its place."),
        click.option("--patch", metavar="FILE", help="A unified diff to apply, or - for stdin."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def fields_from(project: Project, flags: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for flag, (path, _) in _FLAGS.items():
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
    """A path typed in a subfolder means the file there, unless only the root has one."""
    if os.path.lexists(project.root / path) and not os.path.lexists(path):
        return path
    return os.path.abspath(path)


def read_input(source: str, limit: int = INPUT_LIMIT) -> str:
    if source == "-":
        return read_stream(sys.stdin.buffer, "Standard input", limit)
    return read_text(Path(source), limit)


def print_filed(filed: list[Filed]) -> None:
    verbs = {"created": "Filed", "repeat": "Already filed as", "suppressed": "Declined before as"}
    for record in filed:
        verb = click.style(verbs.get(record["outcome"], "Spooled"), bold=True)
        lines = [f"{verb} {record['suggestion_id']} ({record['priority']})  "]
        lines[0] += one_line(record["title"])
        response = record.get("user_response", {})
        if said := response.get("answer") or response.get("notes"):
            label = "Answer" if "answer" in response else record["status"].capitalize()
            lines.append(f"  {label}: {one_line(said)}")
        for other in record["similar"]:
            reason = f": {other['reason']}" if other["reason"] else ""
            about = f"{other['suggestion_id']}, {other['title']} ({other['status']}{reason})"
            lines.append(click.style(f"  Similar: {one_line(about)}", dim=True))
        click.echo("\n".join(lines), color=colour())
    if any(record["outcome"] == "spooled" for record in filed):
        warn("The store is busy or out of reach. This is saved, and moves in with a later command.")
