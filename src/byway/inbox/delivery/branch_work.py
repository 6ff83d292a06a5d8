"""Tells work that any agent can do from work on files that one branch has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from byway.core import items
from byway.inbox.staleness.checkout import Checkout
from byway.inbox.staleness.origin import Origins, is_commit

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_TRUNKS = ("refs/heads/main", "refs/heads/master", "refs/heads/trunk", "refs/remotes/origin/HEAD")


def only_on(origins: Origins, record: Suggestion) -> str:
    """The branch that an agent must be on, or the worktree if it has no branch. Or nothing."""
    paths, branch = list(items.as_filed(record)), items.branch(record)
    if not (paths and branch and origins.checkouts) or items.is_from_logs(record):
        return ""
    here = next(iter(origins.checkouts.values()))
    if (root := origins.worktree(record)) is None:
        return branch if _changed_on(here, f"refs/heads/{branch}") & set(paths) else ""
    there = origins.checkouts[root]
    others = [checkout for checkout in origins.checkouts.values() if checkout is not there]
    lacking = any(there.has(path) and not other.has(path) for path in paths for other in others)
    changed = _changed_on(there, "HEAD") | _differing(there, "HEAD")
    if not (lacking or changed.intersection(paths)):
        return ""
    return str(root) if is_commit(there.branch) else there.branch


def _changed_on(checkout: Checkout, revision: str) -> set[str]:
    """What the trunk has not got yet, by a merge or by a squash."""
    listed = (checkout.git("for-each-ref", "--format=%(refname)", *_TRUNKS) or "").split()
    if not (trunk := next((name for name in _TRUNKS if name in listed), "")):
        return set()
    return _differing(checkout, f"{trunk}...{revision}") & _differing(checkout, trunk, revision)


def _differing(checkout: Checkout, *revisions: str) -> set[str]:
    names = checkout.git("diff", "--name-only", "--no-renames", "-z", *revisions, "--")
    return set((names or "").split("\0"))
