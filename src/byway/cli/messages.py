"""Plain and coloured output, notes and errors. It loads without click."""

import os
import sys
from collections.abc import Callable

from byway.core.errors import BywayError
from byway.core.text import printable

#: Takes a text, then a colour, `bold` or `dim`, or several of them.
Paint = Callable[..., str]

_CODES = {"bold": 1, "dim": 2, "red": 31, "yellow": 33, "blue": 34, "cyan": 36, "white": 37}


def painter(*, err: bool = False) -> Paint:
    """It leaves text as it is, unless the stream is a terminal that takes colour."""
    if colour() is False or not (sys.stderr if err else sys.stdout).isatty():
        return lambda text, *_: text
    return lambda text, *styles: "".join(f"\x1b[{_CODES[s]}m" for s in styles) + f"{text}\x1b[0m"


def echo(text: str, *, err: bool = False) -> None:
    if sys.platform == "win32" and "\x1b" in text:
        import click  # it has an old console show the colours

        click.echo(text, err=err)
    else:
        print(text, file=sys.stderr if err else sys.stdout, flush=True)


def warn(message: str) -> None:
    echo(f"{painter(err=True)('Note:', 'yellow')} {printable(message)}", err=True)


def report_error(error: BywayError) -> None:
    echo(f"{painter(err=True)('Error:', 'red', 'bold')} {printable(str(error))}", err=True)


def colour() -> bool | None:
    """For `click.echo`: None leaves it to whether the stream is a terminal."""
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
