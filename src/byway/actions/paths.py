"""Keeps every path that an action names inside the project and out of its private folders."""

import os
import re
import unicodedata
from pathlib import Path

from byway.core.drafts import LONGEST_PATH
from byway.core.errors import Refused

# `git~1` and `byway~1` are the short names by which Windows also opens these folders.
_PRIVATE = frozenset({".git", "git~1", ".byway", "byway~1", ".byway-spool"})
_ELSEWHERE = re.compile(r"~(/|$)|[A-Za-z]:/")
_STAY_INSIDE = "Name a file inside the project, relative to its root."


def confine(root: Path, path: str | Path) -> Path:
    """Return the real, absolute location of `path`, which need not exist."""
    real_root = Path(os.path.realpath(root))
    named = as_named(real_root, path)
    real = Path(os.path.realpath(named))
    if not real.is_relative_to(real_root):
        raise Refused(f"{path} is outside the project, or leads out of it.", _STAY_INSIDE)
    if real == real_root:
        raise Refused(f"{str(path)!r} is the project itself, not a file.", _STAY_INSIDE)
    parts = real.relative_to(real_root).parts
    if named.is_relative_to(real_root):
        parts += named.relative_to(real_root).parts
    if any(folded(part) in _PRIVATE for part in parts) or _behind_private_link(real_root, real):
        raise Refused(
            f"{path} is inside git's or Byway's own folder, which no item may change.",
            "Make that change yourself if you want it.",
        )
    return real


def entry(root: Path, path: str | Path) -> Path:
    """Like `confine`, but a symbolic link at the end of `path` stands for itself."""
    real = confine(root, path)
    named = as_named(root, path)
    if not os.path.islink(named):
        return real
    if os.path.realpath(named.parent) == os.path.realpath(root):
        return Path(os.path.realpath(root), named.name)
    return confine(root, named.parent) / named.name


def as_named(root: Path, path: str | Path) -> Path:
    """Join `path` to `root` without following links, reading backslashes as separators."""
    text = str(path)
    if len(text) > LONGEST_PATH:
        raise Refused(
            f"The path {text[:60]!r}... is longer than {LONGEST_PATH:,} characters.", _STAY_INSIDE
        )
    if any(char < " " or "\ud800" <= char < "\udc80" for char in text):
        raise Refused(f"{text!r} has a control character, so it is no file name.", _STAY_INSIDE)
    if not os.path.lexists(root / text):
        text = text.replace("\\", "/")
        if _ELSEWHERE.match(text) and not os.path.isabs(text):
            raise Refused(f"{path} is outside the project.", _STAY_INSIDE)
    return root / text


def folded(name: str) -> str:
    """Reduce a file name to what macOS and Windows compare when they open it."""
    if not name.isascii():
        name = "".join(char for char in name if unicodedata.category(char) != "Cf")
    return name.partition(":")[0].rstrip(". ").casefold()


def _behind_private_link(root: Path, real: Path) -> bool:
    return any(real.is_relative_to(os.path.realpath(root / name)) for name in (".git", ".byway"))
