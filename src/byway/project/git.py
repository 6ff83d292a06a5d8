"""Runs git."""

import os
import subprocess
from pathlib import Path

from byway.core.errors import BywayError

_IGNORED_VARIABLES = {
    # Inside a git hook these would point every call at the repository that ran the hook.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    # These change what a path means, or what a diff looks like.
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS"),
}
# People change these for their own eyes. Byway reads git's output as it is by default.
_SETTINGS = (
    *("core.quotepath=off", "core.fsmonitor=false", "i18n.logOutputEncoding=UTF-8"),
    *("color.ui=never", "color.diff=never", "color.grep=never", "color.status=never"),
    *("color.branch=never", "column.ui=never"),
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true"),
    *("diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.srcPrefix=a/", "diff.dstPrefix=b/"),
    *("diff.relative=false", "diff.renames=true", "diff.submodule=short"),
    *("grep.lineNumber=false", "grep.column=false", "grep.patternType=basic"),
    *("status.branch=false", "status.showStash=false"),
)
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]


class GitError(BywayError):
    """Git is missing, timed out or reported a failure."""


def environment() -> dict[str, str]:
    """For any program that may run git in the folder that it is given."""
    return {name: value for name, value in os.environ.items() if name not in _IGNORED_VARIABLES}


def git(root: Path, *arguments: str, stdin: str = "", timeout: float = 120) -> str:
    """Git's output, whole. Bytes that are not UTF-8 survive as they do in file names."""
    unattended = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    try:
        result = subprocess.run(
            ["git", *_OPTIONS, *arguments],
            cwd=root,
            env=environment() | unattended,
            input=stdin.encode("utf-8", "surrogateescape"),
            capture_output=True,
            timeout=timeout,
        )
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.", "Put git on the PATH.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"`git {_verb(arguments)}` took more than {timeout:g} seconds.", "Try again."
        ) from None
    if result.returncode:
        complaint = (result.stderr or result.stdout).decode("utf-8", "replace").strip()
        raise GitError(f"`git {_verb(arguments)}` failed: {complaint}")
    return result.stdout.decode("utf-8", "surrogateescape")


def _verb(arguments: tuple[str, ...]) -> str:
    return next((word for word in arguments if word[:1] != "-" and "=" not in word), "")


def try_git(root: Path, *arguments: str, stdin: str = "", timeout: float = 120) -> str | None:
    try:
        return git(root, *arguments, stdin=stdin, timeout=timeout)
    except GitError:
        return None


def file_in_git(root: Path, name: str) -> bytes | None:
    """The bytes that a blob's id or `commit:path` names, if git has them."""
    content = try_git(root, "cat-file", "blob", "--end-of-options", name)
    return None if content is None else content.encode("utf-8", "surrogateescape")


def uncommitted(root: Path) -> list[str]:
    """Staged, unstaged and untracked files. A renamed file counts under both its names."""
    listing = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [entry[3:] for entry in listing.split("\0") if entry]
