"""`byway statusline`."""

import os
import sys

import click

from byway.cli.context import emit_json, json_option
from byway.hooks import status_line
from byway.hosts.events import read_object
from byway.hosts.table import read_event

_LARGEST_PAYLOAD = 1024 * 1024


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Print the pending count for a status line, or nothing if the inbox is empty.

    Pipe in the host's status-line JSON to have the context watchdog's reading too.
    """
    piped = sys.stdin is not None and not sys.stdin.isatty()
    data = sys.stdin.buffer.read(_LARGEST_PAYLOAD + 1) if piped else b""
    if len(data) > _LARGEST_PAYLOAD:
        click.echo("The input is over 1 MB, so only the count is shown.", err=True)
        data = b""
    status = status_line.read(read_event(read_object(data), os.environ))
    if as_json:
        emit_json(status._asdict() | {"text": status.text})
    elif status.text:
        click.echo(status.text)
