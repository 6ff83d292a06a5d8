"""Branches and commits: where they are, and which holds which."""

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
    """The full names of the branches, remote branches and tags whose history has the commit."""
    places = ("refs/heads", "refs/remotes", "refs/tags")
    return git(root, "for-each-ref", "--format=%(refname)", f"--contains={commit}", *places).split()
