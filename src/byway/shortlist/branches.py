"""The git side of `byway do`: a scratch worktree, its commit, and a fast-forward."""

import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from byway.core.errors import Refused
from byway.project.git import GitError, git, try_git
from byway.shortlist.atoms.atom_files import digest

_TEST_NAME = re.compile(r"test[_-](.+)|(.+?)(?:[._-](?:tests?|spec)|Tests?|Spec)")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|spec)/")
_BUILDING = "byway-do-"
_REFUSED = "Byway-Refused: by a hook or by signing"
_HOOK_SECONDS = 600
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


def _worktrees(root: Path) -> dict[Path, str]:
    """Each worktree with its branch, or "" where HEAD is detached."""
    listing = git(root, "worktree", "list", "--porcelain")
    entries = re.findall(r"^worktree (.+)\n(?:HEAD .+\nbranch refs/heads/(.+))?", listing, re.M)
    return {Path(path): branch for path, branch in entries}


def checkout_of(root: Path, branch: str) -> Path | None:
    """The worktree that has this branch checked out, unless its folder is gone."""
    found = (path for path, name in _worktrees(root).items() if name == branch and path.is_dir())
    return next(found, None)


def start_build(root: Path, branch: str, commit: str) -> Path:
    """A scratch worktree on a new branch."""
    try:
        return _add_worktree(root, _BUILDING, commit, "-b", branch)
    except BaseException:
        delete(root, branch)
        raise


def abandoned_build(root: Path, branch: str) -> Path | None:
    """The scratch worktree that a killed build left on this branch. Its folder may be gone."""
    found = (path for path, name in _worktrees(root).items() if name == branch)
    return next((path for path in found if path.parent.name.startswith(_BUILDING)), None)


@contextmanager
def fresh_checkout(root: Path, branch: str, commit: str) -> Iterator[Path]:
    """A scratch worktree that holds the commit and nothing else."""
    prefix = f"byway-check-{digest(branch)}-"
    for path in _worktrees(root):
        if path.parent.name.startswith(prefix):  # left by a killed check
            remove_worktree(root, path)
    worktree = _add_worktree(root, prefix, commit, "--detach")
    try:
        yield worktree
    finally:
        remove_worktree(root, worktree)


def _add_worktree(root: Path, prefix: str, commit: str, *flags: str) -> Path:
    """Outside the project and its git folder, which agents treat as off limits."""
    worktree = Path(tempfile.mkdtemp(prefix=prefix)).resolve() / root.name
    try:
        git(root, "worktree", "add", "-q", *flags, str(worktree), commit, timeout=_HOOK_SECONDS)
    except BaseException:  # When the post-checkout hook fails, the worktree stays.
        remove_worktree(root, worktree)
        raise
    return worktree


def remove_worktree(root: Path, worktree: Path) -> None:
    try_git(root, "worktree", "remove", "--force", "--force", str(worktree))
    with suppress(OSError):
        worktree.parent.rmdir()


def commit_all(worktree: Path, message: str) -> str:
    """Commit whatever changed. If a hook or signing fails, commit without them and say why."""
    git(worktree, "add", "--all")
    if not git(worktree, "diff-index", "--cached", "--name-only", "HEAD", "--"):
        return ""
    identity = () if try_git(worktree, "var", "GIT_COMMITTER_IDENT") else _FALLBACK_IDENTITY
    try:
        flags = ("--quiet", "--cleanup=whitespace", "--file=-")  # A title may start with `#`.
        git(worktree, *identity, "commit", *flags, stdin=message, timeout=_HOOK_SECONDS)
    except GitError as objection:
        tree = git(worktree, "write-tree").strip()
        flags = ("--no-gpg-sign", "-p", "HEAD")
        made = git(worktree, *identity, "commit-tree", *flags, tree, stdin=f"{message}{_REFUSED}\n")
        git(worktree, "update-ref", "HEAD", made.strip())
        return objection.cause
    return ""


def through_hooks(root: Path, branch: str, base: str, commit: str) -> str:
    """The commit to land. Work that was kept without hooks or signing has to pass them now.

    It is committed anew with whatever followed it, so what a hook refused stays out of history.
    """
    refused = git(root, "rev-list", "-F", f"--grep={_REFUSED}", f"{base}..{commit}", "--").split()
    if not refused:
        return commit
    message = git(root, "cat-file", "commit", refused[-1]).partition("\n\n")[2]
    with fresh_checkout(root, branch, commit) as worktree:
        git(worktree, "reset", "--soft", f"{refused[-1]}^", "--")
        if objection := commit_all(worktree, message.replace(f"{_REFUSED}\n", "")):
            raise Refused(
                f"Nothing was landed. {objection}",
                f"Correct that on {branch} and land it again, or merge it yourself.",
            )
        return git(worktree, "rev-parse", "HEAD").strip()


def changed_files(root: Path, base: str, commit: str) -> list[str]:
    """Both ends of a rename count, and so does a file that one commit adds and the next removes."""
    commits = git(root, "rev-list", f"{base}..{commit}", "--")
    flags = (
        "-r",
        "-m",
        "-z",
        "--root",
        "--no-commit-id",
        "--name-only",
        "--ignore-submodules=none",
    )
    return sorted(set(git(root, "diff-tree", "--stdin", *flags, stdin=commits).split("\0")) - {""})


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


def fast_forward(root: Path, branch: str, commit: str) -> None:
    """Git refuses rather than overwrite any file."""
    checkout = checkout_of(root, branch)
    if checkout is None:
        # Unlike update-ref, this refuses a branch that is in the middle of a rebase or a bisect.
        git(root, "branch", "--force", branch, commit)
    else:
        flags = ("--ff-only", "--quiet", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
        git(checkout, "merge", *flags, commit, timeout=_HOOK_SECONDS)


def delete(root: Path, branch: str) -> None:
    """A branch that someone has checked out stays."""
    try_git(root, "branch", "--delete", "--force", branch)
