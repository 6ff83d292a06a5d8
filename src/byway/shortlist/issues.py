"""A project's GitHub issues, through `gh`. Where that is absent or logged out, there are none."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

MAX_ISSUES = 100
TIMEOUT_SECONDS = 20


class Issue(msgspec.Struct):
    number: int
    title: str = ""
    body: str | None = ""


class _State(msgspec.Struct):
    state: str


def open_issues(root: Path) -> dict[int, Issue]:
    arguments = ["list", "--state", "open", "--limit", str(MAX_ISSUES)]
    listed = _ask(root, [*arguments, "--json", "number,title,body"], list[Issue])
    return {issue.number: issue for issue in listed or []}


def is_open(root: Path, number: int) -> bool | None:
    """None when `gh` cannot say."""
    answer = _ask(root, ["view", str(number), "--json", "state"], _State)
    return None if answer is None else answer.state.upper() == "OPEN"


def _ask(root: Path, arguments: list[str], shape: type[T]) -> T | None:
    if (gh := shutil.which("gh")) is None:
        return None
    try:
        done = subprocess.run(
            [gh, "issue", *arguments],
            cwd=root,
            env=os.environ | {"GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
        return msgspec.json.decode(done.stdout, type=shape)
    except (OSError, subprocess.SubprocessError, msgspec.DecodeError):
        return None
