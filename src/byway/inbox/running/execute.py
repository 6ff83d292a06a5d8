"""Accepts items, carries out their actions, and undoes them."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from byway.actions import commands, journal
from byway.actions.apply import apply
from byway.actions.plan import Plan
from byway.actions.presence import plan_undo_if_present
from byway.core import actors, items, lifecycle
from byway.core import shown as as_shown
from byway.core.errors import InvalidInput, NeedsConfirmation, Refused
from byway.core.record import Execution, Suggestion
from byway.core.text import printable
from byway.inbox import binding, claims, ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing, respond
from byway.inbox.running import recovery
from byway.inbox.running.preview import Preview, preview
from byway.inbox.running.runs import OnOutput, Run, Stopped
from byway.inbox.staleness.origin import desk_there
from byway.project.options.execution import MAX_OUTPUT, TIMEOUT, VERIFY


class Approval(NamedTuple):
    """`confirmed`: the warnings were seen. `expect`: the digest of the preview that was shown."""

    confirmed: bool = False
    expect: str | None = None


NOT_CONFIRMED = Approval()


def accept(
    desk: Desk,
    reference: str,
    approval: Approval = NOT_CONFIRMED,
    *,
    notes: str = "",
    run: bool = True,
    there: bool = False,
    on_output: OnOutput = None,
) -> Suggestion:
    """A person's accept runs a concrete action at once. A run that fails returns as `failed`.

    It runs in this worktree or, with `there`, in the one where the item was filed.
    """
    if there and not run:
        raise InvalidInput(
            "An acceptance that runs nothing has no worktree to choose.",
            "Accept it without --there, and later run `byway execute ID --there`.",
        )
    desk = desk_to_run(desk, reference, there)
    record = listing.current(desk, reference, close=False)
    actors.require_acceptor(desk.actor, record)
    binding.require(desk, record, approval.expect)
    if record["status"] not in lifecycle.UNDECIDED:
        raise lifecycle.refusal(record, "accept")
    checkout = claims.here(desk)

    def decide(current: Suggestion) -> None:
        if current["status"] not in lifecycle.UNDECIDED:
            raise lifecycle.refusal(current, "accept")
        respond.respond(desk, current, "accepted", notes)
        ledger.move(desk, current, "accepted", "accept", notes=notes.strip(), checkout=checkout)

    if run and desk.has_checkout and desk.actor.is_person and _would_run(desk, record):
        return _run(desk, record, approval, on_output, decide)
    with respond.changing(desk, record["suggestion_id"], approval.expect) as record:
        if approval.expect not in (None, as_shown.digest(record)):
            preview(desk, record).require_digest(desk, approval.expect)
        if items.is_question(record):
            respond.record_answer(desk, record, _assumption(record), notes)
        else:
            decide(record)
    listing.mark_holders(desk, [record := lookup.detailed(desk, record)])
    return record


def desk_to_run(desk: Desk, reference: str, there: bool) -> Desk:
    if there and _would_run(desk, record := lookup.find(desk, reference)):
        return desk_there(desk, record)
    return desk


def _would_run(desk: Desk, record: Suggestion) -> bool:
    effect = items.effect(record["action"])
    return preview(desk, record).runs if effect == "launch" else effect in ("files", "command")


def _assumption(question: Suggestion) -> str:
    if "assumption" not in question["action"]:
        identifier = question["suggestion_id"]
        raise Refused(
            f"{identifier} is a question with no assumption to agree with.",
            f"Answer it with `byway answer {identifier} TEXT`.",
        )
    return question["action"]["assumption"]


def execute(
    desk: Desk,
    reference: str,
    approval: Approval = NOT_CONFIRMED,
    on_output: OnOutput = None,
    *,
    there: bool = False,
) -> Suggestion:
    """Run an accepted item, or retry one that failed."""
    desk = desk_to_run(desk, reference, there)
    record = listing.current(desk, reference, close=False)
    actors.require_executor(desk.actor, record)
    if record["status"] not in ("accepted", "failed"):
        binding.require(desk, record, approval.expect)
        raise lifecycle.refusal(record, "execute")
    if not _would_run(desk, record):
        identifier = record["suggestion_id"]
        raise Refused(
            f"{identifier} holds nothing for Byway to run.",
            f"When the work is finished, close it with `byway done {identifier}`.",
        )
    return _run(desk, record, approval, on_output, lambda current: None)


def _run(
    desk: Desk,
    record: Suggestion,
    approval: Approval,
    on_output: OnOutput,
    decide: Callable[[Suggestion], None],
) -> Suggestion:
    edits_files = items.effect(record["action"]) == "files"
    with recovery.claim(desk, record["suggestion_id"], edits_files=edits_files):
        current = lookup.find(desk, record["suggestion_id"])
        if current["status"] != record["status"]:
            binding.require(desk, current, approval.expect)
            raise lifecycle.refusal(current, "run")
        shown = preview(desk, current)
        _check(desk, shown, approval)
        return carry_out(desk, shown, decide, on_output)


def _check(desk: Desk, shown: Preview, approval: Approval) -> None:
    shown.require_digest(desk, approval.expect)
    if shown.problem:
        raise shown.problem
    if shown.effect == "launch":
        actors.require_person(desk.actor, "start an agent or a workflow")
    if shown.warnings and not approval.confirmed:
        command = f"\n  {shown.command_text}" if shown.command else ""
        cause = printable(" ".join(shown.warnings) + command, code=True)
        raise NeedsConfirmation(cause, "Check it, then confirm with --yes.")


def carry_out(
    desk: Desk, shown: Preview, decide: Callable[[Suggestion], None], on_output: OnOutput = None
) -> Suggestion:
    """Run what was previewed. The caller holds the item's claim and has checked the approval."""
    identifier = shown.record["suggestion_id"]
    run = Run(desk, identifier, on_output)
    runner = _Runner(desk, run.hear)
    kind: recovery.Kind = "apply" if shown.plan else "command"
    with contextlib.suppress(Stopped), recovery.marked(desk, identifier, kind, shown.plan):
        with desk.transaction():  # housekeeping can wait until the result is stored
            record = lookup.find(desk, identifier)
            binding.require(desk, record, shown.digest)  # another checkout may have got there first
            decide(record)
            run.begin(record, digest=shown.digest, checkout=claims.here(desk))
        with run.kept():
            result = runner.edit(shown.plan) if shown.plan else runner.command(shown.command or "")
        return run.finish(result)
    return lookup.detailed(desk, lookup.find(desk, identifier))


class _Runner:
    """Reads its settings first, so that a broken one stops the run before it starts."""

    def __init__(self, desk: Desk, on_output: OnOutput) -> None:
        self._desk = desk
        self._on_output = on_output
        self._verify = desk.project.settings.get(VERIFY).strip()
        self._timeout = desk.project.settings.get(TIMEOUT)
        self._max_output = desk.project.settings.get(MAX_OUTPUT)

    def command(self, command: str | list[str], name: str = "The command") -> Execution:
        ran = commands.run(
            command,
            self._desk.project.root,
            timeout=self._timeout,
            max_output=self._max_output,
            on_output=self._on_output,
        )
        result: Execution = {"result": "success"}
        if ran.timed_out:
            result["error"] = f"{name} timed out after {self._timeout:g} seconds."
        elif ran.exit_code:
            result["error"] = f"{name} exited with status {ran.exit_code}."
        if "error" in result:
            result["result"] = "failed"
        return result

    def edit(self, plan: Plan) -> Execution:
        try:
            apply(plan)
        except Refused as refusal:
            return {"result": "failed", "error": str(refusal)}
        result: Execution = {"result": "success"}
        if self._verify:
            result = self.command(self._verify, f"The check `{self._verify}`")
        if "error" in result:
            stuck = recovery.restore(self._desk, plan)
            outcome = (
                f"Could not restore {', '.join(stuck)}." if stuck else "The files were restored."
            )
            result["error"] += f" {outcome}"
        else:
            result["files_changed"] = plan.paths
            result["artifacts_created"] = [c.path for c in plan.changes if c.before is None]
        return result


def undo(desk: Desk, reference: str, *, expect: str | None = None) -> Suggestion:
    """Restore the bytes from before an edit, in the worktree where it was applied."""
    record = lookup.find(desk, reference)
    identifier = record["suggestion_id"]
    actors.require_executor(desk.actor, record, "undo")
    with recovery.claim(desk, identifier, edits_files=True):
        record = lookup.find(desk, identifier)
        binding.require(desk, record, expect)
        plan = _undo_plan(desk, record)
        with recovery.marked(desk, identifier, "undo", plan):
            apply(plan)
            with respond.changing(desk, identifier) as record:
                ledger.move(desk, record, "undone", "undo", worktree=str(plan.root))
    return lookup.detailed(desk, record)


def _undo_plan(desk: Desk, record: Suggestion) -> Plan:
    identifier = record["suggestion_id"]
    if not lifecycle.allows(record, "undone"):
        raise lifecycle.refusal(record, "undo")
    if not record.get("execution", {}).get("files_changed"):
        raise Refused(
            f"{identifier} cannot be undone: only edits that Byway applied can be.",
            f"Amend the answer with `byway answer {identifier} TEXT`."
            if items.is_question(record)
            else "Reverse its effects by hand.",
        )
    if not recovery.undo_journal(desk, identifier).is_file():
        raise Refused(
            f"The undo data for {identifier} is not in this checkout.",
            "Undo it where it was applied, or revert it with git.",
        )
    applied = journal.load(recovery.undo_journal(desk, identifier))
    root = applied.root if applied.root in desk.project.worktrees() else desk.project.root
    return plan_undo_if_present(applied, root if root.is_dir() else desk.project.root)
