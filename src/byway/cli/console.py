"""Rich output and questions for people. Slow to import, so `add` and `list` do without."""

import sys

import click
from rich.console import Console

from byway.core.text import printable

_WIDEST = 120


def console(*, stderr: bool = False) -> Console:
    """Markup and emoji codes are off: most of what is printed was written by someone else."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    made.width = min(made.width, _WIDEST) if made.is_terminal else _WIDEST
    return made


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    """No, unless a person at a terminal says yes."""
    return is_interactive() and click.confirm(printable(question), default=False, err=True)
