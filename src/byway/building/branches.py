"""The git side of a build: scratch worktrees, the branch that keeps its work, and landing it."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from byway.actions.committing.scratch import Scratch
from byway.inbox.publishing.wording import TRAILER
from byway.project import refs
from byway.project.git import GitError, git, try_git, uncommitted

_COPIED = "Byway-Copied: from the working tree"
_HOOK_SECONDS = 600
_FALLBACK_IDENTITY = ("-c", "user.name=Byway", "-c", "user.email=byway@localhost")


def add_worktree(root: Path, worktree: Path, commit: str) -> Path:
    git(root, "worktree", "add", "-q", "--detach", str(worktree), commit, timeout=_HOOK_SECONDS)
    return worktree


def switch(worktree: Path, commit: str) -> None:
    git(worktree, "checkout", "-q", "--force", "--detach", commit, "--", timeout=_HOOK_SECONDS)


def copy_uncommitted(source: Path, worktree: Path, paths: Collection[str]) -> str:
    """Give the worktree these files as they stand in `source`. Returns the commit it is then at."""
    head = refs.commit_at(worktree, "HEAD")
    changed = [path for path in uncommitted(source) if path in paths]
    for path in changed:
        if (target := worktree / path).resolve() == target and not (source / path).is_symlink():
            with suppress(OSError):  # a folder, such as a submodule
                target.unlink(missing_ok=True)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source / path, target)
    if commit := changed and _commit_files(worktree, head, f"Uncommitted work\n\n{_COPIED}\n"):
        git(worktree, "update-ref", "--no-deref", "HEAD", commit)
    return commit or head


def keep(worktree: Path, branch: str, start: str, text: str) -> str:
    """Put all that differs from `start` on the branch, as one commit. Returns it, if any.

    No hook or signing may lose the work or stop to ask here. They apply when it is landed.
    """
    # An agent that was cut off may have left its lock.
    (worktree / git(worktree, "rev-parse", "--git-path", "index.lock").strip()).unlink(True)
    if commit := _commit_files(worktree, start, text):
        git(worktree, "branch", "--force", "--no-track", branch, commit)
    return commit


def _commit_files(worktree: Path, parent: str, text: str) -> str:
    git(worktree, "add", "--all")
    tree = git(worktree, "write-tree").strip()
    return "" if tree == tree_of(worktree, parent) else _commit_tree(worktree, tree, parent, text)


def _commit_tree(root: Path, tree: str, parent: str, text: str) -> str:
    arguments = ("commit-tree", "--no-gpg-sign", "-p", parent, tree)
    return git(root, *_identity(root), *arguments, stdin=text).strip()


def _identity(root: Path) -> tuple[str, ...]:
    return () if try_git(root, "var", "GIT_COMMITTER_IDENT") else _FALLBACK_IDENTITY


def tree_of(root: Path, commit: str) -> str:
    """Empty if the commit is gone."""
    arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{commit}^{{tree}}")
    return (try_git(root, *arguments) or "").strip()


def replay(worktree: Path, work: str, base: str, signature: str) -> bool:
    """Stage the build's own change on `base`. If that conflicts, stage nothing.

    What it started from stays behind: since then that may have been amended, reset or deleted.
    """

    def marked(text: str) -> list[str]:
        return git(worktree, "rev-list", "-F", f"--grep={text}", f"{base}..{work}", "--").split()

    starts = [*marked(_COPIED), *(f"{commit}^" for commit in marked(signature))]
    try:
        fork = starts[0] if starts else git(worktree, "merge-base", base, work).strip()
        whole = _commit_tree(worktree, tree_of(worktree, work), fork, "The work so far")
        git(worktree, *_identity(worktree), "cherry-pick", "--no-commit", whole)
    except GitError:
        git(worktree, "reset", "-q", "--hard")
        return False
    return True


def staged(worktree: Path) -> list[str]:
    flags = ("--cached", "--name-only", "-z", "--ignore-submodules=none")
    return git(worktree, "diff-index", *flags, "HEAD", "--").split("\0")[:-1]


def commit_command(copy: Scratch, text: str) -> list[str]:
    """With the person's hooks and signing."""
    copy.link_tools()
    return copy.commit_command(text, *_identity(copy.root))


def fast_forward(root: Path, branch: str, commit: str) -> Path | None:
    """Returns the worktree whose files changed. Git refuses rather than overwrite any file."""
    checkout = refs.checkout_of(root, branch)
    if checkout is None:
        # Unlike update-ref, this refuses a branch that is in the middle of a rebase or a bisect.
        git(root, "branch", "--force", branch, commit)
    else:
        flags = ("--ff-only", "--quiet", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
        git(checkout, "merge", *flags, commit, timeout=_HOOK_SECONDS)
    return checkout


def of_builds(root: Path) -> list[list[str]]:
    """The branch, commit and item of each build whose commit is still the last on its branch."""
    trailer = f"%(trailers:key={TRAILER},valueonly,separator=%x20)"
    shape = f"--format=%(refname:lstrip=2) %(objectname) {trailer}"
    lines = git(root, "for-each-ref", shape, refs.HEADS + refs.BUILDS).splitlines()
    return [words for words in map(str.split, lines) if len(words) == 3]


def delete(root: Path, branch: str) -> None:
    """A branch that someone has checked out stays."""
    try_git(root, "branch", "--delete", "--force", branch)
