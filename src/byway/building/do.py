"""What every door calls to have an item built, here or in the background."""

import shlex
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Literal

from byway.building import agent, branches, places, prompt
from byway.building import work as works
from byway.building.job import Job
from byway.building.work import Work
from byway.core import actors, items, lifecycle, runs, shown
from byway.core.errors import BywayError, Refused
from byway.core.record import Suggestion
from byway.inbox import binding, lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import wording
from byway.inbox.publishing.proposal import require_branch
from byway.inbox.running import recovery
from byway.inbox.running.runs import OnOutput
from byway.project import background, refs
from byway.project.options.execution import VERIFY

Outcome = Literal["brief", "dry-run", "started", "proposed", "landed", "failed", "stopped"]
_STARTS_WITHIN = 60


@dataclass
class Result:
    """`passed` is None where `verify` did not run. `reasons` say what fell short."""

    id: str
    title: str
    outcome: Outcome
    suggestion_id: str | None = None
    branch: str | None = None
    base: str | None = None
    commit: str | None = None
    passed: bool | None = None
    files: list[str] = field(default_factory=list)
    left_on_branch: list[str] = field(default_factory=list)
    summary: str | None = None
    reasons: list[str] = field(default_factory=list)
    brief: str | None = None
    agent: str | None = None
    verify: str | None = None


def build(
    desk: Desk,
    work: Work,
    *,
    land: bool = False,
    in_background: bool = False,
    expect: str | None = None,
    on_output: OnOutput = None,
) -> Result:
    if brief := work.planning_brief():
        return Result(work.id, work.title, "brief", brief=brief)
    actors.require_person(desk.actor, "have an item built")
    _require_ready(desk, work, land)
    record = work.record or works.file_atom(desk, work)
    binding.require(desk, record, expect)
    if in_background:
        return _result(work, _start(desk, record, land))
    return run(desk, work, land, shown.digest(record), on_output)


def run(
    desk: Desk, work: Work, land: bool, expect: str, on_output: OnOutput, *, waits: bool = False
) -> Result:
    """Build in this process, unless the item has changed since it had the digest `expect`."""
    assert work.record
    _delete_spent_branches(desk)
    with recovery.claim(desk, work.record["suggestion_id"], edits_files=False):
        job = Job(desk, work, work.record, on_output)
        if land and _is_built(desk, work):
            job.land(expect, waits=waits)
            return _result(work, job.record)
        job.build(expect, waits=waits)
        if land and job.has_succeeded():
            if reason := job.why_not_unseen():
                return replace(
                    _result(work, job.record), reasons=[f"{reason} Read it, then land it."]
                )
            job.land(shown.digest(job.record))
    return _result(work, job.record)


def dry_run(desk: Desk, work: Work) -> Result:
    if brief := work.planning_brief():
        return Result(work.id, work.title, "brief", brief=brief)
    _require_ready(desk, work, land=False)
    return Result(
        *(work.id, work.title, "dry-run", work.record and work.record["suggestion_id"]),
        branch=work.branch,
        base=work.start(desk.project.root) if work.detached else work.base,
        files=work.files,
        brief=prompt.write(work),
        agent=shlex.join(agent.choose(desk.project).command),
        verify=desk.project.settings.get(VERIFY).strip() or None,
    )


def start(
    desk: Desk, reference: str, expect: str | None = None, *, land: bool = False
) -> Suggestion:
    """For a door that shows cards: build in the background, and return the item."""
    work = works.find(desk, lookup.find(desk, reference)["suggestion_id"])
    result = build(desk, work, land=land, in_background=True, expect=expect)
    if result.suggestion_id is None:
        raise Refused(
            "This needs a plan or a person before it can be built.",
            f"`byway do {shlex.quote(result.id)}` prints a brief to start from.",
        )
    return lookup.detailed(desk, lookup.find(desk, result.suggestion_id))


def again_if_built(desk: Desk, record: Suggestion) -> Suggestion:
    """A change that a build made has no other author, so sending it back builds it again."""
    if not (runs.build_of(record) and desk.has_checkout and desk.actor.is_person):
        return record
    try:
        return start(desk, record["suggestion_id"], shown.digest(record))
    except BywayError as error:
        cause = f"Your comment is kept, but no build has started. {error.cause}"
        raise Refused(cause, error.remedy) from None


def _require_ready(desk: Desk, work: Work, land: bool) -> None:
    root, record = desk.project.root, work.record
    if work.atom and work.atom.status == "declined":
        raise Refused(f"{work.id} was declined.", "Set its status to proposed, or reopen its item.")
    if record and runs.building(record):
        raise Refused(
            f"{work.id} is being built already.",
            f"Follow it with `byway show {record['suggestion_id']}`, or end it with --stop.",
        )
    if record and items.is_question(record):
        raise Refused(f"{work.id} is a question.", f"Answer it: byway answer {work.id} TEXT")
    # An atom that nobody decided on comes back when it is chosen.
    is_chosen_again = work.atom and work.atom.status == "proposed"
    if record and record["status"] not in lifecycle.RESOLVABLE:
        if not (is_chosen_again and record["status"] in lifecycle.REOPENABLE):
            raise lifecycle.refusal(record, "build")
        work.record = None
    if record and (unmet := lookup.unmet_prerequisites(desk, record)):
        raise Refused(f"{work.id} waits for {', '.join(unmet)}.", "Complete those first.")
    if land and work.detached:
        require_branch(work.detached, "Or build it without --land, and accept the edit.")
    if land and _is_built(desk, work):
        return
    if reason := works.dead_anchor(root, work, work.start(root)):
        raise Refused(
            f"The anchor of {work.id} is dead on {work.base}: {reason}.",
            "Commit the file, correct the atom's anchor, or run `byway suggest` again.",
        )
    if checkout := refs.checkout_of(root, work.branch):
        raise Refused(f"{work.branch} is checked out in {checkout}.", "Switch away from it there.")
    agent.choose(desk.project)


def _is_built(desk: Desk, work: Work) -> bool:
    """Whether the branch holds a finished change that nobody has sent back or altered."""
    record, root = work.record, desk.project.root
    if record and items.awaits_revision(record):
        return False
    tries = [run["build"] for run in (runs.of(record) if record else ()) if "build" in run]
    if not (record and (tries := [build for build in tries if "agent" in build])):
        return bool(refs.tip(root, work.branch))  # made by hand, or by another tool
    if tries[-1] is not runs.build_of(record):
        return False
    return bool(refs.tip(root, work.branch) or refs.commit_at(root, tries[-1]["commit"]))


def _start(desk: Desk, record: Suggestion, land: bool) -> Suggestion:
    """Returns once the new process holds the item, so that nothing can fall between the two."""
    identifier, earlier = record["suggestion_id"], len(runs.of(record))
    arguments = [identifier, desk.actor.name, shown.digest(record), "land" if land else "build"]
    process = background.start("byway.runtime.background_build", arguments, desk.project.root)
    deadline = time.monotonic() + _STARTS_WITHIN
    if process:
        threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    while process:
        is_over = process.returncode is not None or time.monotonic() > deadline
        now = lookup.find(desk, identifier)
        if any("build" in run for run in runs.of(now)[earlier:]):
            return now
        if is_over:
            process.kill()
            binding.require(desk, now, shown.digest(record))
            break
        time.sleep(0.05)
    raise Refused("The build did not start.", f"Run `byway do {identifier}` to see why.")


def _result(work: Work, record: Suggestion) -> Result:
    run = runs.of(record)[-1]
    last = run["build"]
    ended: dict[str, Outcome] = {"failed": "failed", "cancelled": "stopped", "": "started"}
    outcome = ended.get(run.get("result", ""), "landed" if last.get("lands") else "proposed")
    made = (runs.build_of(record) or {}) if last.get("lands") else last
    reasons = [run["error"]] if "error" in run else []
    if outcome == "landed" and record["metadata"].get("private"):
        reasons.append(f"It {wording.PRIVATE} A push would send its title and its change.")
    return Result(
        *(work.id, work.title, outcome, record["suggestion_id"], last["branch"], last["base"]),
        commit=last.get("commit"),
        passed=False if outcome == "failed" else last.get("passed"),
        files=last.get("files", []),
        left_on_branch=last.get("left_on_branch", []),
        summary=made.get("summary"),
        reasons=reasons,
        agent=made.get("agent"),
        verify=last.get("verify"),
    )


def _delete_spent_branches(desk: Desk) -> None:
    """A closed item needs no branch, if that holds only the patch that the item still has."""
    places.recover(desk)
    for branch, commit, identifier in branches.of_builds(desk.project.root):
        record = desk.store.get(identifier)
        made = runs.build_of(record) if record and record["status"] not in lifecycle.OPEN else None
        if made and made["commit"] == commit and not made["left_on_branch"]:
            branches.delete(desk.project.root, branch)
