"""Branches and commits: where they are, and which holds which."""

import re
from pathlib import Path

from byway.core.errors import Refused
from byway.project.git import git, try_git

HEADS = "refs/heads/"
BUILDS = "byway/do/"  # how the names of builds' branches start


def commit_at(root: Path, name: str) -> str:
    """The commit that a full ref or an id names, or "" if there is none."""
    arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return (try_git(root, *arguments) or "").strip()


def tip(root: Path, branch: str) -> str:
    return commit_at(root, HEADS + branch)


def current_branch(root: Path) -> str:
    """Empty where HEAD is detached."""
    return (try_git(root, "branch", "--show-current") or "").strip()


def checkout_of(root: Path, branch: str) -> Path | None:
    """The worktree that has this branch checked out, unless its folder is gone."""
    listing = git(root, "worktree", "list", "--porcelain")
    entries = re.findall(r"^worktree (.+)\nHEAD .+\nbranch refs/heads/(.+)", listing, re.M)
    return next((Path(at) for at, name in entries if name == branch and Path(at).is_dir()), None)


def default_branch(root: Path) -> str:
    """The remote's choice, then the usual names, then whatever is checked out."""
    remote = try_git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    current = current_branch(root)
    usual = sorted(("main", "master", "trunk"), key=lambda name: name != current)
    for name in (remote.strip().removeprefix("refs/remotes/origin/"), *usual, current):
        if name and tip(root, name):
            return name
    raise Refused(f"{root} has no branch with a commit to build on.", "Commit the project first.")


def holding(root: Path, commit: str) -> list[str]:
    """The full names of the branches, remote branches and tags whose history has the commit.

    A build's branch does not count: only its own change is ever taken from it.
    """
    places = ("refs/heads", "refs/remotes", "refs/tags")
    found = git(root, "for-each-ref", "--format=%(refname)", f"--contains={commit}", *places)
    return [ref for ref in found.split() if not ref.startswith(HEADS + BUILDS)]
