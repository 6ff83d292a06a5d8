"""What accepting an item would do, worked out without doing it."""

import json
import shlex
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from byway.actions.errors import AlreadyApplied, MissingFile
from byway.actions.plan import Plan
from byway.actions.planning import plan_change
from byway.core import items, lifecycle, runs
from byway.core import shown as as_shown
from byway.core.blobs import short_hash
from byway.core.errors import ContentChanged, Refused
from byway.core.record import Suggestion
from byway.core.text import first_few, plural
from byway.inbox import binding, claims, lookup
from byway.inbox.desk import Desk
from byway.inbox.staleness.lineage import Lineage
from byway.inbox.staleness.origin import Origins
from byway.project import launch
from byway.project.options.execution import AGENT_COMMAND, WORKFLOW_COMMAND
from byway.project.settings import LOCAL_FILE

_EFFECT_LENGTH = 8
_LINES_AT_A_GLANCE = 10
_CHARACTERS_AT_A_GLANCE = 500


class EffectReport(TypedDict):
    """What accepting would do in one worktree. Pass `digest` back to approve exactly this."""

    effect: items.Effect
    worktree: str | None
    digest: str
    diff: str | None
    command: str | None
    undoable: bool
    warnings: list[str]
    problem: str | None


class PreviewReport(EffectReport):
    """`there` is the same for the worktree where the item was filed, if that is another."""

    there: EffectReport | None


@dataclass
class Preview:
    """`warnings` are what a person must confirm. A `problem` means that it cannot run now.

    `origin` says where the item was filed, if not here, and `there` is its preview in that place.
    """

    record: Suggestion
    effect: items.Effect
    plan: Plan | None = None
    command: str | list[str] | None = None
    warnings: list[str] = field(default_factory=list)
    problem: Refused | None = None
    root: Path | None = None
    origin: str = ""
    there: "Preview | None" = None

    @property
    def differs_there(self) -> bool:
        """Whether to show that too: it would write other lines, or runs only there."""
        if self.there is None or self.there.problem:
            return False
        return _gist(self) != _gist(self.there)

    @property
    def runs(self) -> bool:
        return self.effect in ("files", "command", "launch")

    @property
    def command_text(self) -> str | None:
        return shlex.join(self.command) if isinstance(self.command, list) else self.command

    @property
    def digest(self) -> str:
        """The item's digest, followed by that of what it would run or write."""
        effect = [self.command_text or "", self.plan.digest() if self.plan else ""]
        return as_shown.digest(self.record) + short_hash(json.dumps(effect), _EFFECT_LENGTH)

    def require_digest(self, desk: Desk, expected: str | None) -> None:
        if expected is None:
            return
        if not _was_only_accepted(desk, self.record, expected):
            binding.require(desk, self.record, expected)
        if expected.strip().lower()[as_shown.LENGTH :] != self.digest[as_shown.LENGTH :]:
            identifier = self.record["suggestion_id"]
            raise ContentChanged(
                f"The files or the command of {identifier} changed since it was shown, "
                "so nothing was done.",
                f"Look at it again with `byway show {identifier}`.",
            )

    def report(self) -> PreviewReport:
        return {**self.effects(), "there": self.there.effects() if self.there else None}

    def effects(self) -> EffectReport:
        return {
            "effect": self.effect,
            "worktree": str(self.root) if self.root else None,
            "digest": self.digest,
            "diff": self.plan.diff() if self.plan else None,
            "command": self.command_text,
            "undoable": self.effect == "files",
            "warnings": self.warnings,
            "problem": str(self.problem) if self.problem else None,
        }


def _gist(shown: Preview) -> object:
    lines = shown.plan.diff().split("\n") if shown.plan else []
    return [line for line in lines if line[:1] in ("+", "-")], shown.command, shown.warnings


def preview(desk: Desk, record: Suggestion) -> Preview:
    shown, origins = _preview(desk, record), Origins(desk)
    shown.origin = origins.label(record)
    if shown.runs and shown.origin and desk.has_checkout:
        if root := origins.other_worktree(record):
            shown.there = _preview(desk.in_worktree(root), record)
        if shown.effect == "files" and not shown.plan:
            shown.problem = _misfit(desk, shown, origins) or shown.problem
    return shown


def _misfit(desk: Desk, shown: Preview, origins: Origins) -> Refused | None:
    """What is missing from these files is no fault of an edit that was written for others."""
    record, identifier = shown.record, shown.record["suggestion_id"]
    if isinstance(shown.problem, AlreadyApplied):
        return None
    if shown.there and shown.there.plan:
        verb = "accept" if record["status"] in lifecycle.UNDECIDED else "execute"
        return Refused(
            f"This edit fits only where it was filed, {shown.origin}.",
            f"Apply it there with `byway {verb} {identifier} --there`.",
        )
    if shown.there and shown.there.problem:
        cause = f"This edit fits neither here nor where it was filed, {shown.origin}."
        return Refused(f"{cause} There: {shown.there.problem.cause}", shown.there.problem.remedy)
    lineage = Lineage(desk.project, origins.checkouts[desk.project.root])
    counts = (
        lineage.absence_counts if isinstance(shown.problem, MissingFile) else lineage.speaks_for
    )
    if origins.worktree(record) or counts(record):
        return None
    return Refused(
        f"This edit was written for other files than these: it was filed {shown.origin}.",
        "No worktree has that checked out. Check it out or merge it, then accept the edit.",
    )


def _preview(desk: Desk, record: Suggestion) -> Preview:
    action = record["action"]
    shown = Preview(record, items.effect(action))
    if not desk.has_checkout:
        shown.command = action["command"] if shown.effect == "command" else None
        return shown
    shown.root = desk.project.root
    if shown.effect == "files":
        _plan(desk, shown)
    elif shown.effect == "command":
        shown.command = action["command"]
    elif shown.effect == "launch":
        shown.command = _launch_command(desk, record)
        shown.effect = "launch" if shown.command else "handoff"
    if shown.command:
        shown.warnings.append("This runs a command, which cannot be undone.")
    if shown.effect == "command":
        shown.warnings += _easily_missed(action["command"])
    if shown.runs and (unmet := lookup.unmet_prerequisites(desk, record)):
        shown.problem = Refused(
            f"{record['suggestion_id']} waits for its prerequisites: {', '.join(unmet)}.",
            "Complete those first. `byway accept --no-run` records the decision meanwhile.",
        )
    return shown


def _was_only_accepted(desk: Desk, record: Suggestion, digest: str) -> bool:
    """The digest with which an item was accepted still serves to run it."""
    if record["status"] != "accepted":
        return False
    changes = [entry["details"] for entry in binding.changes_since(desk, record, digest)]
    return len(changes) == 1 and changes[0].get("from") in lifecycle.UNDECIDED


def unseen_edit(desk: Desk, reference: str) -> Preview | None:
    """An edit that needs no confirmation, but was accepted in front of other files than these."""
    record = lookup.find(desk, reference)
    if record["status"] != "accepted" or not claims.was_accepted_elsewhere(desk, record):
        return None
    shown = preview(desk, record)
    return shown if shown.plan and not (shown.warnings or shown.problem) else None


def _plan(desk: Desk, shown: Preview) -> None:
    project, record = desk.project, shown.record
    try:
        shown.plan = plan_change(record["action"], project.root, items.as_filed(record))
    except Refused as problem:
        shown.problem = problem
        return
    shown.warnings += edit_warnings(desk, shown.record, shown.plan)


def edit_warnings(desk: Desk, record: Suggestion, plan: Plan) -> Iterator[str]:
    if (build := runs.build_of(record)) and (rest := build["left_on_branch"]):
        yield f"This is only a part of the build. It lacks {first_few(rest)}."
    # BYWAY_STORE can put Byway's own settings anywhere in the project.
    if settings := plan.sensitive(desk.project.store_folder / LOCAL_FILE):
        yield f"This changes settings that run code: {', '.join(settings)}."
    if words := plan.disguised_words():
        spelled = first_few([f"{word} ({ascii(word)[1:-1]})" for word in words])
        yield f"It has letters that can pass for others: {spelled}."


def _easily_missed(command: str) -> Iterator[str]:
    lines = command.count("\n") + 1
    if lines > _LINES_AT_A_GLANCE or len(command) > _CHARACTERS_AT_A_GLANCE:
        size = f"{plural(len(command), 'character')} on {plural(lines, 'line')}"
        yield f"It has {size}: read it from its start."
    unusual = [char for char in dict.fromkeys(command) if not char.isascii()]
    if names := [unicodedata.name(char, ascii(char)).lower() for char in unusual]:
        yield f"It has characters that can pass for others: {first_few(names)}."


def _launch_command(desk: Desk, record: Suggestion) -> list[str] | None:
    """The configured command, with the item's text only ever as whole arguments."""
    action = record["action"]
    starts_agent = action["type"] == "spawn-agent"
    option = AGENT_COMMAND if starts_agent else WORKFLOW_COMMAND
    main = "{prompt}" if starts_agent else "{workflow}"
    # A shortlist item is built by `byway do`, in a worktree of its own.
    if "atom" in record["metadata"] or not (words := launch.configured(desk.project, option, main)):
        return None
    values = {
        "{prompt}": _prompt(record),
        "{id}": record["suggestion_id"],
        "{agent}": action.get("agent", "").lstrip("-"),
        "{workflow}": action.get("workflow", "").lstrip("-"),
    }
    return [values.get(word, word) for word in words]


def _prompt(record: Suggestion) -> str:
    action = record["action"]
    lines = [f"Task: {record['title']}", "", record["description"]]
    if "agent" in action:
        lines += ["", f"Work as: {action['agent']}"]
    if paths := items.files(record):
        lines += ["", f"Files: {', '.join(paths)}"]
    if list(action.get("task_template", {})) == ["brief"]:
        lines += ["", str(action["task_template"]["brief"])]
    elif "task_template" in action:
        lines += ["", f"Details: {json.dumps(action['task_template'], ensure_ascii=False)}"]
    return "\n".join(lines)
