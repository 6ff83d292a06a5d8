"""Accepts items into commits, a branch, a pull request or an issue."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from byway.actions.committing.attempt import Attempt
from byway.core import lifecycle, shown
from byway.core.errors import BywayError, NeedsConfirmation
from byway.core.record import Destination, Execution, Suggestion
from byway.core.secrets import redact
from byway.core.text import printable
from byway.inbox import binding, claims, ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import issue, pull_request
from byway.inbox.publishing.commits import Committer
from byway.inbox.publishing.outgoing import Outgoing, open_items
from byway.inbox.publishing.proposal import desk_for, propose
from byway.inbox.review import respond
from byway.inbox.running import recovery
from byway.inbox.running.execute import NOT_CONFIRMED, Approval
from byway.inbox.running.runs import OnOutput, Run, Stopped


class Unapproved(NeedsConfirmation):
    """`outgoing` has to be shown, and confirmed."""

    def __init__(self, out: Outgoing) -> None:
        remedy = "Preview it, then confirm" + " with that preview's digest" * out.sends_private
        super().__init__(printable(" ".join([out.summary, *out.warnings]), code=True), f"{remedy}.")
        self.outgoing = out


def publish(
    desk: Desk,
    references: Sequence[str],
    to: Destination,
    approval: Approval = NOT_CONFIRMED,
    *,
    branch: str = "",
    there: bool = False,
    notes: str = "",
    on_output: OnOutput = None,
) -> list[Suggestion]:
    """If a hook, the check, git or gh fails, edits return as `failed`.

    A new branch is made whole or not at all. On the current branch, each commit stands alone.
    """
    desk = desk_for(desk, references, to, there)
    identifiers = [record["suggestion_id"] for record in open_items(desk, references)]
    with contextlib.ExitStack() as stack:
        for number, identifier in enumerate(sorted(identifiers)):
            takes_turn = to == "commit" and not number
            stack.enter_context(recovery.claim(desk, identifier, edits_files=takes_turn))
        out = propose(desk, identifiers, to, branch)
        out.require_digest(desk, approval.expect)
        if not out.is_confirmed(approval):
            raise Unapproved(out)
        if to == "issue":
            return [issue.send(desk, out, notes)]
        if to == "commit" and out.records[1:]:
            _in_turn(desk, out, notes, on_output)
        else:
            _run(desk, out, notes, on_output)
    return [lookup.detailed(desk, lookup.find(desk, identifier)) for identifier in identifiers]


def _in_turn(desk: Desk, out: Outgoing, notes: str, on_output: OnOutput) -> None:
    """Each is planned again, on the files as the one before left them. A failure ends the row."""
    for seen in out.records:
        one = propose(desk, [seen["suggestion_id"]], "commit")
        binding.require(desk, one.records[0], shown.digest(seen))
        _run(desk, one, notes, on_output)
        if lookup.find(desk, seen["suggestion_id"])["status"] != "completed":
            return


def _run(desk: Desk, out: Outgoing, notes: str, on_output: OnOutput) -> None:
    identifiers = [record["suggestion_id"] for record in out.records]
    runs = [Run(desk, identifier, on_output) for identifier in identifiers]
    committer = Committer(desk, out, runs)
    with contextlib.suppress(Stopped), contextlib.ExitStack() as stack:
        edit = None
        if out.to == "commit":
            edit = stack.enter_context(recovery.marked(desk, identifiers[0], "apply", out.plans[0]))
        markers = [stack.enter_context(recovery.marked(desk, i, "commit")) for i in identifiers]
        attempt = Attempt(desk.project.root, out.branch, markers[-1])
        with desk.transaction():
            for seen, run in zip(out.records, runs, strict=True):
                _begin(desk, out, seen, run, notes)
        with contextlib.ExitStack() as live:
            for run in runs:
                live.enter_context(run.kept())
            results = _results(desk, out, committer, attempt, edit)
        with desk.transaction():
            for run, result in zip(runs, results, strict=True):
                run.finish(result)


def _begin(desk: Desk, out: Outgoing, seen: Suggestion, run: Run, notes: str) -> None:
    record, checkout = lookup.find(desk, seen["suggestion_id"]), claims.here(desk)
    binding.require(desk, record, shown.digest(seen))
    if record["status"] in lifecycle.UNDECIDED or notes.strip():
        respond.respond(desk, record, "accepted", notes)
    if record["status"] in lifecycle.UNDECIDED:
        ledger.move(desk, record, "accepted", "accept", notes=notes.strip(), checkout=checkout)
    run.begin(record, digest=out.digest, checkout=checkout)
    record["execution"]["published"] = out.published
    desk.store.save(record)


def _results(
    desk: Desk, out: Outgoing, committer: Committer, attempt: Attempt, edit: Path | None
) -> list[Execution]:
    try:
        results = [committer.here(attempt, edit)] if edit else committer.apart(attempt)
        if out.to == "pull-request":
            url = pull_request.send(desk, out, results[-1]["published"]["commit"])
            for result in results:
                result["published"].update({"url": url, "pushed": True})
    except BywayError as error:
        failed: Execution = {"result": "failed", "error": redact(committer.give_up(error))}
        return [failed] * len(out.records)
    return results
