"""Pushes a finished branch and opens its draft pull request, once however often it is tried."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from byway.core.errors import BywayError, Refused
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import github, wording
from byway.inbox.publishing.outgoing import Outgoing
from byway.inbox.publishing.proposal import unconfirmed_pushes
from byway.project import refs
from byway.project.git import git, try_git
from byway.project.options.execution import TIMEOUT


class Unconfirmed(Refused):
    """The branch may be on the remote, and has to stay there."""


def send(desk: Desk, out: Outgoing, commit: str) -> str:
    """Returns the pull request's address."""
    root, target, remotes = desk.project.root, out.repository, out.remotes
    assert target is not None
    assert remotes is not None
    remote = _Remote(root, remotes.push, out.branch, desk.project.settings.get(TIMEOUT))

    def find() -> str:
        found = (wording.signature(record) for record in out.records)
        return github.find_pull_request(root, target, out.branch, *found)

    there = remote.tip()
    if there and there not in (sent.get("commit") for sent in unconfirmed_pushes(out.records)):
        raise Refused(f"{remotes.push} has a branch {out.branch} already. Name another.")
    url = find() if there else ""
    _note(desk, out, commit)
    try:
        remote.move(there, commit)
        head = f"{remotes.owner}:{out.branch}" if remotes.owner else out.branch
        options = ("--draft", f"--head={head}", f"--base={out.base}")
        url = url or github.create(root, target, "pr", out.title, out.body, *options)
    except BywayError as error:
        if not (url := _after_failure(error, remote, commit, find)):
            _note(desk, out, "")
            raise
    try_git(root, "branch", f"--set-upstream-to={remotes.push}/{out.branch}", out.branch)
    return url


class _Remote:
    def __init__(self, root: Path, name: str, branch: str, timeout: float) -> None:
        self.branch = branch
        self._root, self._name, self._timeout = root, name, timeout
        self._ref = refs.HEADS + branch

    def tip(self) -> str:
        url = git(self._root, "remote", "get-url", "--push", "--", self._name).rstrip("\n")
        rows = git(self._root, "ls-remote", "--", url, self._ref).splitlines()
        return next((row.split()[0] for row in rows if row.split()[1] == self._ref), "")

    def move(self, old: str, new: str) -> None:
        """Send this branch alone, and only if it is at `old`. An empty id stands for no branch."""
        flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"]
        flags += [f"--force-with-lease={self._ref}:{old}", *([] if new else ["--no-verify"])]
        refspec = f"{self._ref if new else ''}:{self._ref}"
        git(self._root, "push", *flags, "--", self._name, refspec, timeout=self._timeout)


def _after_failure(error: BywayError, remote: _Remote, commit: str, find: Callable[[], str]) -> str:
    """The pull request, if only the reply was lost. If there is none, the push is taken back."""
    with contextlib.suppress(BywayError):
        if not (there := remote.tip()):
            return ""
        if there == commit:
            if not (url := find()):
                remote.move(commit, "")
            return url
    raise Unconfirmed(
        f"{error.cause} The branch {remote.branch} may be on the remote, with a pull request. "
        "A retry takes both up."
    )


def _note(desk: Desk, out: Outgoing, commit: str) -> None:
    """Before the push, so that a retry knows the branch as its own, even after a kill."""
    with desk.transaction():
        for seen in out.records:
            record = lookup.find(desk, seen["suggestion_id"])
            for run in () if commit else record.get("earlier_runs", ()):
                if "url" not in (sent := run.get("published", {})):
                    sent.pop("pushed", None)
            record["execution"]["published"].update({"commit": commit, "pushed": bool(commit)})
            desk.store.save(record)
