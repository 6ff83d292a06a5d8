"""One build from start to end, and landing what it made. Each is a run that holds the item."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from byway.actions.committing import scratch
from byway.actions.sensitive import SettingsFiles
from byway.building import agent, branches, change, places, prompt
from byway.building.places import Place
from byway.building.work import Work, note_provenance
from byway.core import items, runs
from byway.core.actors import Actor
from byway.core.errors import BywayError, Refused
from byway.core.record import Action, Anchor, Build, Published, Suggestion
from byway.inbox import claims, ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import merge, versions
from byway.inbox.memory import mutes
from byway.inbox.publishing import wording
from byway.inbox.review import respond
from byway.inbox.running.runs import OnOutput, Run, Stopped
from byway.inbox.staleness import anchors
from byway.project import refs
from byway.project.options.execution import VERIFY

_LOOK_EVERY = 0.5


class Job:
    """The caller holds the item's claim. Whatever goes wrong in a run is kept in the item."""

    def __init__(self, desk: Desk, work: Work, record: Suggestion, on_output: OnOutput) -> None:
        self._desk = desk
        self._work = work
        self._root = desk.project.root
        self._id = record["suggestion_id"]
        self._message = wording.message(record, with_reasons=False)
        self._signature = wording.signature(record)
        self._verify = desk.project.settings.get(VERIFY).strip()
        self._on_output = on_output
        self._checked_tree = ""
        self.record = record

    def build(self, expect: str | None, *, waits: bool) -> None:
        """One that `waits` starts only when few enough are ahead of it."""
        builder = agent.choose(self._desk.project)
        self._hold(expect, waits, {"agent": builder.name}, lambda at: self._build(at, builder))
        if self._last().get("passed"):
            note_provenance(self._desk, self._work, "do")

    def land(self, expect: str | None, *, waits: bool = False) -> None:
        self._hold(expect, waits, {"lands": True}, self._land)
        if self.record["status"] == "completed":
            branches.delete(self._root, self._work.branch)
            note_provenance(self._desk, self._work, "land")

    def has_succeeded(self) -> bool:
        build = self._last()
        return build is runs.build_of(self.record) and build.get("passed") is not False

    def why_not_unseen(self) -> str:
        """Why the change that has just been built needs a look before it lands, if it does."""
        settings = SettingsFiles(self._root)
        if any(path in settings for path in self._last()["files"]):
            return "It changes settings that run code."
        return f"It {wording.PRIVATE}" if self.record["metadata"].get("private") else ""

    def _last(self) -> Build:
        return runs.of(self.record)[-1]["build"]

    def _hold(
        self, expect: str | None, waits: bool, kind: Build, steps: Callable[[Place], None]
    ) -> None:
        desk, work = self._desk, self._work
        self._run = Run(desk, self._id, self._on_output)
        with contextlib.suppress(Stopped), places.taken(desk, self._id) as place:
            waits = waits and not place.has_turn()
            with respond.changing(desk, self._id, expect) as record:
                _reconsider(desk, record)
                build: Build = {"branch": work.branch, "base": work.base, **kind}
                if work.detached and "agent" in kind:
                    build["start"] = work.start(self._root)
                build["step"] = "waiting" if waits else "starting"
                build["action_digest"] = runs.action_digest(record)
                self._run.begin(record, build, checkout=claims.here(desk))
            try:
                with self._run.kept():
                    while waits and not place.has_turn():
                        time.sleep(_LOOK_EVERY)
                        self._run.hear("")
                    steps(place)
            except BywayError as error:
                place.error = error.cause
        self.record = lookup.detailed(desk, lookup.find(desk, self._id))

    def _build(self, place: Place, builder: agent.Agent) -> None:
        work, project, run = self._work, self._desk.project, self._run
        base = work.start(self._root)
        worktree, start = place.worktree(base), base
        if checkout := work.detached or refs.checkout_of(self._root, work.base):
            start = branches.copy_uncommitted(checkout, worktree, work.files)
        earlier = self._earlier_work()
        continues = bool(earlier) and branches.replay(worktree, earlier, base, self._signature)
        if not continues and (outdated := refs.tip(self._root, work.branch)):
            run.hear(f"The earlier work, {outdated[:12]}, no longer fits. Starting afresh.\n")
            if not earlier:  # or a later try would take it for work on this version
                branches.delete(self._root, work.branch)
        place.note(start=start, branch=work.branch, message=self._message)
        run.note({"step": "working"})
        task = prompt.write(work, continues=continues)
        summary, fault = agent.run(project, builder, task, self._id, worktree, run.hear)
        if fault:
            raise Refused(fault)
        commit = place.keep_work()
        if not commit or self._is_what_was_sent_back(commit):
            raise Refused(f"The agent changed nothing. {summary and f'It said: {summary}'}".strip())

        run.note({"step": "checking"})
        # Not where it was built: an ignored file there could make a broken commit pass.
        fresh = place.worktree(start, to_check=True)
        made = change.between(fresh, start, commit)
        result: Build = {"commit": commit, "files": made.files, "left_on_branch": made.left_out}
        result["summary"] = summary
        if self._verify:
            branches.switch(fresh, commit)
            fault = agent.verify(project, fresh, run.hear)
            result |= {"verify": self._verify, "passed": not fault}
            self._checked_tree = "" if fault else branches.tree_of(fresh, commit)
        branch = base if work.detached else work.base
        self._propose(made, result, fault, {"branch": branch, "commit": base})

    def _earlier_work(self) -> str:
        """The branch's last commit, unless the item has had other content since."""
        built = [run["build"] for run in runs.of(self.record) if "build" in run]
        if built and built[-1]["action_digest"] != runs.action_digest(self.record):
            return ""
        last = runs.build_of(self.record) or {}
        return refs.tip(self._root, self._work.branch) or (
            refs.commit_at(self._root, last["commit"]) if "commit" in last else ""
        )

    def _is_what_was_sent_back(self, commit: str) -> bool:
        last = runs.build_of(self.record)
        if not (last and items.awaits_revision(self.record)):
            return False
        return branches.tree_of(self._root, last["commit"]) == branches.tree_of(self._root, commit)

    def _propose(self, made: change.Change, result: Build, fault: str, anchor: Anchor) -> None:
        desk = self._desk.acting_as(Actor(agent.NAME))
        with respond.changing(desk, self._id) as record:
            # With no patch, accepting must not fall back on the change that this one replaces.
            action: Action = {"type": "edit-file", "patch": made.patch}
            action = action if made.patch else {"type": "edit-file"}
            if task := record["action"].get("task_template"):
                action["task_template"] = task
            result["action_digest"] = runs.action_digest({**record, "action": action})
            self._run.end(record, {"result": "success"})
            record["execution"]["build"] |= result
            if fault:
                record["execution"]["error"] = fault
            claims.end_build(desk, record, "pending", "built")
            record.pop("expires_at", None)
            content = {"action": action} | ({"display": None} if "display" in record else {})
            anchor["files"] = made.before
            versions.replace(desk, record, content, result["summary"], anchor=anchor, build=True)

    def _land(self, place: Place) -> None:
        work, run = self._work, self._run
        try:
            run.note({"step": "checking"})
            base = refs.tip(self._root, work.base)
            worktree = place.worktree(base, to_check=True)
            if not branches.replay(worktree, self._earlier_work(), base, self._signature):
                raise Refused(f"{work.branch} conflicts with {work.base}, so build it again.")
            if not (files := branches.staged(worktree)):
                raise Refused(f"{work.branch} has nothing that {work.base} lacks.")
            commit = self._commit_staged(worktree)
            result: Build = {"commit": commit, "files": files}
            if self._verify:
                result |= {"verify": self._verify, "passed": True}
            if self._verify and branches.tree_of(worktree, commit) != self._checked_tree:
                scratch.remove_worktree(self._root, worktree)  # a hook may have left files
                fresh = place.worktree(commit, to_check=True)
                if fault := agent.verify(self._desk.project, fresh, run.hear):
                    raise Refused(fault)
            run.note({"step": "landing"})
            if refs.tip(self._root, work.base) != base:
                raise Refused(f"{work.base} moved in the meantime, so land it again.")
            checkout = branches.fast_forward(self._root, work.base, commit)
        except BywayError as error:
            raise Refused(f"Nothing was landed. {error.cause}") from None
        with respond.changing(self._desk, self._id) as record:
            sent: Published = {"to": "commit", "branch": work.base, "commit": commit}
            run.end(record, {"result": "success", "published": sent})
            record["execution"]["build"] |= result
            if checkout:
                record["execution"] |= {"files_changed": files, "worktree": str(checkout)}
            if record["execution"]["build"]["returns_to"] != "accepted":
                respond.respond(self._desk, record, "accepted")
            record["metadata"].pop("stale", None)
            anchors.note_closing(self._desk, record)
            notes = f"Landed on {work.base}, as {commit[:12]}."
            details = {"notes": notes, "build": True, "worktree": checkout and str(checkout)}
            ledger.move(self._desk, record, "completed", "finish", "", **details)

    def _commit_staged(self, worktree: Path) -> str:
        copy = scratch.Scratch(self._root, worktree, scratch.new_name())
        command, project = branches.commit_command(copy, self._message), self._desk.project
        if fault := agent.fault_of(
            project, "`git commit`", command, worktree, copy.environment(), self._run.hear
        ):
            raise Refused(fault)
        return refs.commit_at(worktree, "HEAD")


def _reconsider(desk: Desk, record: Suggestion) -> None:
    """Asking for a build ends a snooze, and an approval of something that has been tried."""
    if "muted" in record["metadata"]:
        mutes.lift_for(desk, record)
    tried = record["status"] in ("accepted", "failed") and "execution" in record
    if tried or record["status"] in ("deferred", "failed"):
        merge.forget_decision(record)
        ledger.move(desk, record, "pending", "build")
