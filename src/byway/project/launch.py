"""A setting that holds a command line, read as arguments so that no shell sees what fills it in."""

import shlex
import sys

from byway.core.errors import InvalidInput
from byway.project.option import Option
from byway.project.project import Project


def configured(project: Project, option: Option[str], placeholder: str) -> list[str]:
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
    return [*words, placeholder] if words and placeholder not in words else words
