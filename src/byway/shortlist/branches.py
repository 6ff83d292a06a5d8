"""The git side of `byway do`: a scratch worktree, its commit, and a fast-forward."""

import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from byway.core.errors import Refused
from byway.project.git import GitError, git, try_git

_TEST_NAME = re.compile(r"test[_-](.+)|(.+?)(?:[._-](?:tests?|spec)|Tests?|Spec)")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/")
_SCRATCH = "byway-do-"
_FALLBACK_IDENTITY = ("-c", "user.name=Byway", "-c", "user.email=byway@localhost")


def tip(root: Path, branch: str) -> str | None:
    found = try_git(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{branch}^{{commit}}")
    return found and found.strip()


def default_branch(root: Path) -> str:
    """The remote's choice, then the usual names, then whatever is checked out."""
    remote = try_git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    current = (try_git(root, "branch", "--show-current") or "").strip()
    usual = sorted(("main", "master", "trunk"), key=lambda name: name != current)
    for name in (remote.strip().removeprefix("refs/remotes/origin/"), *usual, current):
        if name and tip(root, name):
            return name
    raise Refused(f"{root} has no branch with a commit to build on.", "Commit the project first.")


def checkout_of(root: Path, branch: str) -> Path | None:
    """The worktree that has this branch checked out."""
    for entry in git(root, "worktree", "list", "--porcelain").split("\n\n"):
        lines = entry.split("\n")
        if f"branch refs/heads/{branch}" in lines:
            return Path(lines[0].removeprefix("worktree "))
    return None


@contextmanager
def scratch_worktree(root: Path, commit: str) -> Iterator[Path]:
    """Outside the project and its git folder, which agents treat as off limits."""
    folder = Path(tempfile.mkdtemp(prefix=_SCRATCH)).resolve()
    worktree = folder / root.name
    try:
        git(root, "worktree", "add", "--quiet", "--detach", str(worktree), commit)
        yield worktree
    finally:
        remove_worktree(root, worktree)


def remove_worktree(root: Path, worktree: Path) -> None:
    try_git(root, "worktree", "remove", "--force", "--force", str(worktree))
    with suppress(OSError):
        worktree.parent.rmdir()


def abandoned_worktree(root: Path, branch: str) -> Path | None:
    """The scratch worktree that a killed build left on this branch, if its files still exist."""
    worktree = checkout_of(root, branch)
    if worktree is None or not worktree.parent.name.startswith(_SCRATCH):
        return None
    if not worktree.is_dir():
        remove_worktree(root, worktree)
        return None
    return worktree


def commit_all(worktree: Path, message: str) -> str:
    """Commit whatever changed. Returns a hook's objection, if any; the work is kept regardless."""
    git(worktree, "add", "--all")
    if not git(worktree, "diff", "--cached", "--name-only"):
        return ""
    identity = () if try_git(worktree, "var", "GIT_COMMITTER_IDENT") else _FALLBACK_IDENTITY
    try:
        git(worktree, *identity, "commit", "--quiet", "--file=-", stdin=message, timeout=600)
    except GitError as objection:
        tree = git(worktree, "write-tree").strip()
        made = git(
            worktree, *identity, "commit-tree", "--no-gpg-sign", "-p", "HEAD", tree, stdin=message
        )
        git(worktree, "update-ref", "HEAD", made.strip())
        return objection.cause
    return ""


def changed_files(root: Path, base: str, commit: str) -> list[str]:
    """Both ends of a rename count, and so does a file that one commit adds and the next removes."""
    listing = git(
        root, "log", "-m", "-z", "--format=", "--name-only", "--no-renames", f"{base}..{commit}"
    )
    return sorted({path.strip("\n") for path in listing.split("\0")} - {""})


def strays(changed: list[str], allowed: Collection[str]) -> list[str]:
    """The changed files that are neither allowed nor named as the test of one that is."""
    stems = {_stem(path) for path in allowed}

    def is_their_test(path: str) -> bool:
        named = _TEST_NAME.fullmatch(_stem(path))
        if named:
            return (named[1] or named[2]) in stems
        return _stem(path) in stems and bool(_TEST_FOLDER.search(path))

    return [path for path in changed if path not in allowed and not is_their_test(path)]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_ancestor(root: Path, older: str, newer: str) -> bool:
    return try_git(root, "merge-base", "--is-ancestor", older, newer) is not None


def fast_forward(root: Path, branch: str, expected: str, commit: str) -> None:
    """Move `branch` from `expected` to `commit`. Git refuses rather than overwrite any file."""
    checkout = checkout_of(root, branch)
    if checkout is None:
        git(root, "update-ref", "-m", "byway do", f"refs/heads/{branch}", commit, expected)
    else:
        flags = ("--ff-only", "--quiet", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
        git(checkout, "merge", *flags, commit)


def delete(root: Path, branch: str) -> None:
    """A branch that someone has checked out stays."""
    try_git(root, "branch", "--delete", "--force", branch)
