"""`byway do`: build an item on a branch of its own, then land it or park it."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from byway.actions.sensitive import SettingsFiles
from byway.core import actors, lifecycle
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.core.text import first_few
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import respond
from byway.inbox.running import execute, recovery
from byway.project.git import GitError, git, uncommitted
from byway.project.options.execution import VERIFY
from byway.shortlist import branches, builder, issues
from byway.shortlist.atoms import atom_files, mirror
from byway.shortlist.atoms import mirror as atom_items
from byway.shortlist.builder import OnOutput
from byway.shortlist.work import Work, dead_anchor

_SET_VERIFY = f"Set `verify` in Byway's config.toml, or {VERIFY.variable}."


@dataclass
class Result:
    """`passed` is None until there is something to check. `reasons` say why it did not land."""

    id: str
    title: str
    outcome: Literal["brief", "dry-run", "shipped", "parked", "landed"]
    branch: str | None = None
    base: str | None = None
    commit: str | None = None
    passed: bool | None = None
    files: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    brief: str | None = None
    agent: str | None = None
    verify: str | None = None


def build(desk: Desk, work: Work, *, dry_run: bool = False, on_output: OnOutput = None) -> Result:
    _require_wanted(work)
    if brief := work.planning_brief():
        return Result(work.id, work.title, "brief", brief=brief)
    job = _Job(desk, work, on_output)
    if dry_run:
        job.require_ready_to_build()
        agent = shlex.join(builder.agent_command(desk.project))
        return Result(
            *(work.id, work.title, "dry-run", work.branch, job.base),
            files=work.files,
            brief=builder.prompt(work),
            agent=agent,
            verify=job.check or None,
        )
    actors.require_person(desk.actor, "start an agent")
    with job.claimed():
        job.require_ready_to_build()
        return job.build()


def land(desk: Desk, work: Work, on_output: OnOutput = None) -> Result:
    """A person has looked at the parked branch, so its reach no longer matters. Its check does."""
    _require_wanted(work)
    actors.require_person(desk.actor, "land a branch")
    job = _Job(desk, work, on_output)
    with job.claimed():
        return job.land()


def _require_wanted(work: Work) -> None:
    if work.atom and work.atom.status == "declined":
        raise Refused(f"{work.id} was declined.", "Set its status to proposed, or reopen its item.")
    if work.record and work.record["status"] in ("rejected", "completed", "in-progress"):
        raise lifecycle.refusal(work.record, "build")


class _Job:
    def __init__(self, desk: Desk, work: Work, on_output: OnOutput) -> None:
        if not desk.project.in_git:
            raise Refused("`byway do` builds on a git branch.", "Run `git init` and commit first.")
        self._desk = desk
        self._work = work
        self._root = desk.project.root
        self._on_output = on_output
        self.check = desk.project.settings.get(VERIFY).strip()
        self.base = branches.default_branch(self._root)
        self._start = branches.tip(self._root, self.base) or ""

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the one process on this item, and save what a killed build left behind."""
        with recovery.claim(self._desk, f"do-{atom_files.slug(self._work.id)}", edits_files=False):
            if abandoned := branches.abandoned_build(self._root, self._work.branch):
                self._save(abandoned)
            yield

    def require_ready_to_build(self) -> None:
        work = self._work
        self._require_clean()
        if reason := dead_anchor(self._root, work, self._start):
            raise Refused(
                f"The anchor of {work.id} is dead on {self.base}: {reason}.",
                "Commit the file, correct the atom's anchor, or run `byway suggest` again.",
            )
        if work.record and (unmet := lookup.unmet_prerequisites(self._desk, work.record)):
            raise Refused(f"{work.id} waits for {', '.join(unmet)}.", "Complete those first.")
        if branches.tip(self._root, work.branch):
            raise Refused(
                f"{work.id} was already built on {work.branch}.",
                f"Land it with --land, or discard it with `git branch -D {work.branch}`.",
            )
        builder.agent_command(self._desk.project)

    def build(self) -> Result:
        work = self._work
        worktree = branches.start_build(self._root, work.branch, self._start)
        try:
            fault = builder.run_agent(self._desk.project, work, worktree, self._on_output)
        finally:  # Even after Ctrl-C, what the agent wrote is kept on the branch.
            objection = self._save(worktree)
        commit = branches.tip(self._root, work.branch)
        files = branches.changed_files(self._root, self._start, commit) if commit else []
        if not (commit and files):
            raise Refused(
                f"The agent changed nothing. {fault}".strip(), "Read its output, then try again."
            )
        fault = fault or objection or (self._verify(commit) if self.check else "")
        passed = False if fault else (True if self.check else None)
        result = Result(
            work.id, work.title, "parked", work.branch, self.base, commit, passed, files
        )
        result.reasons = [fault] if fault else self._reasons_to_park(files)
        if not result.reasons:
            result.reasons = self._fast_forward(commit)
            result.outcome = "parked" if result.reasons else "shipped"
        if passed:
            self._record("do", is_finished=result.outcome == "shipped")
        return result

    def land(self) -> Result:
        work = self._work
        commit = branches.tip(self._root, work.branch)
        if commit is None:
            raise Refused(f"There is no branch {work.branch}.", "Build it, without --land.")
        if not self.check:
            raise Refused("No verify command is set, so nothing can be checked.", _SET_VERIFY)
        self._require_clean()
        files = branches.changed_files(self._root, self._start, commit)
        if not files:
            raise Refused(
                f"{work.branch} has nothing that {self.base} lacks.",
                f"Run `git branch -D {work.branch}`. If it was merged, use `byway done`.",
            )
        if not branches.is_ancestor(self._root, self._start, commit):
            base = shlex.quote(self.base)
            raise Refused(
                f"{self.base} has moved, so {work.branch} cannot be fast-forwarded.",
                # The build has just edited the atom, and a rebase leaves its branch checked out.
                f"Run `git rebase --autostash {base} {work.branch}` and `git switch {base}`, "
                "then land it again.",
            )
        commit = branches.through_hooks(self._root, work.branch, self._start, commit)
        fault = self._verify(commit)
        if reasons := [fault] if fault else self._fast_forward(commit):
            raise Refused(f"Nothing was landed. {reasons[0]}", f"{work.branch} is still there.")
        self._record("land", is_finished=True)
        return Result(work.id, work.title, "landed", work.branch, self.base, commit, True, files)

    def _save(self, worktree: Path) -> str:
        """Move the agent's work to its branch, or delete the branch if there is none.

        Returns a hook's objection, if any.
        """
        work, objection = self._work, ""
        if worktree.is_dir():
            try:
                objection = branches.commit_all(
                    worktree, f"{work.title}\n\nByway-Item: {work.id}\n"
                )
                # The agent may have switched branches.
                git(worktree, "update-ref", f"refs/heads/{work.branch}", "HEAD")
            except GitError as error:
                raise Refused(
                    f"The agent's work could not be committed. {error.cause}",
                    f"It is still in {worktree}. Correct that there, then run this again.",
                ) from None
        branches.remove_worktree(self._root, worktree)
        if not branches.changed_files(self._root, self._start, f"refs/heads/{work.branch}"):
            branches.delete(self._root, work.branch)
        return objection

    def _verify(self, commit: str) -> str:
        """Not where it was built: an ignored file there could make a broken commit pass."""
        with branches.fresh_checkout(self._root, self._work.branch, commit) as worktree:
            return builder.verify(self._desk.project, worktree, self._on_output)

    def _uncommitted(self) -> list[str]:
        """Atoms do not count: `suggest` has just written them."""
        spare = [*atom_items.folders(self._desk.project)]
        spare += [self._work.atom.path.parent] if self._work.atom else []
        checkouts = {self._root, branches.checkout_of(self._root, self.base) or self._root}
        return [
            path
            for root in checkouts
            for path in uncommitted(root)
            if (root / path).parent not in spare
        ]

    def _require_clean(self) -> None:
        if paths := self._uncommitted():
            raise Refused(
                f"The working tree has uncommitted changes: {first_few(paths)}.",
                "Commit or stash them first.",
            )

    def _reasons_to_park(self, files: list[str]) -> list[str]:
        work, reasons = self._work, []
        if not self.check:
            reasons.append(f"No verify command is set, so it is unchecked. {_SET_VERIFY}")
        if strays := branches.strays(files, work.files):
            reasons.append(
                f"It reaches beyond the anchored files and their tests: {first_few(strays)}."
            )
        settings = SettingsFiles(self._root)
        if risky := [path for path in files if path in settings]:
            reasons.append(f"It changes settings that run code: {first_few(risky)}.")
        if work.anchor and work.anchor.issue and not issues.is_open(self._root, work.anchor.issue):
            reasons.append(f"Issue {work.anchor} is not known to be open.")
        if self._was_declined():
            reasons.append("It was declined while it was being built.")
        return reasons

    def _was_declined(self) -> bool:
        mirror.reconcile(self._desk)  # the person may have edited the atom
        record = self._item()
        return bool(record and record["status"] == "rejected")

    def _fast_forward(self, commit: str) -> list[str]:
        """Why it could not be done, if it could not."""
        if paths := self._uncommitted():
            return [f"The working tree changed in the meantime: {first_few(paths)}."]
        if not branches.is_ancestor(self._root, self._start, commit):
            return [f"The agent rewrote the history of {self.base}."]
        if branches.tip(self._root, self.base) != self._start:
            return [f"{self.base} moved in the meantime."]
        try:
            branches.fast_forward(self._root, self.base, commit)
        except GitError as error:
            return [error.cause]
        branches.delete(self._root, self._work.branch)
        return []

    def _item(self) -> Suggestion | None:
        if self._work.atom:
            return atom_items.item_of(self._desk, self._work.id)
        return self._desk.store.get(self._work.id)

    def _record(self, step: str, *, is_finished: bool) -> None:
        desk, work = self._desk, self._work
        if work.atom and work.atom.path.is_file():
            folder = work.atom.path.parent
            is_own = folder == atom_items.default_folder(desk.project)
            with atom_items.editing(desk, folder, "" if is_own else work.atom.text("project")):
                atom = atom_files.read(work.atom.path)
                provenance = atom.provenance_with(f"byway-{step}:{work.branch}")
                atom = atom_files.update(atom.path, {"provenance": provenance})
            atom_items.propose_again(desk, atom)
        record = self._item()
        if record and record["status"] in lifecycle.UNDECIDED:
            record = execute.accept(desk, record["suggestion_id"], run=False)
        if record and is_finished and record["status"] in ("accepted", "failed"):
            respond.done(
                desk, record["suggestion_id"], f"Built by `byway do` and landed on {self.base}."
            )
