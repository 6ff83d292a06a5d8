"""Makes the commits: each checked, and put through the person's hooks and signing."""

from collections.abc import Sequence
from pathlib import Path

from byway.actions import commands, journal
from byway.actions.apply import apply
from byway.actions.committing import entries, scratch
from byway.actions.committing.attempt import Attempt
from byway.actions.committing.entries import Entries
from byway.actions.committing.scratch import Scratch
from byway.actions.plan import Plan
from byway.core.errors import BywayError, Refused
from byway.core.record import Execution
from byway.core.text import first_few
from byway.inbox.desk import Desk
from byway.inbox.publishing import wording
from byway.inbox.publishing.outgoing import Outgoing
from byway.inbox.publishing.proposal import require_settled
from byway.inbox.publishing.pull_request import Unconfirmed
from byway.inbox.running import recovery
from byway.inbox.running.runs import Run
from byway.project import refs
from byway.project.git import git
from byway.project.options.execution import MAX_OUTPUT, TIMEOUT, VERIFY


class Committer:
    """Reads its settings first, so that a broken one stops the run before it starts."""

    def __init__(self, desk: Desk, out: Outgoing, runs: Sequence[Run]) -> None:
        self._desk, self._out, self._runs = desk, out, runs
        self._root = desk.project.root
        self._verify = desk.project.settings.get(VERIFY).strip()
        self._timeout = desk.project.settings.get(TIMEOUT)
        self._most = desk.project.settings.get(MAX_OUTPUT)
        self._applied: Plan | None = None

    def here(self, attempt: Attempt, edit_journal: Path) -> Execution:
        """Make the change in the files, in the index and on the branch, and no other."""
        (plan,), root = self._out.plans, self._root
        before, after = entries.of_plan(plan)
        self._apply(plan)
        self._check(0, root, None)
        created = [change.path for change in plan.changes if change.before is None]
        applied: Execution = {"files_changed": plan.paths, "artifacts_created": created}
        try:
            commit, wanted = self._commit_here(attempt, before, after)
        except Refused:
            attempt.rewind()
            if not entries.has(root, refs.tip(root, self._out.branch), before, after):
                raise
            # Restoring the files would now look like work that reverses that commit.
            self._runs[0].hear("Someone else's commit took the change in meanwhile.\n")
            return applied | {"result": "success"}
        if (made := entries.in_commit(root, commit, plan.paths)) != wanted:
            self._follow_hook(attempt, plan, wanted, made, edit_journal)
        return applied | self._made(commit)

    def _commit_here(
        self, attempt: Attempt, before: Entries, after: Entries
    ) -> tuple[str, Entries]:
        root, branch = self._root, self._out.branch
        require_settled(root)
        if refs.current_branch(root) != branch:
            raise Refused(f"This worktree has left {branch} meanwhile.")
        start = refs.tip(root, branch)  # the check may have taken a while
        wanted = entries.carried(root, before, after, entries.in_commit(root, start, before))
        with scratch.checkout(root, start, attempt.token) as copy:
            copy.stand_on(branch)
            entries.stage(copy.root, wanted)
            copy.write_staged(start)
            attempt.stage(before, after)
            return self._commit(0, copy, start, wanted), wanted

    def _follow_hook(
        self, attempt: Attempt, plan: Plan, wanted: Entries, made: Entries, edit_journal: Path
    ) -> None:
        """Otherwise the index and the files would seem to take the hook's work back."""
        try:
            rewritten = entries.carried_into(plan, wanted, made)
            attempt.stage(wanted, made)
        except entries.Overlap as overlap:
            raise Refused(
                f"A hook rewrote lines of {overlap.path} in which you have uncommitted work."
            ) from None
        recovery.restore(self._desk, plan)
        self._applied = None
        journal.save(rewritten, edit_journal)
        self._apply(rewritten)

    def _apply(self, plan: Plan) -> None:
        apply(plan)
        self._applied = plan

    def apart(self, attempt: Attempt) -> list[Execution]:
        """Make a new branch, with a commit for each item."""
        tip, results = self._out.start, []
        with scratch.checkout(self._root, tip, attempt.token) as copy:
            attempt.move("", tip)
            copy.stand_on(self._out.branch)
            for number, shown in enumerate(self._out.plans):
                plan = entries.carried_to(
                    copy.root, shown
                )  # a hook may have rewritten the last one
                committed = entries.in_commit(copy.root, tip, plan.paths)
                wanted = entries.carried(copy.root, *entries.of_plan(plan), committed)
                apply(plan)
                self._check(number, copy.root, copy.environment())
                entries.stage(copy.root, wanted)
                tip = self._commit(number, copy, tip, wanted)
                copy.reset(tip)
                results.append(self._made(tip))
        return results

    def _made(self, commit: str) -> Execution:
        return {"result": "success", "published": self._out.published | {"commit": commit}}

    def _check(self, number: int, folder: Path, env: dict[str, str] | None) -> None:
        if self._verify:
            self._run(number, f"The check `{self._verify}`", self._verify, folder, env)

    def _commit(self, number: int, copy: Scratch, parent: str, wanted: Entries) -> str:
        command = copy.commit_command(wording.message(self._out.records[number]))
        self._run(number, "`git commit`", command, copy.root, copy.environment())
        commit = refs.tip(self._root, self._out.branch)
        if refs.commit_at(self._root, f"{commit}^") != parent:
            raise Refused(f"Another commit reached {self._out.branch} at the same time.")
        flags = ("-r", "-z", "--name-only", "--ignore-submodules=none")
        changed = git(self._root, "diff-tree", *flags, parent, commit).split("\0")
        if strays := [path for path in changed if path and path not in wanted]:
            raise Refused(f"A hook added {first_few(strays)}, which the change does not touch.")
        return commit

    def _run(
        self,
        number: int,
        name: str,
        command: str | list[str],
        folder: Path,
        env: dict[str, str] | None,
    ) -> None:
        def hear(text: str) -> None:
            for place, run in enumerate(self._runs):  # each of them can be stopped
                run.hear(text if place == number else "")

        ran = commands.run(
            command, folder, timeout=self._timeout, max_output=self._most, env=env, on_output=hear
        )
        if self._runs[1:]:
            name += f" for {self._out.records[number]['suggestion_id']}"
        if ran.timed_out:
            raise Refused(f"{name} timed out after {self._timeout:g} seconds.")
        if ran.exit_code:
            raise Refused(f"{name} exited with status {ran.exit_code}.")

    def give_up(self, error: BywayError) -> str:
        """Restore the files, and say how things stand. Recovery puts git back."""
        stuck = recovery.restore(self._desk, self._applied) if self._applied else []
        outcome = f"Could not restore {', '.join(stuck)}." if stuck else "Nothing was committed."
        return error.cause if isinstance(error, Unconfirmed) else f"{error.cause} {outcome}"
