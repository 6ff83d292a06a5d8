"""Works out a commit, a branch or a pull request, and refuses one that cannot be made."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from byway.actions.apply import apply
from byway.actions.committing import entries
from byway.actions.errors import AlreadyApplied
from byway.actions.plan import Plan
from byway.actions.planning import plan_change
from byway.core import items, runs
from byway.core.errors import InvalidInput, Refused
from byway.core.record import Destination, Published, Suggestion
from byway.core.text import plural
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import github, issue, wording
from byway.inbox.publishing.outgoing import Outgoing, open_items
from byway.inbox.running import recovery
from byway.inbox.running.preview import edit_warnings, preview
from byway.inbox.staleness.origin import desk_there
from byway.project import refs
from byway.project.git import git, try_git

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_OWN_BRANCH = "Or put the change on a branch of its own, with --branch NAME."


def desk_for(desk: Desk, references: Sequence[str], to: Destination, there: bool) -> Desk:
    """With `there`, that of the worktree where the items were filed."""
    if not there:
        return desk
    if to != "commit":
        raise InvalidInput("Only a commit is made in a worktree.", "Leave out --there.")
    desks = [desk_there(desk, record) for record in open_items(desk, references)]
    if len({each.project.root for each in desks}) > 1:
        raise Refused("These were filed in different worktrees.", "Commit them one at a time.")
    return next(iter(desks), desk)


def propose(
    desk: Desk, references: Sequence[str], to: Destination, branch: str = "", there: bool = False
) -> Outgoing:
    desk = desk_for(desk, references, to, there)
    if to not in get_args(Destination):
        raise InvalidInput(f"{to!r} is no destination.", f"Use {', '.join(get_args(Destination))}.")
    if branch and to in ("commit", "issue"):
        raise InvalidInput("Only a new branch or a pull request takes a branch's name.", "Drop it.")
    out = Outgoing(to, open_items(desk, references))
    if not out.records:
        raise InvalidInput("No item was named.", "Give at least one id.")
    if out.records[1:] and to == "issue":
        raise InvalidInput("An issue is made from one item.", "Send them one at a time.")
    if to == "issue":
        return issue.propose(desk, out)
    for number, record in enumerate(out.records):
        _require_edit(desk, record, out.records[:number])
    if to == "commit":
        _on_this_branch(desk, out)
    else:
        _on_new_branch(desk, out, branch.strip())
    changes = zip(out.records, out.plans, strict=False)
    out.risks = [warning for change in changes for warning in edit_warnings(desk, *change)]
    return out


def _require_edit(desk: Desk, record: Suggestion, earlier: list[Suggestion]) -> None:
    identifier = record["suggestion_id"]
    if items.effect(record["action"]) != "files":
        raise Refused(
            f"{identifier} holds no edit, so there is nothing to commit.",
            f"Have one made with `byway do {identifier}`, or send it with `byway issue`.",
        )
    before = {other["suggestion_id"] for other in earlier}
    if unmet := [name for name in lookup.unmet_prerequisites(desk, record) if name not in before]:
        raise Refused(
            f"{identifier} waits for its prerequisites: {', '.join(unmet)}.",
            "Complete those first, or name them before it.",
        )


def require_settled(root: Path, otherwise: str = "") -> None:
    folder = Path(git(root, "rev-parse", "--absolute-git-dir").rstrip("\n"))
    for name, work in _UNFINISHED.items():
        if (folder / name).exists():
            raise Refused(
                f"A {work} is under way in this worktree, so nothing was done.",
                f"Finish or abort it first. {otherwise}".strip(),
            )


def require_branch(root: Path, otherwise: str) -> str:
    """A commit on a detached HEAD is easily lost, and no other branch may move in its place."""
    if not refs.tip(root, branch := refs.current_branch(root)):
        raise Refused(
            f"{root} is not on a branch that has a commit, so nothing was done.",
            f"Start one there with `git switch -c NAME`. {otherwise}",
        )
    return branch


def _on_this_branch(desk: Desk, out: Outgoing) -> None:
    root = desk.project.root
    require_settled(root, _OWN_BRANCH)
    out.branch = require_branch(root, _OWN_BRANCH)
    out.start = refs.tip(root, out.branch)
    for record in out.records:
        try:
            out.plans.append(_plan_in(root, record))
        except Refused as misfit:  # the preview knows whether it fits where it was filed
            raise preview(desk, record).problem or misfit from None
    which = "each change" if out.records[1:] else "this change"
    out.summary = f"Applies {which} and commits it alone, on {out.branch}."
    for plan in out.plans:
        _require_separable(root, out, plan)


def _require_separable(root: Path, out: Outgoing, plan: Plan) -> None:
    before, after = entries.of_plan(plan)
    committed = entries.in_commit(root, out.start, plan.paths)
    try:
        entries.carried(root, before, after, entries.in_index(root, plan.paths))
        is_new = entries.carried(root, before, after, committed) != committed
    except entries.Overlap as overlap:
        raise Refused(
            f"The change to {overlap.path} builds on work there that is not committed, "
            "so it cannot be committed alone. Nothing was done.",
            "Commit that work first, or accept the change without --commit.",
        ) from None
    if not is_new:
        raise Refused(
            f"The change only brings the files back to what {out.branch} has.",
            "Accept it without --commit.",
        )


def _plan_apart(desk: Desk, root: Path, record: Suggestion) -> Plan:
    """An edit may find its place by lines that only its own worktree has, and yet not need them."""
    try:
        return _plan_in(root, record)
    except Refused as misfit:
        shown = preview(desk, record)
        plan = (shown.there and shown.there.plan) or shown.plan
        if plan and not isinstance(misfit, AlreadyApplied):
            with contextlib.suppress(entries.Overlap):
                if (carried := entries.carried_to(root, plan)).changes:
                    return _unless_ignored(carried)
        raise


def _plan_in(root: Path, record: Suggestion) -> Plan:
    return _unless_ignored(plan_change(record["action"], root, items.as_filed(record)))


def _unless_ignored(plan: Plan) -> Plan:
    paths = "".join(f"./{path}\0" for path in plan.paths)
    if ignored := try_git(plan.root, "check-ignore", "-z", "--stdin", stdin=paths):
        raise Refused(
            f"Git ignores {ignored.split(chr(0))[0].removeprefix('./')}, so it is not committed.",
            "Accept the change without committing it.",
        )
    return plan


def _on_new_branch(desk: Desk, out: Outgoing, name: str) -> None:
    root = desk.project.root
    pushed = next((sent["branch"] for sent in unconfirmed_pushes(out.records)), "")
    if out.to == "pull-request" and pushed and name not in ("", pushed):
        raise Refused(
            f"An earlier try pushed {pushed}, and may have opened a pull request.",
            "Try again without naming a branch.",
        )
    out.branch = name or pushed or wording.branch_name(out.records[0])
    _require_new(root, out.branch)
    commits = plural(len(out.records), "commit")
    if out.to == "pull-request":
        out.summary = f"Pushes {commits} as the branch {out.branch} {_to_github(root, out)}."
    else:
        out.base = refs.default_branch(root)
        out.start = refs.tip(root, out.base)
        out.summary = f"Makes the branch {out.branch} from {out.base}, with {commits}."
    out.summary += " Your files stay as they are."
    with recovery.trial_checkout(desk, out.start) as copy:
        for record in out.records:
            try:
                out.plans.append(_plan_apart(desk, copy.root, record))
            except Refused as misfit:
                raise Refused(
                    f"{record['suggestion_id']} does not fit {out.base}: {misfit.cause}",
                    "If it builds on other work, commit it where that is, with --commit.",
                ) from None
            apply(out.plans[-1])


def unconfirmed_pushes(records: Sequence[Suggestion]) -> list[Published]:
    """What runs that failed or were cut off may have left on the remote."""
    noted = (run.get("published", {}) for record in records for run in runs.of(record))
    return [sent for sent in noted if sent.get("pushed") and "url" not in sent]


def _require_new(root: Path, branch: str) -> None:
    # Git expands such names as @{-1}, and prints the result.
    checked = branch.isprintable() and try_git(root, "check-ref-format", "--branch", branch)
    if (checked or "").strip() != branch:
        raise InvalidInput(f"Git does not allow {branch!r} as a branch's name.", "Choose another.")
    for other in git(root, "for-each-ref", "--format=%(refname:strip=2)", refs.HEADS).split():
        # Git keeps branches as files, so `a` and `a/b` cannot both exist.
        if f"{branch}/".startswith(f"{other}/") or other.startswith(f"{branch}/"):
            raise Refused(f"The branch {other} exists already.", "Choose another name.")


def _to_github(root: Path, out: Outgoing) -> str:
    """It starts from the remote's own branch, so that no unpushed commit leaves with it."""
    out.repository = target = github.repository(root)
    out.remotes = remotes = github.remotes(root, target)
    default = target.default_branch_ref
    out.base = default.name if default and default.name else refs.default_branch(root)
    out.start = refs.commit_at(root, f"refs/remotes/{remotes.base}/{out.base}")
    if not out.start:
        raise Refused(
            f"This clone has no {remotes.base}/{out.base} to start from.",
            f"Run `git fetch {remotes.base}`, then try again.",
        )
    out.title, out.body = wording.title(out.records), wording.pull_request(out.records)
    urls = git(root, "remote", "get-url", "--push", "--all", "--", remotes.push).splitlines()
    places = " and ".join(re.sub(r"(?<=://)[^/]*@", "", url) for url in urls)
    return f"to {places}, and opens a draft pull request into {out.base} of {target}"
