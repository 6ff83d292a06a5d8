"""Runs git."""

import os
import subprocess
from pathlib import Path

from byway.core.errors import BywayError

# Inside a git hook these would point every call at the repository that ran the hook.
_REDIRECTING = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}


class GitError(BywayError):
    """Git is missing, timed out or reported a failure."""


def git(root: Path, *arguments: str, stdin: str = "", timeout: float = 120) -> str:
    """Git's output, whole. Bytes that are not UTF-8 survive as they do in file names."""
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    try:
        result = subprocess.run(
            ["git", "-c", "core.quotepath=off", "-c", "core.fsmonitor=false", *arguments],
            cwd=root,
            env=environment,
            input=stdin.encode("utf-8", "surrogateescape"),
            capture_output=True,
            timeout=timeout,
        )
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.", "Put git on the PATH.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"`git {arguments[0]}` took more than {timeout:g} seconds.", "Try again."
        ) from None
    if result.returncode:
        complaint = (result.stderr or result.stdout).decode("utf-8", "replace").strip()
        raise GitError(f"`git {arguments[0]}` failed: {complaint}")
    return result.stdout.decode("utf-8", "surrogateescape")


def try_git(root: Path, *arguments: str, stdin: str = "", timeout: float = 120) -> str | None:
    try:
        return git(root, *arguments, stdin=stdin, timeout=timeout)
    except GitError:
        return None


def uncommitted(root: Path) -> list[str]:
    """Staged, unstaged and untracked files. A renamed file counts under both its names."""
    listing = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [entry[3:] for entry in listing.split("\0") if entry]
