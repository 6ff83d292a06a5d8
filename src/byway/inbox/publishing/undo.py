"""Undoes an item, with its commit or branch while that is unpushed and has nothing on top."""

import contextlib
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from byway.actions import journal
from byway.actions.apply import apply
from byway.actions.committing import entries
from byway.actions.committing.attempt import Attempt
from byway.actions.undo import plan_undo
from byway.core import actors, runs
from byway.core.errors import BywayError, Refused
from byway.core.record import Published, Suggestion
from byway.inbox import binding, claims, ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import wording
from byway.inbox.publishing.proposal import require_settled
from byway.inbox.review import respond
from byway.inbox.running import execute, recovery
from byway.project import refs
from byway.project.git import GitError, git, try_git, uncommitted


def latest_first(desk_of: Callable[[str], Desk], references: Sequence[str]) -> list[str]:
    """Commits come off from the top, in whatever order they are named."""
    with contextlib.suppress(BywayError):
        done = {name: lookup.find(desk_of(name), name).get("execution", {}) for name in references}
        if any("published" in run for run in done.values()):
            return sorted(references, key=lambda name: done[name].get("completed_at", ""))[::-1]
    return list(references)


def undo(desk: Desk, reference: str, *, expect: str | None = None) -> Suggestion:
    record = lookup.find(desk, reference)
    identifier, sent = record["suggestion_id"], runs.published(record)
    if not sent:
        return execute.undo(desk, identifier, expect=expect)
    actors.require_person(desk.actor, "take back a commit or a branch")
    binding.require(desk, record, expect)
    _require_local(desk, record, sent)
    if sent["to"] == "commit" and not _holders(desk.project.root, record, sent):  # reset by hand
        if not _is_landed(record):
            return execute.undo(desk, identifier, expect=expect)
        checkout = refs.checkout_of(desk.project.root, sent["branch"])
        if checkout and {*uncommitted(checkout)} & {*record["execution"].get("files_changed", ())}:
            raise Refused(
                "The commit is gone, but its files have uncommitted changes.",
                "Restore them with git, then undo it again.",
            )
    with recovery.claim(desk, identifier, edits_files=True), contextlib.ExitStack() as stack:
        if lookup.find(desk, identifier).get("execution") != record["execution"]:
            raise Refused(f"{identifier} changed meanwhile.", "Look at it again.")
        if holders := _holders(desk.project.root, record, sent):
            _require_on_top(desk.project.root, sent, holders)
            take_back = _uncommit if sent["to"] == "commit" else _shorten_branch
            root = (_unland if _is_landed(record) else take_back)(desk, identifier, sent, stack)
        else:
            root = desk.project.root  # the branch was deleted or reset by hand
        with respond.changing(desk, identifier) as record:
            ledger.move(desk, record, "undone", "undo", worktree=str(root))
    return lookup.detailed(desk, record)


def _require_local(desk: Desk, record: Suggestion, sent: Published) -> None:
    identifier = record["suggestion_id"]
    if url := sent.get("url"):
        close = "issue close {}" if sent["to"] == "issue" else "pr close {} --delete-branch"
        raise Refused(
            f"{identifier} has left this machine, as {url}.",
            f"To close that, run `gh {close.format(shlex.quote(url))}`.",
        )
    if not (desk.has_checkout and "commit" in sent) or claims.last_ran_elsewhere(desk, identifier):
        raise Refused(f"{identifier} was committed in another checkout.", "Undo it there.")


def _holders(root: Path, record: Suggestion, sent: Published) -> list[str]:
    """Refuses if the commit lives on under another id, after a rebase or an amendment."""
    if refs.commit_at(root, sent["commit"]) and (found := refs.holding(root, sent["commit"])):
        return found
    signed = ("--fixed-strings", f"--grep={wording.signature(record)}")
    places = (f"--exclude={refs.BUILDS}*", "--branches", "--remotes")
    if twin := git(root, "rev-list", "-1", *signed, *places, "--").strip():
        raise Refused(
            f"The commit has been rewritten since, and is now {twin[:10]}.", _revert(twin)
        )
    return []


def _require_on_top(root: Path, sent: Published, holders: list[str]) -> None:
    commit, branch = sent["commit"], sent["branch"]
    remedy = _revert(commit)
    others = [ref for ref in holders if ref != refs.HEADS + branch]
    if pushed := [ref for ref in others if ref.startswith("refs/remotes/")]:
        cause = f"has been pushed, to {pushed[-1].removeprefix('refs/remotes/')}"
    elif others:
        cause = f"is also in {others[0].split('/', 2)[2]}"
    elif refs.tip(root, branch) != commit:
        cause = f"has other commits on top of it, on {branch}"
        remedy += " If Byway made those too, undo them first."
    else:
        return
    raise Refused(f"The commit {commit[:10]} {cause}, so it was left as it is.", remedy)


def _revert(commit: str) -> str:
    return f"To reverse it, run `git revert {commit[:10]}` on its branch."


def _is_landed(record: Suggestion) -> bool:
    return "build" in record["execution"]


def _unland(desk: Desk, identifier: str, sent: Published, stack: contextlib.ExitStack) -> Path:
    """It may hold what no patch can, so git restores the files. After a kill, a retry ends it."""
    root, commit, branch = desk.project.root, sent["commit"], sent["branch"]
    parent = refs.commit_at(root, f"{commit}^")
    if (checkout := refs.checkout_of(root, branch)) is None:
        git(root, "branch", "--force", "--", branch, parent)  # which refuses during a rebase
        return root
    require_settled(checkout)
    try_git(checkout, "update-index", "-q", "--refresh")
    try:
        git(checkout, "read-tree", "-m", "-u", commit, parent)
    except GitError as error:
        raise Refused(
            f"The commit {commit[:10]} was left as it is. {error.cause}",
            "Stash your changes to its files, then undo it again.",
        ) from None
    git(checkout, "update-ref", "-m", "byway: undo", refs.HEADS + branch, parent, commit)
    return checkout


def _uncommit(desk: Desk, identifier: str, sent: Published, stack: contextlib.ExitStack) -> Path:
    commit, branch = sent["commit"], sent["branch"]
    if (root := refs.checkout_of(desk.project.root, branch)) is None:
        raise Refused(
            f"The commit is on {branch}, which is not checked out.",
            f"Run `git switch {shlex.quote(branch)}`, then undo it again.",
        )
    require_settled(root)
    if not recovery.undo_journal(desk, identifier).is_file():
        raise Refused(f"The undo data for {identifier} is gone.", _revert(commit))
    applied = journal.load(recovery.undo_journal(desk, identifier))
    plan, parent = plan_undo(applied, root), refs.commit_at(root, f"{commit}^")
    stack.enter_context(recovery.marked(desk, identifier, "undo", plan))
    attempt = Attempt(
        root, branch, stack.enter_context(recovery.marked(desk, identifier, "uncommit"))
    )
    attempt.stage(*(entries.in_commit(root, at, applied.paths) for at in (commit, parent)))
    apply(plan)
    attempt.move(commit, parent)
    return root


def _shorten_branch(
    desk: Desk, identifier: str, sent: Published, stack: contextlib.ExitStack
) -> Path:
    """The branch goes with its last commit."""
    root, commit, branch = desk.project.root, sent["commit"], sent["branch"]
    if checkout := refs.checkout_of(root, branch):
        raise Refused(
            f"The branch {branch} is checked out in {checkout}.",
            "Run `git switch -` there, then undo it again.",
        )
    parent = refs.commit_at(root, f"{commit}^")
    attempt = Attempt(
        root, branch, stack.enter_context(recovery.marked(desk, identifier, "uncommit"))
    )
    attempt.move(commit, "" if parent == sent.get("start") else parent)
    return root
