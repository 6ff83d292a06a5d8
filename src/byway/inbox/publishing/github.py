"""The project's repository on GitHub, through `gh`. Text goes as whole arguments, or as input."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from byway.core.errors import BywayError, Refused
from byway.core.secrets import redact
from byway.core.text import one_line, shorten
from byway.llm import process
from byway.project import git

T = TypeVar("T")
_SECONDS = 60
_PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_FORCE_TTY": "", "CLICOLOR_FORCE": "0", "NO_COLOR": "1"}


class _Branch(msgspec.Struct):
    name: str


class Repository(msgspec.Struct, rename="camel"):
    url: str
    name_with_owner: str
    is_private: bool
    has_issues_enabled: bool
    default_branch_ref: _Branch | None = None

    def __str__(self) -> str:
        return f"{self.url}, which is {'private' if self.is_private else 'public'}"


class Remotes(NamedTuple):
    """`base` has the repository's branches. `push` is the person's fork, if `owner` is given."""

    base: str
    push: str
    owner: str


class _Posted(msgspec.Struct):
    url: str
    body: str | None = None


def repository(root: Path) -> Repository:
    """The one that `gh` chooses here. Asking sends nothing of any item."""
    fields = "url,nameWithOwner,isPrivate,hasIssuesEnabled,defaultBranchRef"
    return _json(root, Repository, "repo", "view", f"--json={fields}")


def remotes(root: Path, target: Repository) -> Remotes:
    listing = git.try_git(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    names = {
        remote: "/".join(re.split("[/:]", url.rstrip("/").removesuffix(".git"))[-2:])
        for remote, url in re.findall(r"(?m)^remote\.(\S+)\.url (.*)$", listing)
    }
    same = [remote for remote in names if names[remote].lower() == target.name_with_owner.lower()]
    chosen = (git.try_git(root, "config", "remote.pushDefault") or "").strip()
    push = next((name for name in (chosen, "origin", *same, *names) if name in names), None)
    if push is None:
        raise Refused("This repository has no remote.", "Add one with `git remote add`.")
    if push in same or not same:  # a repository that was renamed still answers to its old name
        return Remotes(push, push, "")
    return Remotes(same[0], push, names[push].partition("/")[0])


def find_pull_request(root: Path, target: Repository, branch: str, *signatures: str) -> str:
    return _find(root, target, set(signatures), "pr", "list", f"--head={branch}", "--state=open")


def find_issue(root: Path, target: Repository, signature: str, *, search: bool) -> str:
    """The newest are listed, since GitHub's search takes a while to learn of an issue."""
    listing = ("issue", "list", "--state=all")
    found = _find(root, target, {signature}, *listing)
    if search and not found:
        return _find(root, target, {signature}, *listing, f'--search="{signature}" in:body')
    return found


def _find(root: Path, target: Repository, signatures: set[str], *listing: str) -> str:
    more = (f"--repo={target.url}", "--limit=100", "--json=url,body")
    posted = _json(root, list[_Posted], *listing, *more)
    return next((it.url for it in posted if signatures & _lines(it.body or "")), "")


def _lines(body: str) -> set[str]:
    return set(map(str.strip, body.splitlines()))


def create(root: Path, target: Repository, what: str, title: str, body: str, *more: str) -> str:
    """`what` is `pr` or `issue`. Returns its address."""
    arguments = (f"--repo={target.url}", f"--title={title}", "--body-file=-", *more)
    printed = _gh(root, what, "create", *arguments, stdin=body).split()
    if not (printed and printed[-1].startswith("http")):
        raise Refused(f"`gh {what} create` printed no address.", "Try again.")
    return printed[-1]


def _json(root: Path, shape: type[T], *arguments: str) -> T:
    try:
        return msgspec.json.decode(_gh(root, *arguments), type=shape)
    except msgspec.DecodeError:
        raise Refused("gh did not print the JSON that was asked for.", "Update gh.") from None


def _gh(root: Path, *arguments: str, stdin: str = "") -> str:
    if (gh := shutil.which("gh")) is None:
        raise Refused(
            "GitHub's command line, gh, is not on the PATH.",
            "Install it from https://cli.github.com, then run `gh auth login`.",
        )
    failed = f"`gh {' '.join(arguments[:2])}` failed"
    try:
        done = process.run([gh, *arguments], root, _SECONDS, stdin, git.environment() | _PLAIN)
    except BywayError as error:
        raise Refused(f"{failed}: {error.cause}", "Try again.") from None
    if done.returncode:
        said = shorten(one_line(redact(done.stderr)), 400)
        raise Refused(f"{failed}: {said}", "Check `gh auth status`, then try again.")
    return done.stdout
