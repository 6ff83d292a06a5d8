"""Command lines: one from a setting, read so that no shell sees what fills it in, and our own."""

import os
import shlex
import shutil
import subprocess
import sys

from byway.core.errors import InvalidInput
from byway.project.option import Option
from byway.project.project import Project


def configured(project: Project, option: Option[str], placeholder: str = "") -> list[str]:
    """The command's words, ending in `placeholder` unless they have it. Empty if none is set."""
    lexer = shlex.shlex(project.settings.get(option), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # a backslash is part of a path
    try:
        words = list(lexer)
    except ValueError as error:
        raise InvalidInput(
            f"Cannot read the setting {option.name}: {error}.", "Correct it."
        ) from None
    return [*words, placeholder] if words and placeholder not in [*words, ""] else words


def own_command(*arguments: str) -> str:
    """A shell line that runs Byway, for a card's action."""
    # -P keeps a `byway` folder in the project from being imported in Byway's place.
    program = ["byway"] if shutil.which("byway") else [sys.executable, "-P", "-m", "byway"]
    words = [*program, *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
