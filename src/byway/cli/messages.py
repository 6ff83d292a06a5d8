"""Notes and errors, on stderr."""

import os

import click

from byway.core.errors import BywayError
from byway.core.text import printable


def warn(message: str) -> None:
    click.echo(
        f"{click.style('Note:', fg='yellow')} {printable(message)}", err=True, color=colour()
    )


def report_error(error: BywayError) -> None:
    label = click.style("Error:", fg="red", bold=True)
    click.echo(f"{label} {printable(str(error))}", err=True, color=colour())


def colour() -> bool | None:
    """For `click.echo`: None leaves it to whether the stream is a terminal."""
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
